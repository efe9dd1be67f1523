/*
 * What a perf release makes of a recording's header and events. The perf functions named here
 * are in tools/perf/util/header.c and data.c.
 */
#include "checker/models/perf_header.h"

#include "checker/models/perf_damage.h"
#include "checker/models/perf_features.h"
#include "checker/models/perf_state.h"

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

static bool has_tracepoint(const struct events *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (events->list[i].attr.type == EVENT_TRACEPOINT)
			return true;
	return false;
}

void perf_open(struct model *model)
{
	const struct recording *recording = model->recording;
	struct perf_state *perf = perf_state_of(model);

	if (recording->mode == MODE_PIPE) {
		/*
		 * An old perf_session__read_header() tries perf_header__read_pipe() only on a
		 * pipe.
		 */
		if (!recording->through_pipe && !model_has(model, ROW_PIPE_IN_FILE))
			model_refuse_at(model, REASON_PIPE_IN_FILE, 0);
		return;
	}
	perf->next_feature = model->release.last_feature + 1;
	perf_check_header(model);
	if (!model->running)
		return;
	perf_read_feature_sections(model);
	if (!model->running)
		return;
	/* evlist__prepare_tracepoint_events() needs the format of each tracepoint. */
	if (!perf->has_tracing_data && model_has(model, ROW_TRACEEVENT) &&
	    has_tracepoint(&recording->events)) {
		model_refuse_at(model, REASON_NO_TRACING_DATA, recording->attrs_offset);
		return;
	}
	if (!perf->has_cpu_count && model_has(model, ROW_NRCPUS_WARNING))
		model_warn(model, NOTICE_OTHER, REASON_NO_NRCPUS);
	open_directory(model);
}
