/*
 * Drops, pads or rebuilds the records that the target would not read, and passes all others on as
 * they are.
 */
#include "generator/convert/steps.h"

#include "format/layouts/cpumap.h"
#include "format/layouts/mapping.h"
#include "format/read/sniff.h"

/* The members of perf_record_event_update's union all begin where its first one does. */
enum { EVENT_UPDATE_PAYLOAD = WIRE_OFFSET(RECORD_EVENT_UPDATE, unit) };

static struct cursor drop(struct conversion *job, const struct record *record, const char *why)
{
	return conversion_note(job, record, cursor_over(NULL, 0, false), why);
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
	return conversion_note(job, record, record_end(&job->scratch),
			       "padded to a multiple of 8 bytes");
}

/*
 * The body as evsel__event_size() sees it. With one event no id shows that the size is inflated,
 * but an older reader would still take stray bytes for the record's time.
 */
static struct cursor true_body(const struct conversion *job, const struct record *record)
{
	if (!record->event || release_has(job->target, ROW_INFLATED_SIZE))
		return record->body;
	struct cursor body = record_without_inflation(record->type, record->body,
						      record->event->layout.trailer_size);

	return events_for_trailer(&job->source->events, body) ? body : record->body;
}

static struct cursor deflate(struct conversion *job, const struct record *record)
{
	record_begin(&job->scratch, record->type, record->misc);
	buffer_append(&job->scratch, true_body(job, record));
	return conversion_note(job, record, record_end(&job->scratch),
			       "cut off the stray bytes after its sample_id");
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
		return drop(job, record, "dropped; it has too many CPUs to be rewritten as a list");
	return conversion_note(job, record, record_end(&job->scratch), "CPUs rewritten as a list");
}

static struct cursor adapt_event_update(struct conversion *job, const struct record *record)
{
	if (wire_get(record->body, RECORD_EVENT_UPDATE, type) != EVENT_UPDATE_CPUS)
		return adapt_size(job, record);
	if (stat_replaces_cpus(job, record))
		return drop(job, record,
			    "replaced by one that lists the CPUs on which the event counted");
	if (!cpumap_is_known(cursor_from(record->body, EVENT_UPDATE_PAYLOAD), job->target))
		return adapt_cpus(job, record, EVENT_UPDATE_PAYLOAD);
	return adapt_size(job, record);
}

static const char *reason_to_drop(const struct conversion *job, const struct record *record)
{
	if (!record_is_readable(record))
		return "dropped as malformed";
	if (job->encoding.container.mode == MODE_PIPE && sniff_header_is_text(record->bytes))
		return "dropped; in a pipe its header would be mistaken for stray text";
	if (!job->target)
		return NULL;
	if (!release_knows_record(job->target, record->type))
		return "dropped; the target does not know it";
	if (record->type == RECORD_EVENT_TYPE && release_has(job->target, ROW_SIZE_CHECK))
		return "dropped; it is obsolete";
	return NULL;
}

static bool is_swapped_jit_mapping(const struct conversion *job, const struct record *record)
{
	if (record->type != RECORD_MMAP2 || !record->body.big_endian || job->target->is_reference)
		return false;
	struct mapping mapping = mapping_read(record->type, record->misc, record->body);

	return mapping_may_hold_jit_code(&mapping);
}

/* No perf swaps the prot of an MMAP2, but each takes an MMAP to be executable. */
static struct cursor adapt_jit_mapping(struct conversion *job, const struct record *record)
{
	struct mapping mapping = mapping_read(record->type, record->misc, record->body);
	size_t trailer = record->event->layout.trailer_size;

	mapping_write(&mapping, FORM_MMAP, &job->scratch);
	buffer_append(&job->scratch, cursor_from(record->body, record->body.left - trailer));
	return conversion_note(
		job, record, record_end(&job->scratch),
		"rewritten as MMAP, so that a little-endian perf finds its JIT code");
}

/* For any record but a sample. */
static struct cursor adapt(struct conversion *job, const struct record *record)
{
	if (is_swapped_jit_mapping(job, record))
		return adapt_jit_mapping(job, record);
	if (record->type == RECORD_MMAP2 && !release_has(job->target, ROW_MMAP2_BUILD_ID))
		return build_ids_adapt_mapping(job, record);
	if (record->type == RECORD_STAT)
		return stat_adapt_counter(job, record);
	if (record->type == RECORD_STAT_CONFIG)
		return stat_adapt_config(job, record);
	if (record->type == RECORD_EVENT_UPDATE)
		return adapt_event_update(job, record);
	if (record->type == RECORD_CPU_MAP && !cpumap_is_known(record->body, job->target))
		return adapt_cpus(job, record, 0);
	if (true_body(job, record).left < record->body.left)
		return deflate(job, record);
	return adapt_size(job, record);
}

bool convert_record(struct conversion *job, const struct record *record, struct cursor *bytes,
		    struct error *error)
{
	const char *reason = reason_to_drop(job, record);

	/* The next type of compressed record will look just like this. */
	if (reason && !record_kind(record->type) && !cursor_is_zeros(record->body)) {
		*bytes = cursor_over(NULL, 0, false);
		return conversion_accept_record_loss(
			job, record, "dropped, although it may contain samples", error);
	}
	if (reason)
		*bytes = drop(job, record, reason);
	else if (!job->target)
		*bytes = record->bytes;
	else if (record->type != RECORD_SAMPLE)
		*bytes = adapt(job, record);
	else if (!sample_plan_of(job, record->event)->is_rewritten)
		*bytes = adapt_size(job, record);
	else if (!sample_rewrite(job, record, bytes, error))
		return false;
	if (bytes->overrun)
		return fail_memory(error);
	return true;
}
