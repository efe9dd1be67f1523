/*
 * Replays what a perf release does with a damaged file header, or with bytes that are not a record:
 * check_magic_endian(), perf_file_header__read(), read_attr(), and the loops that fetch records
 * from a file or a pipe. These are in tools/perf/util/header.c and session.c.
 */
#include "checker/models/perf.h"

/* Stops the model where the file first has this flaw, if it has it at all. */
static void stop_at_finding(struct model *model, enum outcome outcome, enum cause cause)
{
	const struct finding *finding = &model->recording->findings.by_cause[cause];

	if (model->running && finding->count)
		model_stop(model, outcome, reason_of_flaw(cause), finding->places[0]);
}

void perf_meet_unusable_header(struct model *model)
{
	const struct recording *recording = model->recording;
	enum cause cause = recording->findings.worst;
	const struct finding *finding = &recording->findings.by_cause[cause];
	/* perf_file_header__read() fails on a header that is cut or has a size that it rejects. */
	bool gets_past_header = recording->header_size &&
				recording->header_size <= FILE_HEADER_SIZE &&
				!recording->through_pipe && recording->attr_entry_size;

	if (gets_past_header && cause == CAUSE_BAD_HEADER)
		model_give_up(model, "an attr_size that is too small for an attr",
			      finding->places[0]);
	else if (gets_past_header && cause == CAUSE_BAD_ATTR)
		model_give_up(model, "an attr that does not fit in attr_size", finding->places[0]);
	/* At the end of the file, an old perf_session__read_header() returns whatever errno was. */
	else if (gets_past_header && cause == CAUSE_CUT_FILE_HEADER &&
		 !model_has(model, ROW_ATTR_BOUNDS))
		stop_at_finding(model, OUTCOME_ERRATIC, cause);
	else
		stop_at_finding(model, OUTCOME_REFUSED, cause);
}

/*
 * The recording has been restored, but perf reads it as it is stored. A byte that was added among
 * the records moves the table of features, and perf_header__process_sections() then seeks in vain.
 */
static void follow_terminal(struct model *model)
{
	const struct recording *recording = model->recording;
	const struct as_stored *stored = &recording->as_stored;
	bool begins_in_data = stored->has_records && stored->offset &&
			      stored->first_return >= recording->data.offset;

	if (!begins_in_data || !stored->features_are_outside)
		stop_at_finding(model, OUTCOME_ERRATIC, CAUSE_THROUGH_TERMINAL);
	else if (recording->feature_count && model_has(model, ROW_FEATURE_FATAL))
		stop_at_finding(model, OUTCOME_REFUSED, CAUSE_THROUGH_TERMINAL);
}

/* The checks of check_magic_endian() and perf_file_header__read(). */
static void check_file_header(struct model *model)
{
	const struct recording *recording = model->recording;

	/* An old perf_session__read_header() divides by the attr_size of a blank header. */
	if (!model_has(model, ROW_ATTR_SIZE_ZERO))
		stop_at_finding(model, OUTCOME_CRASHED, CAUSE_BLANK_HEADER);
	if (recording->header_is_lost)
		stop_at_finding(model, OUTCOME_REFUSED, recording->findings.worst);
	else if (recording->through_pipe)
		model_refuse_at(model, REASON_FILE_IN_PIPE, 0);
	else if (recording->header_size > FILE_HEADER_SIZE)
		model_refuse_at(model, REASON_HEADER_TOO_LARGE, 0);
	stop_at_finding(model, OUTCOME_REFUSED, CAUSE_ANCIENT_MAGIC);
	if (model_has(model, ROW_OVERLAP_CHECK))
		stop_at_finding(model, OUTCOME_REFUSED, CAUSE_SECTIONS_OVERLAP);
}

/* read_attr() takes one attr after the other, and only their number follows from attr_size. */
static void read_attrs(struct model *model)
{
	const struct recording *recording = model->recording;
	const struct events *events = &recording->events;
	struct place place = { 0, recording->attrs_offset };
	bool is_stale = findings_have(&recording->findings, CAUSE_STALE_ATTR_SIZE);

	for (size_t i = 0; model->running && i < events->count; i++) {
		uint32_t size = events->list[i].attr.size;

		if (size > model->release.attr_size)
			model_stop(model, OUTCOME_REFUSED, REASON_ATTR_TOO_LARGE, place);
		else if (i + 1 < events->count && size + SECTION_SIZE != recording->attr_entry_size)
			model_stop(model, OUTCOME_ERRATIC,
				   is_stale ? REASON_STALE_ATTR_SIZE : REASON_ATTR_STRIDE, place);
	}
	/* An old perf_session__read_header() rounds the number of ids down. */
	if (model_has(model, ROW_ATTR_BOUNDS))
		stop_at_finding(model, OUTCOME_REFUSED, CAUSE_ODD_IDS);
}

/* read_attr() takes the section of the ids from behind attr.size bytes, and so finds no ids. */
static void read_stale_attrs(struct model *model)
{
	const struct recording *recording = model->recording;
	const struct finding *stale = &recording->findings.by_cause[CAUSE_STALE_ATTR_SIZE];

	if (!stale->count)
		return;
	perf_state_of(model)->missed_ids = REASON_STALE_ATTR_SIZE;
	if (recording->events.count > 1 ||
	    sample_has(&recording->events.list[0].layout, FIELD_READ))
		model_stop(model, OUTCOME_ERRATIC, REASON_STALE_ATTR_SIZE, stale->places[0]);
}

void perf_check_header(struct model *model)
{
	check_file_header(model);
	read_attrs(model);
	/* __perf_session__process_events() fails on a data size of zero. */
	stop_at_finding(model, OUTCOME_REFUSED, CAUSE_UNFINISHED);
	if (model->recording->added_returns)
		follow_terminal(model);
	if (model->running && model->recording->events.count)
		read_stale_attrs(model);
}

void perf_check_pipe_header(struct model *model)
{
	const struct recording *recording = model->recording;

	/* An old perf_session__read_header() tries perf_header__read_pipe() only on a pipe. */
	if (!recording->through_pipe && !model_has(model, ROW_PIPE_IN_FILE))
		model_refuse_at(model, REASON_PIPE_IN_FILE, 0);
	/* try_all_pipe_abis() compares the swapped size with itself, not with the known one. */
	else if (recording->has_old_magic && recording->big_endian)
		model_refuse_at(model, REASON_OLD_PIPE_ORDER, 0);
	else if (recording->added_returns && !recording->as_stored.offset)
		stop_at_finding(model, OUTCOME_ERRATIC, CAUSE_THROUGH_TERMINAL);
}

/*
 * reader__mmap() maps as much as the header states, not as much as the file has. The rest of the
 * file's last page reads as zeros, which is an invalid record; the next page raises SIGBUS.
 */
static enum outcome outcome_of_cut_file(const struct model *model, const struct record *record)
{
	const struct recording *recording = model->recording;
	uint64_t mapped =
		(recording->input.size + PERF_PAGE_SIZE - 1) / PERF_PAGE_SIZE * PERF_PAGE_SIZE;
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
	model_stop_at_flaw(model,
			   record->flaw == CAUSE_CUT_PAYLOAD ? OUTCOME_REFUSED : OUTCOME_PARTIAL,
			   record);
}

/* Whether perf_session__process_event() gets any further with such a header than to fail. */
static bool is_taken_for_record(const struct model *model, const struct record *record)
{
	if (model->recording->big_endian && model_has(model, ROW_SWAP_OVERRUN))
		return true;
	return release_knows_record(&model->release, record->type) ||
	       perf_would_skip(model, record);
}

/*
 * perf takes text, or a header that has moved, for a record's header. Its size is then mostly
 * several kilobytes. If a pipe has fewer left, it ends as a cut pipe does; otherwise the record is
 * of an unknown type.
 */
static void meet_stray_header(struct model *model, const struct record *record)
{
	if (record->size < RECORD_HEADER_SIZE) {
		model_stop_at_flaw(model, OUTCOME_REFUSED, record);
	} else if (record->follows_spoilt_record) {
		model_stop_at_flaw(model, OUTCOME_ERRATIC, record);
	} else if (model->recording->mode != MODE_PIPE &&
		   record->size > model->recording->input.size) {
		/* prefetch_event() says only under -v that a record exceeds its mapping. */
		model->refuses_in_silence = true;
		model_stop_at_flaw(model, OUTCOME_REFUSED, record);
	} else if (model->recording->mode != MODE_PIPE || !record->exceeds_input) {
		model_stop_at_flaw(model,
				   is_taken_for_record(model, record) ? OUTCOME_ERRATIC
								      : OUTCOME_REFUSED,
				   record);
	} else {
		model_warn(model, NOTICE_OTHER, reason_of_flaw(record->flaw));
		/* This becomes partial if any sample follows. */
		model_stop_at_flaw(model, OUTCOME_COMPLETE, record);
	}
}

/* For bad data that comes after records have been unpacked from the same compressed record. */
static void meet_bad_compression(struct model *model, const struct record *record)
{
	const struct record_kind *kind = record_kind(record->type);

	if (kind && kind->payload)
		model_give_up(model, "a record with a payload inside a compressed record",
			      record->place);
	/* An old zstd_decompress_stream() returns what it had unpacked before the error. */
	else if (!model_has(model, ROW_ZSTD_FRAMES))
		model_give_up(model, "a compressed record that decompresses only in part",
			      record->place);
	else
		model_stop_at_flaw(model, OUTCOME_REFUSED, record);
}

void perf_meet_damage(struct model *model, const struct record *record)
{
	switch (record->flaw) {
	case CAUSE_CUT_RECORD:
	case CAUSE_CUT_RECORD_HEADER:
	case CAUSE_CUT_PAYLOAD:
		if (model->recording->mode == MODE_PIPE)
			meet_cut_pipe(model, record);
		else
			model_stop_at_flaw(model, outcome_of_cut_file(model, record), record);
		break;
	case CAUSE_CUT_COMPRESSED:
		/*
		 * __perf_session__process_decomp_events() waits for the rest, and never complains.
		 */
		model_lose(model, OUTCOME_PARTIAL, REASON_CUT_COMPRESSED, record->place);
		break;
	case CAUSE_TEXT_IN_STREAM:
	case CAUSE_OVERWRITTEN:
	case CAUSE_THROUGH_TERMINAL:
	case CAUSE_LOST_BYTE:
	case CAUSE_NO_RECORD:
	case CAUSE_BYTES_BEYOND_SIZE:
		meet_stray_header(model, record);
		break;
	case CAUSE_BAD_COMPRESSION:
		meet_bad_compression(model, record);
		break;
	case CAUSE_RECORD_OVERRUNS_DATA:
		model_stop_at_flaw(model, OUTCOME_ERRATIC, record);
		break;
	default:
		model_stop_at_flaw(model, OUTCOME_REFUSED, record);
	}
}
