/* Replays tools/perf/util/auxtrace.c, and the checks that the decoders make of their metadata. */
#include "checker/models/perf_aux.h"

#include "checker/models/perf_state.h"
#include "format/layouts/auxtrace_info.h"

/* cs_etm__process_auxtrace_info() fails above its own CS_HEADER_CURRENT_VERSION. */
static bool knows_cs_etm_version(const struct model *model, const struct record *record)
{
	uint64_t version = auxtrace_info_version(record->body);

	if (version == 2)
		return model_has(model, ROW_CS_ETM_V2);
	if (version == 1)
		return model_has(model, ROW_CS_ETM_V1);
	return version == 0;
}

/*
 * perf_event__process_auxtrace_info() picks the decoder. An old intel_pt_process_auxtrace_info()
 * fails in pipe mode.
 */
void perf_take_auxtrace_info(struct model *model, const struct record *record)
{
	struct perf_state *perf = perf_state_of(model);
	uint32_t kind = wire_get(record->body, RECORD_AUXTRACE_INFO, type);
	bool needs_file = kind == AUXTRACE_INTEL_PT && !model_has(model, ROW_PT_IN_PIPE);

	if (!kind || kind > AUXTRACE_VPA_DTL || (needs_file && model->recording->mode == MODE_PIPE))
		model_stop(model, OUTCOME_REFUSED, REASON_AUX_UNDECODABLE, record->place);
	else if (kind == AUXTRACE_CS_ETM && !knows_cs_etm_version(model, record))
		model_stop(model, OUTCOME_REFUSED, REASON_AUX_VERSION, record->place);
	else
		perf->has_aux_decoder = true;
	/* arm_spe_process_auxtrace_info() copies session->time_conv as it is at this point. */
	if (kind == AUXTRACE_ARM_SPE && model_has(model, ROW_SPE_TIME_CONV))
		perf->spe_lacks_clock = !perf->has_time_mult;
}

void perf_take_time_conv(struct model *model, const struct record *record)
{
	perf_state_of(model)->has_time_mult =
		wire_get(record->body, RECORD_TIME_CONV, time_mult) != 0;
}

/*
 * perf_event__process_auxtrace() needs a decoder. Before calling it, an old
 * perf_session__process_user_event() seeks, which goes wrong on pipe data in a regular file.
 */
void perf_take_auxtrace(struct model *model, const struct record *record)
{
	const struct recording *recording = model->recording;

	if (!perf_state_of(model)->has_aux_decoder)
		model_stop(model, OUTCOME_REFUSED, REASON_AUX_UNDECODABLE, record->place);
	else if (recording->mode == MODE_PIPE && !recording->through_pipe &&
		 !model_has(model, ROW_PIPE_NO_SEEK))
		model_stop(model, OUTCOME_ERRATIC, REASON_SEEK_IN_PIPE, record->place);
}

static bool has_timed_records(const struct model *model)
{
	const struct events *events = &model->recording->events;
	const uint64_t *records = model->counts->records;

	if (!records[RECORD_SAMPLE] && !records[RECORD_AUX])
		return false;
	for (size_t i = 0; i < events->count; i++)
		if (sample_has(&events->list[i].layout, FIELD_TIME))
			return true;
	return false;
}

void perf_finish_aux(struct model *model)
{
	/* arm_spe_process_event() gives each record's time to perf_time_to_tsc(), which divides. */
	if (perf_state_of(model)->spe_lacks_clock && has_timed_records(model)) {
		model_stop(model, OUTCOME_CRASHED, REASON_NO_TIME_CONV,
			   (struct place){ 0, model->recording->data.offset });
	}
}
