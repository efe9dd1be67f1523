/*
 * Decides for each flaw of the source whether it loses samples, can be repaired, or stops the
 * conversion.
 */
#include "generator/convert/steps.h"

#include <inttypes.h>

#include "support/scoped.h"

bool damage_cuts_payload(const struct stream *stream, const struct record *record)
{
	uint64_t offset = window_offset(&stream->window);

	if (record->has_inline_payload)
		return false;
	return record->payload > stream->limit - offset ||
	       record->payload > stream->input.size - offset;
}

/* Whether the bytes begin with a compressed record, or with a sample that its fields just fill. */
static bool begins_with_samples(const struct events *events, struct cursor bytes)
{
	struct record_header header = record_header_read(&bytes);
	struct sample sample;

	if (header.size <= RECORD_HEADER_SIZE)
		return false;
	struct cursor body = cursor_take(&bytes, header.size - RECORD_HEADER_SIZE);

	if (body.overrun)
		return false;
	if (record_is_compressed(header.type))
		return header.misc == 0;
	if (header.type != RECORD_SAMPLE)
		return false;
	const struct event *event = events_for_sample(events, body);

	return event && sample_split(&event->layout, body, &sample) && !sample.leftover;
}

/* `any_byte_counts` says that nothing explains the bytes, so all but zeros may be samples. */
static bool search_rest_of_file(struct conversion *job, const struct stream *stream,
				uint64_t offset, bool any_byte_counts, struct error *error)
{
	SCOPED(window_free) struct window window = { 0 };
	uint64_t end = stream->limit < stream->input.size ? stream->limit : stream->input.size;

	if (!window_init(&window, job->source->big_endian, offset, error))
		return false;
	while (!job->strands_samples && window_offset(&window) < end) {
		if (window.unread.left < RECORD_MAX_SIZE && window.end < end &&
		    !window_fill(&window, &stream->input, RECORD_MAX_SIZE, end, error))
			return false;
		job->strands_samples = begins_with_samples(&job->source->events, window.unread) ||
				       (any_byte_counts && cursor_number_at(window.unread, 0, 1));
		if (!cursor_skip(&window.unread, 1))
			break;
	}
	return true;
}

bool damage_survey(struct conversion *job, struct stream *stream, const struct record *record,
		   struct error *error)
{
	if (record->whole && !damage_cuts_payload(stream, record))
		return true;
	/* Nothing shows what is in compressed data that cannot be unpacked to its end. */
	if (record->wrapper || record_is_compressed(record->type))
		job->strands_samples = true;
	if (!record->whole && !stream->ended) {
		job->strands_samples |= stream->skipped != 0;
		return true;
	}
	bool is_cut = record->whole || causes[record->flaw].state == STATE_CUT;
	bool is_opaque = record->bytes.left >= RECORD_HEADER_SIZE &&
			 (!record_kind(record->type) || record->type == RECORD_AUXTRACE);

	return search_rest_of_file(job, stream, record->place.offset + 1, !is_cut || is_opaque,
				   error);
}

bool damage_refuse(const struct conversion *job, enum cause cause, struct error *error)
{
	const char *detail = job->source->findings.by_cause[cause].detail;

	return refuse(error, "%s: %s%s%s", job->options->from, causes[cause].meaning,
		      *detail ? ": " : "", detail);
}

enum weight {
	/* It costs no sample, and the step that mends or drops it says so. */
	WEIGHT_NONE,
	/* The reader has undone it. */
	WEIGHT_MENDED,
	/* All that the file holds whole is kept. */
	WEIGHT_REMARK,
	WEIGHT_LOSS,
	WEIGHT_FATAL
};

/* A flaw that is not named here is a loss, so that a new one cannot pass in silence. */
static enum weight weight_of(const struct conversion *job, enum cause cause)
{
	switch (cause) {
	case CAUSE_ANCIENT_MAGIC:
	case CAUSE_STALE_ATTR_SIZE:
	case CAUSE_READ_WITHOUT_ID:
	case CAUSE_MISSING_TRACEPOINT:
	case CAUSE_IMPOSSIBLE_FEATURE:
	case CAUSE_BAD_FEATURE:
	case CAUSE_UNALIGNED_SIZE:
	case CAUSE_INFLATED_SIZE:
	case CAUSE_BEFORE_ATTR:
	case CAUSE_CPU_OUT_OF_RANGE:
	case CAUSE_SPLIT_BLOCK:
	case CAUSE_SHORT_AUX_INFO:
		return WEIGHT_NONE;
	case CAUSE_THROUGH_TERMINAL:
	case CAUSE_ODD_IDS:
	case CAUSE_COMPRESSED_SIZE:
		return WEIGHT_MENDED;
	case CAUSE_BLANK_HEADER:
	case CAUSE_UNFINISHED:
	case CAUSE_CUT_FEATURES:
	case CAUSE_TEXT_IN_STREAM:
		return WEIGHT_REMARK;
	case CAUSE_CUT_RECORD_HEADER:
	case CAUSE_CUT_RECORD:
	case CAUSE_CUT_PAYLOAD:
		return job->strands_samples ? WEIGHT_LOSS : WEIGHT_REMARK;
	case CAUSE_ZEROED:
	case CAUSE_BAD_RECORD_SIZE:
	case CAUSE_BYTES_BEYOND_SIZE:
	case CAUSE_RECORD_OVERRUNS_DATA:
		/* A recorder that was killed can leave zeros after its last whole record. */
		if (findings_have(&job->source->findings, CAUSE_UNFINISHED) &&
		    !job->strands_samples)
			return WEIGHT_REMARK;
		return WEIGHT_LOSS;
	case CAUSE_DIRECTORY_PART:
		/* perf inject leaves HEADER_DIR_FORMAT in a file that has every sample. */
		return job->records[RECORD_SAMPLE] ? WEIGHT_LOSS : WEIGHT_FATAL;
	case CAUSE_OVER_LIMIT:
		return WEIGHT_FATAL;
	default:
		return WEIGHT_LOSS;
	}
}

static bool weigh_flaw(struct conversion *job, enum cause cause, struct error *error)
{
	const struct finding *finding = &job->source->findings.by_cause[cause];
	const struct part *part = &job->source->parts[finding->places[0].part];
	bool is_directory = job->source->part_count > 1;
	char text[CHANGE_TEXT_SIZE];

	snprintf(text, sizeof(text), "%s (offset %" PRIu64 "%s%s)", causes[cause].meaning,
		 finding->places[0].offset, is_directory ? " of " : "",
		 is_directory ? part->name : "");
	switch (weight_of(job, cause)) {
	case WEIGHT_FATAL:
		return damage_refuse(job, cause, error);
	case WEIGHT_LOSS:
		if (job->target && !job->records[RECORD_SAMPLE] && !job->records[RECORD_STAT] &&
		    !job->records[RECORD_AUXTRACE])
			return refuse(error, "%s: no sample can be read: %s", job->options->from,
				      text);
		return conversion_accept_loss(job, error, "%s", text);
	case WEIGHT_MENDED:
		change_log_add(job->changes, "repaired: %s", text);
		return true;
	case WEIGHT_REMARK:
		change_log_add(job->changes, "the input is damaged: %s; what is complete was kept",
			       text);
		return true;
	default:
		return true;
	}
}

bool damage_weigh(struct conversion *job, struct error *error)
{
	const struct recording *source = job->source;

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		if (findings_have(&job->source->findings, cause) && !weigh_flaw(job, cause, error))
			return false;
	for (const struct part *part = source->parts; part < source->parts + source->part_count;
	     part++)
		if (part->skipped)
			change_log_add(job->changes,
				       "skipped %" PRIu64 " of the %" PRIu64
				       " bytes of %s, and kept every intact record in the rest",
				       part->skipped, part->size, part->name);
	return true;
}
