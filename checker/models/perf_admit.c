/*
 * Replays the checks that come before a record's handler: those of the loops that fetch records,
 * and of perf_session__process_event(). All are in tools/perf/util/session.c.
 */
#include "checker/models/perf_admit.h"

enum { PAGE = 4096 };

static void stop_at_flaw(struct model *model, enum outcome outcome, const struct record *record)
{
	model_stop(model, outcome, reason_of_flaw(record->flaw), record->place);
}

/* perf_session__process_event() exempts three types that were never aligned. */
static bool passes_alignment_check(const struct model *model, const struct record *record)
{
	if (record->size % 8 == 0 || !model_has(model, ROW_ALIGNMENT_CHECK))
		return true;
	return record->type == RECORD_TRACING_DATA || record->type == RECORD_FEATURE ||
	       record->type == RECORD_COMPRESSED;
}

/*
 * perf_session__process_event() skips only types from PERF_RECORD_HEADER_MAX up. An unknown type
 * in the kernel's range is still an error.
 */
static bool is_skippable_type(const struct model *model, uint32_t type)
{
	return model_has(model, ROW_SKIP_UNKNOWN) && type > model->release.last_record;
}

static bool would_skip(const struct model *model, const struct record *record)
{
	return is_skippable_type(model, record->type) && record->size % 8 == 0;
}

static void meet_unknown_type(struct model *model, const struct record *record)
{
	enum reason reason = reason_of_unknown_type(record->type);

	/* event_swap() indexes perf_event__swap_ops[] before anything has checked the type. */
	if (record->bytes.big_endian && model_has(model, ROW_SWAP_OVERRUN) &&
	    record->type > model->release.last_record + 1) {
		model_stop(model, OUTCOME_ERRATIC, REASON_SWAP_OVERRUN, record->place);
		return;
	}
	if (!would_skip(model, record)) {
		if (is_skippable_type(model, record->type))
			reason = REASON_UNALIGNED_SIZE;
		model_stop(model, OUTCOME_REFUSED, reason, record->place);
		return;
	}
	model_warn(model, NOTICE_UPDATE, reason);
	model_skip_record(model, record->type, reason);
	if (record_is_compressed(record->type)) {
		model->drops_compressed = true;
		model_lose(model, OUTCOME_PARTIAL, reason, record->place);
	}
	/*
	 * The defective skip returns the record's size, which reader__read_event() and
	 * __perf_session__process_decomp_events() add to their offset a second time.
	 * __perf_session__process_pipe_events() just reads on, and so is unharmed.
	 */
	bool keeps_offset = record->wrapper || model->recording->mode != MODE_PIPE;

	if (model_has(model, ROW_DOUBLE_SKIP) && keeps_offset && !record->last)
		model_stop(model, OUTCOME_ERRATIC, REASON_DOUBLE_SKIP, record->place);
}

/*
 * reader__mmap() maps as much as the header states, not as much as the file has. The rest of the
 * file's last page reads as zeros, which is an invalid record; the next page raises SIGBUS.
 */
static enum outcome outcome_of_cut_file(const struct model *model, const struct record *record)
{
	const struct recording *recording = model->recording;
	uint64_t mapped = (recording->input.size + PAGE - 1) / PAGE * PAGE;
	uint64_t missing = record->payload < INT64_MAX ? record->payload : INT64_MAX;
	uint64_t next = record->place.offset + record->size + missing;
	bool unpacks = record_is_compressed(record->type) && model_has(model, ROW_ZSTD);

	/* The cut record itself fails, before perf looks beyond it. */
	if (record->size && (!release_knows_record(&model->release, record->type) || unpacks))
		return OUTCOME_REFUSED;
	if (record->place.part || next >= recording->data.offset + recording->data.size ||
	    record->bytes.left == RECORD_HEADER_SIZE - 1)
		return OUTCOME_ERRATIC;
	return next + RECORD_HEADER_SIZE > mapped ? OUTCOME_CRASHED : OUTCOME_REFUSED;
}

/*
 * __perf_session__process_pipe_events() takes the end of its input for success. It prints a line
 * only if the cut record's header had arrived.
 */
static void meet_cut_pipe(struct model *model, const struct record *record)
{
	if (record->flaw == CAUSE_CUT_RECORD)
		model_warn(model, NOTICE_OTHER, REASON_CUT_RECORD);
	stop_at_flaw(model, record->flaw == CAUSE_CUT_PAYLOAD ? OUTCOME_REFUSED : OUTCOME_PARTIAL,
		     record);
}

/*
 * perf reads two ASCII bytes as header.size, which makes several kilobytes. If the stream has
 * fewer left, it ends as a cut pipe does; otherwise the text is a record of an unknown type.
 */
static void meet_text(struct model *model, const struct record *record)
{
	if (record->bytes.left < record->size) {
		model_warn(model, NOTICE_OTHER, REASON_TEXT_IN_STREAM);
		stop_at_flaw(model, OUTCOME_COMPLETE, record);
	} else if (would_skip(model, record)) {
		stop_at_flaw(model, OUTCOME_ERRATIC, record);
	} else {
		stop_at_flaw(model, OUTCOME_REFUSED, record);
	}
}

static void meet_damage(struct model *model, const struct record *record)
{
	switch (record->flaw) {
	case CAUSE_CUT_RECORD:
	case CAUSE_CUT_RECORD_HEADER:
	case CAUSE_CUT_PAYLOAD:
		if (model->recording->mode == MODE_PIPE)
			meet_cut_pipe(model, record);
		else
			stop_at_flaw(model, outcome_of_cut_file(model, record), record);
		break;
	case CAUSE_CUT_COMPRESSED:
		/*
		 * __perf_session__process_decomp_events() waits for the rest, and never complains.
		 */
		model_lose(model, OUTCOME_PARTIAL, REASON_CUT_COMPRESSED, record->place);
		break;
	case CAUSE_TEXT_IN_STREAM:
		meet_text(model, record);
		break;
	case CAUSE_RECORD_OVERRUNS_DATA:
		stop_at_flaw(model, OUTCOME_ERRATIC, record);
		break;
	default:
		stop_at_flaw(model, OUTCOME_REFUSED, record);
	}
}

/*
 * Whether a short record gets as far as a handler that checks its count of entries.
 * perf_event__process_id_index() has always done so.
 */
static bool fails_count_check(const struct model *model, const struct record *record)
{
	if (record->type == RECORD_ID_INDEX)
		return record->body.left >= WIRE_OFFSET(RECORD_ID_INDEX, entries);
	if (record->type == RECORD_THREAD_MAP && model_has(model, ROW_SIZE_CHECK))
		return record->body.left >= WIRE_OFFSET(RECORD_THREAD_MAP, entries);
	return false;
}

void perf_meet_short_record(struct model *model, const struct record *record)
{
	if (fails_count_check(model, record)) {
		model_stop(model, OUTCOME_REFUSED, REASON_SHORT_RECORD, record->place);
	} else if (model_has(model, ROW_SIZE_CHECK)) {
		/* See perf_event__too_small(). */
		model_warn(model, NOTICE_OTHER, REASON_SHORT_RECORD);
		model_skip_record(model, record->type, REASON_SHORT_RECORD);
	} else {
		model_stop(model, OUTCOME_ERRATIC, REASON_SHORT_RECORD, record->place);
	}
}

/* For a whole record of a known type. */
static bool admit_despite_flaw(struct model *model, const struct record *record)
{
	switch (record->flaw) {
	case CAUSE_SHORT_RECORD:
		perf_meet_short_record(model, record);
		return false;
	case CAUSE_BAD_ATTR:
		/* An old perf_event__process_attr() trusts the sizes. */
		stop_at_flaw(model,
			     model_has(model, ROW_SIZE_CHECK) ? OUTCOME_REFUSED : OUTCOME_ERRATIC,
			     record);
		return false;
	case CAUSE_BEFORE_ATTR:
		if (record->type != RECORD_SAMPLE)
			return true;
		stop_at_flaw(model, OUTCOME_REFUSED, record);
		return false;
	case CAUSE_BAD_SAMPLE:
	case CAUSE_UNKNOWN_ID:
		/*
		 * evlist__event2evsel() or evsel__parse_sample() fails, if there is an evsel at
		 * all.
		 */
		stop_at_flaw(model,
			     model->recording->events.count ? OUTCOME_REFUSED : OUTCOME_ERRATIC,
			     record);
		return false;
	default:
		return true;
	}
}

bool perf_admit(struct model *model, const struct record *record)
{
	if (!record->whole) {
		meet_damage(model, record);
		return false;
	}
	if (!passes_alignment_check(model, record)) {
		model_stop(model, OUTCOME_REFUSED, REASON_UNALIGNED_SIZE, record->place);
		return false;
	}
	if (!release_knows_record(&model->release, record->type)) {
		meet_unknown_type(model, record);
		return false;
	}
	/*
	 * A build without zstd never looks inside, so the rule for compressed records weighs their
	 * flaws.
	 */
	if (record_is_compressed(record->type))
		return true;
	return admit_despite_flaw(model, record);
}
