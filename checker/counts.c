/* Counts records as they pass, and derives from the counts what kind of writer made them. */
#include "checker/counts.h"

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

void counts_add(struct counts *counts, const struct record *record)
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
	else if (!(record->misc & MISC_LOST_SAMPLES_BPF))
		counts->lost_samples += record_lost_count(record);
	if (record_is_aux_gap(record))
		counts->aux_gaps++;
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
	struct rows_used used = { .future = counts->unknown_records.by_key.count != 0 };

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
		rows_used_add_attr(&used, &recording->events.list[i].attr);
	return used;
}

bool counts_is_simpleperf(const struct counts *counts, const struct recording *recording)
{
	for (unsigned int i = 0; i < SIMPLEPERF_RANGE; i++)
		if (recording->facts.seen[SIMPLEPERF_FIRST_FEATURE + i] ||
		    map_find(&counts->unknown_records.by_key, SIMPLEPERF_FIRST_RECORD + i))
			return true;
	return false;
}
