/*
 * What a perf release does with a file header that it cannot follow, and with a place where no
 * record is. The perf functions named here are in tools/perf/util/header.c and session.c.
 */
#include "checker/models/perf_damage.h"

#include "checker/models/perf_state.h"

enum { PAGE = 4096 };

/* The checks of perf_file_header__read() and read_attr(), and a data size of zero. */
static void check_header(struct model *model)
{
	const struct recording *recording = model->recording;
	const struct finding *overlap = &recording->findings.by_cause[CAUSE_SECTIONS_OVERLAP];
	const struct finding *unfinished = &recording->findings.by_cause[CAUSE_UNFINISHED];

	if (recording->through_pipe) {
		model_refuse_at(model, REASON_FILE_IN_PIPE, 0);
		return;
	}
	if (recording->header_size > FILE_HEADER_SIZE) {
		model_refuse_at(model, REASON_HEADER_TOO_LARGE, 0);
		return;
	}
	if (overlap->count && model_has(model, ROW_OVERLAP_CHECK)) {
		model_refuse_at(model, REASON_SECTIONS_OVERLAP, overlap->places[0].offset);
		return;
	}
	for (size_t i = 0; i < recording->events.count; i++) {
		if (recording->events.list[i].attr.size > model->release.attr_size) {
			model_refuse_at(model, REASON_ATTR_TOO_LARGE, recording->attrs_offset);
			return;
		}
	}
	if (unfinished->count)
		model_refuse_at(model, REASON_UNFINISHED, unfinished->places[0].offset);
}

/*
 * read_attr() takes the section of the ids from behind attr.size bytes, and the next attr from
 * behind that. After a stale size it finds no ids, and makes further attrs of stray bytes.
 */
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
	check_header(model);
	if (model->running && model->recording->events.count)
		read_stale_attrs(model);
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
	model_stop_at_flaw(model,
			   record->flaw == CAUSE_CUT_PAYLOAD ? OUTCOME_REFUSED : OUTCOME_PARTIAL,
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
		model_stop_at_flaw(model, OUTCOME_COMPLETE, record);
	} else if (perf_would_skip(model, record)) {
		model_stop_at_flaw(model, OUTCOME_ERRATIC, record);
	} else {
		model_stop_at_flaw(model, OUTCOME_REFUSED, record);
	}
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
		meet_text(model, record);
		break;
	case CAUSE_RECORD_OVERRUNS_DATA:
		model_stop_at_flaw(model, OUTCOME_ERRATIC, record);
		break;
	default:
		model_stop_at_flaw(model, OUTCOME_REFUSED, record);
	}
}
