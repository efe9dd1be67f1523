/*
 * Replays what a perf release does with a recording's header and events before the first record:
 * perf_session__open(), perf_data__open_dir() and evlist__prepare_tracepoint_events().
 */
#include "checker/models/perf.h"

/*
 * open_dir() looks for the header file, and perf_data__open_dir() for the data.N files. Only a
 * release with __perf_session__process_dir_events() goes on to read them.
 */
static void open_directory(struct model *model)
{
	const struct recording *recording = model->recording;
	uint64_t version = perf_state_of(model)->directory_version;

	if ((recording->mode == MODE_DIR && !model_has(model, ROW_DIR_DATA_FILE)) || version > 1)
		model_refuse_at(model, REASON_DIRECTORY_VERSION, 0);
	else if (version && recording->part_count == 1)
		model_refuse_at(model, REASON_DIRECTORY_PART, 0);
	else if (findings_have(&recording->findings, CAUSE_DIRECTORY_PART))
		model_lose(model, OUTCOME_PARTIAL, REASON_DIRECTORY_PART, (struct place){ 0 });
	model->drops_parts =
		recording->part_count > 1 && (!version || !model_has(model, ROW_DIRECTORY));
}

/* evlist__prepare_tracepoint_events() needs the format of each tracepoint. */
static bool lacks_tracepoint(const struct model *model)
{
	const struct events *events = &model->recording->events;

	if (!model_has(model, ROW_TRACEEVENT))
		return false;
	for (size_t i = 0; i < events->count; i++)
		if (events->list[i].attr.type == EVENT_TRACEPOINT &&
		    (!events->list[i].has_format || !perf_state_of(model)->has_tracing_data))
			return true;
	return false;
}

/* perf's is_pos: how many words from the end a sample_id would have its id. */
static int trailer_id_position(const struct sample_layout *layout)
{
	if (sample_has(layout, FIELD_IDENTIFIER))
		return 1;
	return 1 + sample_has(layout, FIELD_CPU) + sample_has(layout, FIELD_STREAM_ID);
}

/* The checks of perf_session__open(), which a file with HEADER_STAT is spared. */
static void check_events(struct model *model)
{
	const struct recording *recording = model->recording;
	const struct events *events = &recording->events;

	if (!events->count) {
		model_give_up(model, "a file without events", (struct place){ 0 });
		return;
	}
	if (recording->facts.seen[FEATURE_STAT] && model_has(model, ROW_FEATURE_STAT))
		return;
	/* evlist__valid_sample_type() compares is_pos even where there is no sample_id. */
	for (size_t i = 1; model->running && i < events->count; i++)
		if (trailer_id_position(&events->list[i].layout) !=
		    trailer_id_position(&events->list[0].layout))
			model_refuse_at(model, REASON_EVENTS_DISAGREE, recording->attrs_offset);
	/* evlist__valid_read_format() looks only at the first event. */
	if (model->running && event_reads_without_id(&events->list[0]))
		model_refuse_at(model, REASON_READ_WITHOUT_ID, recording->attrs_offset);
}

void perf_open(struct model *model)
{
	const struct recording *recording = model->recording;
	struct perf_state *perf = perf_state_of(model);

	if (recording->mode == MODE_PIPE) {
		perf_check_pipe_header(model);
		return;
	}
	perf->next_feature = model->release.last_feature + 1;
	perf_check_header(model);
	if (!model->running)
		return;
	perf_read_feature_sections(model);
	if (!model->running)
		return;
	if (lacks_tracepoint(model)) {
		model_refuse_at(model, REASON_NO_TRACING_DATA, recording->attrs_offset);
		return;
	}
	if (!perf->cpus_available && model_has(model, ROW_NRCPUS_WARNING))
		model_warn(model, NOTICE_OTHER, REASON_NO_NRCPUS);
	check_events(model);
	if (model->running)
		open_directory(model);
}
