/*
 * Replays the checks of a record's type, size and alignment that come before its handler: those in
 * the loops that fetch records, and in perf_session__process_event(). All are in
 * tools/perf/util/session.c.
 */
#include "checker/models/perf.h"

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
	if (model_has(model, ROW_DOUBLE_SKIP))
		perf_skip_twice(model, record);
}

/*
 * Whether a short record gets as far as a handler that checks its count of entries.
 * perf_event__process_id_index() has always done so.
 */
static bool fails_count_check(const struct model *model, const struct record *record)
{
	if (record->type == RECORD_ID_INDEX)
		return record->body.left >= WIRE_OFFSET(RECORD_ID_INDEX, entries);
	/*
	 * In the other byte order perf_event__thread_map_swap() fails first, and perf then only
	 * skips the record.
	 */
	if (record->type == RECORD_THREAD_MAP && model_has(model, ROW_SIZE_CHECK) &&
	    !record->body.big_endian)
		return record->body.left >= WIRE_OFFSET(RECORD_THREAD_MAP, entries);
	return false;
}

/*
 * Whether a record that is too small for its layout still gets past every check of a release that
 * has perf_event__too_small(), or meets another check first.
 */
static bool escapes_size_check(const struct model *model, const struct record *record)
{
	const struct events *events = &model->recording->events;

	switch (record->type) {
	case RECORD_READ:
	case RECORD_CALLCHAIN_DEFERRED:
	case RECORD_AUXTRACE_INFO:
	case RECORD_AUXTRACE_ERROR:
	case RECORD_TIME_CONV:
	case RECORD_SCHEDSTAT_CPU:
	case RECORD_SCHEDSTAT_DOMAIN:
		return true;
	case RECORD_STAT_CONFIG:
		/* perf_event__stat_config_swap() cuts the count down to what fits. */
		return record->body.big_endian;
	default:
		break;
	}
	if (record->type >= RECORD_FIRST_USER || !events->count)
		return false;
	return !events_for_trailer(events, record->body) ||
	       record->body.left < events->list[0].layout.trailer_size;
}

void perf_meet_short_record(struct model *model, const struct record *record)
{
	if (fails_count_check(model, record)) {
		model_stop(model, OUTCOME_REFUSED, REASON_SHORT_RECORD, record->place);
	} else if (model_has(model, ROW_SIZE_CHECK) && escapes_size_check(model, record)) {
		model_give_up(model,
			      "a record that is too short, and whose size perf checks only in part",
			      record->place);
	} else if (model_has(model, ROW_SIZE_CHECK)) {
		/* See perf_event__too_small(). */
		model_warn(model, NOTICE_OTHER, REASON_SHORT_RECORD);
		model_skip_record(model, record->type, REASON_SHORT_RECORD);
	} else {
		model_stop(model, OUTCOME_ERRATIC, REASON_SHORT_RECORD, record->place);
	}
}

/* Without sample_id_all, evlist__id2evsel() gives the first event for an id that it lacks. */
static bool is_spared_unknown_id(const struct model *model, const struct record *record)
{
	const struct events *events = &model->recording->events;

	if (record->type == RECORD_ID_INDEX)
		return model->command == COMMAND_STAT_REPORT;
	return record->type == RECORD_EVENT_UPDATE && events->count &&
	       !attr_has_flag(&events->list[0].attr, ATTR_FLAG(sample_id_all));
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
		perf_meet_bad_sample(model, record);
		return false;
	case CAUSE_INFLATED_SIZE:
		/* Without evsel__event_size(), evlist__event2id() takes stray bytes for the id. */
		if (!model_has(model, ROW_INFLATED_SIZE))
			model_stop_at_flaw(model, OUTCOME_REFUSED, record);
		return model->running;
	case CAUSE_UNKNOWN_ID:
		if (is_spared_unknown_id(model, record))
			return false;
		/* evlist__event2evsel() or the handler fails, if there is an evsel at all. */
		model_stop_at_flaw(
			model, model->recording->events.count ? OUTCOME_REFUSED : OUTCOME_ERRATIC,
			record);
		return false;
	default:
		return true;
	}
}

/*
 * evlist__event2id() counts whole words, so it looks for the sample_id of a record with an
 * unaligned size a few bytes early.
 */
static bool admit_unaligned(struct model *model, const struct record *record)
{
	struct cursor body = record->body;

	if (!events_for_trailer(&model->recording->events, cursor_take(&body, body.left / 8 * 8))) {
		model_stop(model, OUTCOME_REFUSED, REASON_UNALIGNED_SIZE, record->place);
		return false;
	}
	if (record->flaw == CAUSE_UNKNOWN_ID || record->flaw == CAUSE_INFLATED_SIZE)
		return true;
	return admit_despite_flaw(model, record);
}

static bool is_swapped_to_its_end(uint32_t type)
{
	return type < RECORD_FIRST_USER || type == RECORD_ATTR || type == RECORD_ID_INDEX ||
	       type == RECORD_AUXTRACE_INFO;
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
	/* mem_bswap_64() counts a size down by 8, and so runs on past the end of such a record. */
	if (record->size % 8 && record->bytes.big_endian && is_swapped_to_its_end(record->type)) {
		model_stop(model, OUTCOME_ERRATIC, REASON_UNALIGNED_SIZE, record->place);
		return false;
	}
	/* perf_evsel__parse_id_sample() fails, where it once read the bytes before the record. */
	if (record_lacks_trailer(record)) {
		model_stop(model,
			   model_has(model, ROW_SIZE_CHECK) ? OUTCOME_REFUSED : OUTCOME_ERRATIC,
			   REASON_SHORT_RECORD, record->place);
		return false;
	}
	if (record->size % 8 && record->type < RECORD_FIRST_USER && record->type != RECORD_SAMPLE &&
	    model->recording->events.count)
		return admit_unaligned(model, record);
	return admit_despite_flaw(model, record);
}
