/*
 * Drops, pads or rebuilds the records that the target would not read, and passes all others on as
 * they are.
 */
#include "generator/convert/record.h"

#include <inttypes.h>

#include "format/layouts/cpumap.h"
#include "format/layouts/mapping.h"
#include "format/read/limits.h"
#include "format/read/sniff.h"

/* The members of perf_record_event_update's union all begin where its first one does. */
enum { EVENT_UPDATE_PAYLOAD = WIRE_OFFSET(RECORD_EVENT_UPDATE, unit) };

enum action {
	DROPPED_FLAWED = 1,
	DROPPED_UNKNOWN,
	DROPPED_OBSOLETE,
	DROPPED_AS_TEXT,
	PADDED,
	REWRITTEN
};

/* Logs what was done to a record, with one entry for each action and type. Returns `result`. */
static struct cursor note(struct conversion *job, enum action action, const struct record *record,
			  struct cursor result, const char *what)
{
	/* A file can hold any number of unknown types, and the log must stay bounded. */
	if (job->changes->count >= LIMIT_NAMED_TYPES && !record_kind(record->type))
		change_log_count(job->changes, action, "further unknown types: %s", what);
	else
		change_log_count(job->changes, (uint64_t)action << 32 | record->type,
				 "type %" PRIu32 " (%s): %s", record->type,
				 record_name(record->type), what);
	return result;
}

static struct cursor drop(struct conversion *job, enum action action, const struct record *record,
			  const char *why)
{
	return note(job, action, record, cursor_over(NULL, 0, false), why);
}

/* Pads a record for a perf_session__process_event() that rejects unaligned sizes. */
static struct cursor adapt_size(struct conversion *job, const struct record *record)
{
	if (record->size % 8 == 0 || !release_has(job->target, ROW_ALIGNMENT_CHECK))
		return record->bytes;
	job->scratch.size = 0;
	buffer_append(&job->scratch, record->bytes);
	buffer_align(&job->scratch, 8);
	if (job->scratch.size > RECORD_MAX_SIZE)
		return record->bytes;
	return note(job, PADDED, record, record_end(&job->scratch),
		    "padded to a multiple of 8 bytes");
}

/*
 * Copies PERF_SAMPLE_READ. PERF_FORMAT_LOST comes last in each counter, so a shorter copy drops
 * it.
 */
static void copy_counters(const struct sample_layout *from, const struct sample_layout *to,
			  struct cursor read, struct buffer *out)
{
	buffer_append(out, cursor_take(&read, from->read_head));
	while (read.left) {
		struct cursor counter = cursor_take(&read, from->read_each);

		buffer_append(out, cursor_take(&counter, to->read_each));
	}
}

/* Copies PERF_SAMPLE_BRANCH_STACK, with hw_idx and the counters only if the target knows them. */
static void copy_branches(const struct sample_layout *from, const struct sample_layout *to,
			  struct cursor branches, struct buffer *out)
{
	uint64_t count = cursor_u64(&branches);
	struct cursor index =
		cursor_take(&branches, from->branch_index ? WIRE_WIDTH(branch_stack, hw_idx) : 0);

	buffer_u64(out, count);
	if (to->branch_index)
		buffer_append(out, index);
	buffer_append(out, to->branch_counters
				   ? branches
				   : cursor_take(&branches, count * WIRE_SIZE(perf_branch_entry)));
}

/* Copies a register dump without its SIMD block. */
static void copy_registers(unsigned int count, struct cursor registers, struct buffer *out)
{
	uint64_t abi = cursor_u64(&registers) & ~(uint64_t)REGS_ABI_SIMD;

	buffer_u64(out, abi);
	buffer_append(out, cursor_take(&registers, abi ? 8 * count : 0));
}

/* Copies a call chain without the PERF_CONTEXT_USER_DEFERRED and cookie that end a deferred one. */
static void copy_frames(struct cursor chain, struct buffer *out)
{
	uint64_t count = cursor_u64(&chain);

	if (count >= 2 && cursor_u64_at(chain, 8 * (count - 2)) == (uint64_t)CONTEXT_USER_DEFERRED)
		count -= 2;
	buffer_u64(out, count);
	buffer_append(out, cursor_take(&chain, 8 * count));
}

static struct cursor adapt_sample(struct conversion *job, const struct record *record)
{
	const struct event *event = record->event;
	bool undefers = attr_has_flag(&event->attr, ATTR_FLAG(defer_callchain)) &&
			!release_knows_record(job->target, RECORD_CALLCHAIN_DEFERRED) &&
			job->records[RECORD_CALLCHAIN_DEFERRED];

	if (!job->rewritten_events[events_index_of(&job->source->events, event)] && !undefers)
		return adapt_size(job, record);
	const struct sample_layout *from = &event->layout;
	struct sample_layout to = event_layout_for(event, job->target);
	struct buffer *out = &job->scratch;
	struct sample sample;

	sample_split(from, record->body, &sample);
	record_begin(out, RECORD_SAMPLE, record->misc);
	for (size_t i = 0; i < FIELD_COUNT; i++) {
		enum sample_field field = sample_field_order[i];
		struct cursor bytes = sample.fields[field];

		if (!sample_has(&to, field))
			continue;
		/*
		 * PERF_SAMPLE_WEIGHT_STRUCT shares its word with PERF_SAMPLE_WEIGHT, and wins if
		 * both are set.
		 */
		if (field == FIELD_WEIGHT && !sample_has(from, field))
			bytes = sample.fields[FIELD_WEIGHT_STRUCT];
		if (field == FIELD_READ)
			copy_counters(from, &to, bytes, out);
		else if (field == FIELD_BRANCH_STACK)
			copy_branches(from, &to, bytes, out);
		else if (field == FIELD_CALLCHAIN && undefers)
			copy_frames(bytes, out);
		else if ((field == FIELD_REGS_USER || field == FIELD_REGS_INTR) && from->simd &&
			 !to.simd)
			copy_registers(field == FIELD_REGS_USER ? from->user_regs : from->intr_regs,
				       bytes, out);
		else
			buffer_append(out, bytes);
	}
	buffer_align(out, 8);
	return note(job, REWRITTEN, record, record_end(out),
		    "rewritten without what the target does not know");
}

/*
 * For a target from before PERF_RECORD_MISC_MMAP_BUILD_ID. Such a release also expects the
 * kernel's own mappings as PERF_RECORD_MMAP.
 */
static struct cursor adapt_mapping(struct conversion *job, const struct record *record)
{
	bool is_kernel = (record->misc & MISC_CPUMODE_MASK) == MISC_KERNEL;
	size_t trailer = record->event->layout.trailer_size;
	struct mapping mapping = mapping_read(record->type, record->misc, record->body);

	if ((!is_kernel && !(record->misc & MISC_MMAP_BUILD_ID)) ||
	    record->body.left <
		    WIRE_OFFSET(RECORD_MMAP2, filename) + strlen(mapping.path) + 1 + trailer)
		return record->bytes;
	mapping_write(&mapping, is_kernel ? FORM_MMAP : FORM_MMAP2, &job->scratch);
	buffer_append(&job->scratch, cursor_from(record->body, record->body.left - trailer));
	return note(job, REWRITTEN, record, record_end(&job->scratch),
		    "build ids moved out to entries of their own");
}

/* Rewrites the CPU map at `offset` in the body as a list, which every release reads. */
static struct cursor adapt_cpus(struct conversion *job, const struct record *record, size_t offset)
{
	struct cursor body = record->body, before = cursor_take(&body, offset);
	struct cpumap map;

	cpumap_read(body, &map);
	record_begin(&job->scratch, record->type, record->misc);
	buffer_append(&job->scratch, before);
	cpumap_write(&map, &job->scratch);
	buffer_align(&job->scratch, 8);
	if (job->scratch.size > RECORD_MAX_SIZE)
		return drop(job, DROPPED_OBSOLETE, record,
			    "dropped; its CPUs are too many for a list");
	return note(job, REWRITTEN, record, record_end(&job->scratch), "CPUs rewritten as a list");
}

/*
 * An old PERF_RECORD_STAT gives an index into the CPU map, where the target expects a CPU's
 * number.
 */
static struct cursor adapt_stat(struct conversion *job, const struct record *record)
{
	int32_t cpu = cpumap_nth(&job->source->cpus, wire_get(record->body, RECORD_STAT, cpu));

	job->scratch.size = 0;
	buffer_append(&job->scratch, record->bytes);
	wire_set(&job->scratch, RECORD_HEADER_SIZE, RECORD_STAT, cpu, (uint32_t)cpu);
	return note(job, REWRITTEN, record, buffer_view(&job->scratch),
		    "CPU indexes rewritten as CPU numbers");
}

struct cursor convert_record(struct conversion *job, const struct record *record)
{
	const struct release *target = job->target;
	size_t cpus_at = record->type == RECORD_EVENT_UPDATE ? EVENT_UPDATE_PAYLOAD : 0;
	bool has_cpus =
		record->type == RECORD_CPU_MAP ||
		(cpus_at && wire_get(record->body, RECORD_EVENT_UPDATE, type) == EVENT_UPDATE_CPUS);

	if (!record_is_readable(record))
		return drop(job, DROPPED_FLAWED, record, "dropped as malformed");
	if (job->encoding.container.mode == MODE_PIPE && sniff_header_is_text(record->bytes))
		return drop(job, DROPPED_AS_TEXT, record,
			    "dropped; in a pipe its header would be taken for stray text");
	if (!target)
		return record->bytes;
	if (!release_knows_record(target, record->type))
		return drop(job, DROPPED_UNKNOWN, record,
			    record_kind(record->type) ? "dropped; the target does not know it"
						      : "dropped, with whatever it holds");
	if (record->type == RECORD_EVENT_TYPE && release_has(target, ROW_SIZE_CHECK))
		return drop(job, DROPPED_OBSOLETE, record, "dropped; it is obsolete");
	if (record->type == RECORD_SAMPLE)
		return adapt_sample(job, record);
	if (record->type == RECORD_MMAP2 && !release_has(target, ROW_MMAP2_BUILD_ID))
		return adapt_mapping(job, record);
	if (record->type == RECORD_STAT && job->stat_has_indexes &&
	    release_has(target, ROW_STAT_CPU_NUMBER))
		return adapt_stat(job, record);
	if (has_cpus && !cpumap_is_known(cursor_from(record->body, cpus_at), target))
		return adapt_cpus(job, record, cpus_at);
	return adapt_size(job, record);
}
