/*
 * Replays the checks that come before a record's handler: those of the loops that fetch records,
 * and of perf_session__process_event(). All are in tools/perf/util/session.c.
 */
#include "checker/models/perf_admit.h"

#include "checker/models/perf_damage.h"
#include "checker/models/perf_state.h"

/* perf_session__process_event() exempts three types that were never aligned. */
static bool passes_alignment_check(const struct model *model, const struct record *record)
{
	if (record->size % 8 == 0 || !model_has(model, ROW_ALIGNMENT_CHECK))
		return true;
	return record->type == RECORD_TRACING_DATA || record->type == RECORD_FEATURE ||
	       record->type == RECORD_COMPRESSED;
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
	if (!perf_would_skip(model, record)) {
		if (perf_skips_type(model, record->type))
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
		model_stop_at_flaw(
			model, model_has(model, ROW_SIZE_CHECK) ? OUTCOME_REFUSED : OUTCOME_ERRATIC,
			record);
		return false;
	case CAUSE_BEFORE_ATTR:
		if (record->type != RECORD_SAMPLE)
			return true;
		model_stop_at_flaw(model, OUTCOME_REFUSED, record);
		return false;
	case CAUSE_BAD_SAMPLE:
	case CAUSE_UNKNOWN_ID:
		/*
		 * evlist__event2evsel() or evsel__parse_sample() fails, if there is an evsel at
		 * all.
		 */
		model_stop_at_flaw(
			model, model->recording->events.count ? OUTCOME_REFUSED : OUTCOME_ERRATIC,
			record);
		return false;
	default:
		return true;
	}
}

bool perf_admit(struct model *model, const struct record *record)
{
	if (!record->whole) {
		perf_meet_damage(model, record);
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
