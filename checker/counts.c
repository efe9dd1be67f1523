/* Counts records as they pass, and derives from the counts what kind of writer made them. */
#include "checker/counts.h"

#include "format/layouts/mapping.h"
#include "format/layouts/off_cpu.h"
#include "format/read/consistency.h"
#include "format/read/limits.h"

void tally_add(struct tally *tally, uint64_t key)
{
	uint64_t *count = map_find(&tally->by_key, key);

	if (!count && tally->by_key.count < LIMIT_NAMED_TYPES)
		count = map_insert(&tally->by_key, key);
	if (count)
		(*count)++;
	else
		tally->others++;
}

void counts_free(struct counts *counts)
{
	map_free(&counts->unknown_records.by_key);
	counter_reads_free(&counts->reads);
	stat_maps_free(&counts->stat_maps);
	stat_scaling_free(&counts->stat_scaling);
}

uint64_t record_lost_count(const struct record *record)
{
	if (record->type == RECORD_LOST)
		return wire_get(record->body, RECORD_LOST, lost);
	if (record->type == RECORD_LOST_SAMPLES)
		return wire_get(record->body, RECORD_LOST_SAMPLES, lost);
	return 0;
}

bool record_is_aux_gap(const struct record *record)
{
	return record->type == RECORD_AUX &&
	       wire_get(record->body, RECORD_AUX, flags) & (AUX_TRUNCATED | AUX_PARTIAL);
}

static void note_variant(struct counts *counts, const struct record *record)
{
	if (record->type == RECORD_MMAP2 && record->misc & MISC_MMAP_BUILD_ID)
		counts->variants[ROW_MMAP2_BUILD_ID] = true;
	if (record->type == RECORD_CPU_MAP &&
	    wire_get(record->body, cpu_map_data, type) == CPU_MAP_RANGE_CPUS)
		counts->variants[ROW_CPU_MAP_RANGE] = true;
}

static void count_record(struct counts *counts, const struct record *record)
{
	if (!record->whole)
		return;
	if (record->size % 8)
		finding_count(&counts->odd_sized, record->place);
	if (record->place.offset % 8 && !record->wrapper)
		finding_count(&counts->misaligned, record->place);
	if (!record_kind(record->type)) {
		tally_add(&counts->unknown_records, record->type);
		return;
	}
	counts->records[record->type]++;
	if (record->type == RECORD_SAMPLE)
		counts->samples[record->wrapper != 0][record->place.part != 0]++;
	if (record->type == RECORD_FEATURE && record->body.left == WIRE_SIZE(RECORD_FEATURE))
		counts->end_marker = wire_get(record->body, RECORD_FEATURE, feat_id);
	note_variant(counts, record);
	if (record->type == RECORD_SAMPLE && misc_is_guest(record->misc))
		counts->guest_samples++;
	if (record->type == RECORD_LOST)
		counts->lost_records += record_lost_count(record);
	else if (record->misc & MISC_LOST_SAMPLES_BPF)
		counts->filtered_samples += record_lost_count(record);
	else
		counts->lost_samples += record_lost_count(record);
	if (record_is_aux_gap(record))
		counts->aux_gaps++;
	if (record->type == RECORD_AUXTRACE) {
		counts->auxtrace_index += feature_auxtrace_key(record->place.offset, record->size);
		counts->aux_bytes += record->payload;
	}
	if (record->type == RECORD_AUXTRACE_INFO)
		counts->aux_type = wire_get(record->body, RECORD_AUXTRACE_INFO, type);
	if (record->type == RECORD_TIME_CONV)
		counts->converts_tsc = wire_get(record->body, RECORD_TIME_CONV, time_mult) != 0;
}

static bool has_two_ids(const struct event *event)
{
	return sample_has(&event->layout, FIELD_ID) && sample_has(&event->layout, FIELD_IDENTIFIER);
}

static bool has_odd_raw(const struct record *record)
{
	struct sample sample;

	return sample_split(&record->event->layout, record->body, &sample) &&
	       sample.fields[FIELD_RAW].left % 8;
}

bool counts_need_samples_of(const struct event *event)
{
	return event->attr_bytes.big_endian || has_two_ids(event) || event->is_off_cpu ||
	       sample_has(&event->layout, FIELD_READ);
}

/* The word of a field that a sample has at a fixed place, or another record in its sample_id. */
static struct cursor identity_field(const struct record *record, enum sample_field field)
{
	const struct sample_layout *layout = &record->event->layout;

	if (record->type == RECORD_SAMPLE)
		return cursor_from(record->body, sample_field_offset(layout, field));
	struct cursor body = record->body;

	if (record->flaw == CAUSE_INFLATED_SIZE)
		body = record_without_inflation(record->type, body, layout->trailer_size);
	return cursor_from(body, body.left - sample_trailer_offset(layout, field));
}

static void note_used_id(struct counts *counts, const struct record *record)
{
	const struct event *event = record->event;
	enum sample_field field =
		sample_has(&event->layout, FIELD_IDENTIFIER) ? FIELD_IDENTIFIER : FIELD_ID;
	uint64_t id = cursor_u64_at(identity_field(record, field), 0);
	struct cursor ids = buffer_view(&event->ids);

	for (uint64_t offset = event->attr.size;
	     id && ids.left && offset < release_reference()->attr_size; offset += sizeof(id))
		if (cursor_u64(&ids) == id &&
		    (!counts->first_used_id || offset < counts->first_used_id))
			counts->first_used_id = offset;
}

static void note_trailer_cpu(struct counts *counts, struct cursor cpu)
{
	for (size_t half = 0; half < COUNT_OF(counts->trailer_cpus); half++) {
		uint32_t cpu_count = cursor_u32(&cpu) + 1;

		if (!cpu.overrun && cpu_count > counts->trailer_cpus[half])
			counts->trailer_cpus[half] = cpu_count;
	}
}

static void note_kernel_record(struct counts *counts, const struct record *record)
{
	if (record->type == RECORD_SAMPLE) {
		if (has_two_ids(record->event) &&
		    cursor_u64_at(identity_field(record, FIELD_ID), 0) !=
			    cursor_u64_at(identity_field(record, FIELD_IDENTIFIER), 0))
			finding_count(&counts->ids_differ, record->place);
		return;
	}
	note_trailer_cpu(counts, identity_field(record, FIELD_CPU));
	if (record->type == RECORD_AUX && wire_get(record->body, RECORD_AUX, flags) & AUX_COLLISION)
		counts->aux_collisions++;
	if (record->type == RECORD_MMAP2 && record->misc & MISC_PROC_MAP_PARSE_TIMEOUT)
		counts->map_timeouts++;
	if (record->type != RECORD_MMAP2)
		return;
	struct mapping mapping = mapping_read(record->type, record->misc, record->body);

	if (mapping.build_id.is_too_long)
		finding_count(&counts->long_build_ids, record->place);
	if (record->body.big_endian && mapping_may_hold_jit_code(&mapping))
		finding_count(&counts->swapped_jit_mappings, record->place);
}

bool counts_add(struct counts *counts, const struct events *events, const struct record *record)
{
	count_record(counts, record);
	if (!record_is_readable(record) || !record_kind(record->type))
		return true;
	if (record->type >= RECORD_FIRST_USER) {
		rows_used_add_content(&counts->content, record->type, record->body);
		return stat_maps_add(&counts->stat_maps, events, record) &&
		       stat_scaling_add(&counts->stat_scaling, events, record);
	}
	note_kernel_record(counts, record);
	if (record->body.big_endian && events->count > 1)
		note_used_id(counts, record);
	if (record->type != RECORD_SAMPLE)
		return true;
	if (record->body.big_endian && has_odd_raw(record))
		finding_count(&counts->odd_raw, record->place);
	if (record->event->is_off_cpu &&
	    !off_cpu_is_in_fields(&record->event->layout, record->body))
		finding_count(&counts->off_cpu_in_raw, record->place);
	if (sample_has(&record->event->layout, FIELD_READ))
		return counter_reads_add(&counts->reads, events, record);
	return true;
}

bool counts_add_plain(struct counts *counts, const struct event *event, struct record_header header,
		      struct cursor body)
{
	const uint64_t plain_types = BIT(RECORD_MMAP) | BIT(RECORD_MMAP2) | BIT(RECORD_COMM) |
				     BIT(RECORD_FORK) | BIT(RECORD_EXIT) | BIT(RECORD_SWITCH) |
				     BIT(RECORD_SWITCH_CPU_WIDE);
	struct cursor identity = wire_from(body, RECORD_MMAP2, identity);

	if (!(plain_types & BIT(header.type)) || body.big_endian ||
	    header.misc & MISC_PROC_MAP_PARSE_TIMEOUT)
		return false;
	if (header.type == RECORD_MMAP2 && header.misc & MISC_MMAP_BUILD_ID) {
		if (wire_get(identity, mmap2_build_id, build_id_size) > BUILD_ID_MAX_SIZE)
			return false;
		counts->variants[ROW_MMAP2_BUILD_ID] = true;
	}
	if (event->cpu_offset >= 0)
		note_trailer_cpu(counts,
				 cursor_from(body, body.left - sample_trailer_offset(&event->layout,
										     FIELD_CPU)));
	counts->records[header.type]++;
	return true;
}

uint64_t counts_samples(const struct counts *counts)
{
	return counts->records[RECORD_SAMPLE];
}

uint64_t counts_lost(const struct counts *counts)
{
	return counts->lost_samples ? counts->lost_samples : counts->lost_records;
}

const char *counts_compression(const struct counts *counts)
{
	if (counts->records[RECORD_COMPRESSED2])
		return "aligned";
	return counts->records[RECORD_COMPRESSED] ? "unaligned" : "none";
}

struct rows_used counts_rows_used(const struct counts *counts, const struct recording *recording)
{
	struct rows_used used = counts->content;

	if (counts->unknown_records.by_key.count)
		used.future = true;
	for (uint64_t id = 0; id < FEATURE_ID_END; id++)
		if (feature_flaw_is_newer(recording->facts.flaws[id]))
			used.future = true;
	if (recording->header_size > FILE_HEADER_SIZE)
		used.future = true;
	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (counts->records[type])
			rows_used_add_record(&used, type);
	for (uint64_t id = 0; id < FEATURE_BITS; id++)
		if (recording->facts.seen[id])
			rows_used_add_feature(&used, id);
	/* The marker is HEADER_LAST_FEATURE, so it shows that the writer knew the id before it. */
	if (counts->end_marker > 1)
		rows_used_add_feature(&used, counts->end_marker - 1);
	for (size_t i = 0; i < recording->events.count; i++)
		rows_used_add_event(&used, &recording->events.list[i]);
	if (!counts->off_cpu_in_raw.count)
		used.rows[ROW_OFF_CPU_RAW] = false;
	return used;
}

bool counts_is_simpleperf(const struct counts *counts, const struct recording *recording)
{
	for (unsigned int i = 0; i < SIMPLEPERF_RANGE; i++)
		if (map_find(&counts->unknown_records.by_key, SIMPLEPERF_FIRST_RECORD + i))
			return true;
	return consistency_has_simpleperf_feature(recording);
}
