/*
 * Replays tools/perf/util/auxtrace.c, and the checks that the Intel PT, Intel BTS, CoreSight and
 * Arm SPE decoders make on their metadata. The AUX data itself is not decoded, so a prediction
 * covers only the samples that are stored as records.
 */
#include "checker/models/perf.h"

#include "format/layouts/auxtrace_info.h"

#define CS_ETMV3_MAGIC UINT64_C(0x3030303030303030)
#define CS_ETMV4_MAGIC UINT64_C(0x4040404040404040)
#define CS_ETE_MAGIC UINT64_C(0x5050505050505050)

enum {
	/* The words of a CPU's block in version 0, after its magic and its CPU. */
	CS_ETMV3_V0_WORDS = WIRE_SIZE(cs_etmv3_params) / 8,
	CS_ETMV4_V0_WORDS = WIRE_SIZE(cs_etmv4_registers) / 8,
	/* Where among those words the source of timestamps is. */
	CS_ETMV4_TS_SOURCE = WIRE_OFFSET(cs_etmv4_params, ts_source) / 8,
	CS_ETE_TS_SOURCE = WIRE_OFFSET(cs_ete_params, ts_source) / 8,
	/* The values of have_sched_switch for which Intel PT looks for an event. */
	PT_NEEDS_TRACEPOINT = 1,
	PT_NEEDS_SWITCH_RECORDS = 2,
	/* The indexes of two INTEL_PT_* words. */
	PT_MAX_NONTURBO_RATIO = 15,
	PT_FILTER_STR_LEN = 16,
	/* PERF_AUXTRACE_ERROR_ITRACE. */
	ERROR_IN_INSTRUCTION_TRACE = 1,
};

static struct cursor words_of(const struct record *record)
{
	return cursor_from(record->body, WIRE_OFFSET(RECORD_AUXTRACE_INFO, intel_pt));
}

static void refuse_metadata(struct model *model, const struct record *record)
{
	model_stop(model, OUTCOME_REFUSED, REASON_AUX_UNDECODABLE, record->place);
}

static void give_up_on_metadata(struct model *model, const struct record *record)
{
	model_give_up(model, "AUX metadata that perf record would never write", record->place);
}

static bool has_event_of_type(const struct events *events, uint32_t type)
{
	for (size_t i = 0; i < events->count; i++)
		if (events->list[i].attr.type == type)
			return true;
	return false;
}

static bool has_event_with_flag(const struct events *events, uint64_t flag)
{
	for (size_t i = 0; i < events->count; i++)
		if (attr_has_flag(&events->list[i].attr, flag))
			return true;
	return false;
}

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
 * Steps over the CPUs' blocks as cs_etm__create_meta_blk() does. Returns false unless they fill
 * the record, with known magics and the CPUs in rising order.
 */
static bool read_cs_etm_blocks(struct cursor words, bool *has_virtual_time)
{
	bool states_lengths = cursor_u64(&words) != 0;
	uint32_t cpu_count = cursor_u64(&words);
	uint64_t next_cpu = 0;

	cursor_skip(&words, WIRE_WIDTH(cs_etm_info, snapshot));
	*has_virtual_time = true;
	for (uint32_t i = 0; i < cpu_count; i++) {
		uint64_t magic = cursor_u64(&words), cpu = cursor_u64(&words);
		uint64_t count = magic == CS_ETMV3_MAGIC ? CS_ETMV3_V0_WORDS : CS_ETMV4_V0_WORDS;
		uint64_t source = magic == CS_ETE_MAGIC ? CS_ETE_TS_SOURCE : CS_ETMV4_TS_SOURCE;

		if (states_lengths)
			count = cursor_u64(&words);
		if (magic == CS_ETMV3_MAGIC || count <= source ||
		    cursor_u64_at(words, 8 * source) != 1)
			*has_virtual_time = false;
		if ((magic != CS_ETMV3_MAGIC && magic != CS_ETMV4_MAGIC && magic != CS_ETE_MAGIC) ||
		    cpu < next_cpu || cpu >= PERF_MAX_NR_CPUS ||
		    !cursor_skip_array(&words, count, 8))
			return false;
		next_cpu = cpu + 1;
	}
	return cpu_count && !words.left;
}

static void set_up_cs_etm(struct model *model, const struct record *record)
{
	uint32_t pmu_type = wire_get(words_of(record), cs_etm_info, pmu_type_cpus) >> 32;
	bool has_virtual_time;

	if (!knows_cs_etm_version(model, record))
		model_stop(model, OUTCOME_REFUSED, REASON_AUX_VERSION, record->place);
	else if (!model_has(model, ROW_OPENCSD))
		model_stop(model, OUTCOME_REFUSED, REASON_NO_OPENCSD, record->place);
	else if (!read_cs_etm_blocks(words_of(record), &has_virtual_time) ||
		 !has_event_of_type(&model->recording->events, pmu_type) ||
		 model->recording->mode == MODE_PIPE)
		give_up_on_metadata(model, record);
	else if (!has_virtual_time && model_has(model, ROW_CS_ETM_V2))
		model_warn(model, NOTICE_OTHER, REASON_AUX_TIMES);
}

/* Whether the address filter, if there is one, has its stated length and begins as one does. */
static bool has_usual_pt_filter(struct cursor words)
{
	static const char *const actions[] = { "filter ", "start ", "stop ", "tracestop " };

	cursor_skip_array(&words, PT_FILTER_STR_LEN, sizeof(uint64_t));
	uint64_t length = cursor_u64(&words);
	const char *filter = cursor_string(words);

	if (!length)
		return true;
	for (size_t i = 0; filter && strlen(filter) == length && i < COUNT_OF(actions); i++)
		if (cursor_starts_with(words, actions[i], strlen(actions[i])))
			return words.left >= (length + 8) / 8 * 8;
	return false;
}

/* Unless it is stated, the decoder takes a divisor from the TSC's rate, in units of 100 MHz. */
static bool has_usable_pt_clock(struct cursor words)
{
	uint32_t mult = wire_get(words, auxtrace_clock, time_mult);
	uint64_t shift = wire_get(words, auxtrace_clock, time_shift);

	if (!mult || shift >= 64)
		return false;
	return (uint32_t)cursor_u64_at(words, PT_MAX_NONTURBO_RATIO * sizeof(uint64_t)) ||
	       mult / 20 < BIT(shift);
}

static bool has_events_for_switches(const struct events *events, uint64_t switches)
{
	if (switches == PT_NEEDS_SWITCH_RECORDS)
		return has_event_with_flag(events, ATTR_FLAG(context_switch));
	return switches != PT_NEEDS_TRACEPOINT || has_event_of_type(events, EVENT_TRACEPOINT);
}

/* An old intel_pt_process_auxtrace_info() fails in pipe mode. */
static void set_up_intel_pt(struct model *model, const struct record *record)
{
	struct cursor words = words_of(record);
	/* The members after `clock` have no fixed offsets, since the layout lets it be absent. */
	struct cursor flags = cursor_from(words, WIRE_SIZE(auxtrace_clock));
	uint64_t switches = cursor_u64_at(flags, 2 * sizeof(uint64_t));
	bool rejects_pipe =
		model->recording->mode == MODE_PIPE && !model_has(model, ROW_PT_IN_PIPE);

	if (!has_usable_pt_clock(words))
		model_give_up(model, "Intel PT without a usable clock", record->place);
	else if (rejects_pipe || !has_events_for_switches(&model->recording->events, switches))
		refuse_metadata(model, record);
	else if (flags.left < 5 * sizeof(uint64_t) || !has_usual_pt_filter(words))
		give_up_on_metadata(model, record);
}

static void set_up_intel_bts(struct model *model, const struct record *record)
{
	struct cursor words = words_of(record);

	if (!(uint32_t)wire_get(words, auxtrace_clock, time_mult))
		perf_state_of(model)->missing_clock = REASON_AUX_CLOCK;
}

static bool has_usual_spe_metadata(const struct record *record)
{
	struct cursor words = words_of(record);
	uint64_t header_words = wire_get(words, arm_spe_info, header_size);
	uint64_t cpu_count = wire_get(words, arm_spe_info, cpus_num);

	if (words.left == WIRE_SIZE(arm_spe_info_v1))
		return true;
	if (auxtrace_info_version(record->body) != 2 ||
	    header_words != WIRE_SIZE(arm_spe_info) / 8 ||
	    !cursor_skip_array(&words, header_words, 8))
		return false;
	return cpu_count && words.left % cpu_count == 0 &&
	       words.left / cpu_count >= WIRE_OFFSET(arm_spe_cpu, cap_event_filter);
}

static void set_up_arm_spe(struct model *model, const struct record *record)
{
	struct perf_state *perf = perf_state_of(model);

	if (!has_usual_spe_metadata(record))
		give_up_on_metadata(model, record);
	/* arm_spe_process_auxtrace_info() copies session->time_conv as it is at this point. */
	else if (model_has(model, ROW_SPE_TIME_CONV) && !perf->has_time_mult)
		perf->missing_clock = REASON_NO_TIME_CONV;
}

/* perf_event__process_auxtrace_info() picks the decoder. */
void perf_take_auxtrace_info(struct model *model, const struct record *record)
{
	const struct events *events = &model->recording->events;
	struct perf_state *perf = perf_state_of(model);
	uint32_t kind = wire_get(record->body, RECORD_AUXTRACE_INFO, type);

	if (model->command == COMMAND_STAT_REPORT)
		return;
	if (!kind || kind > AUXTRACE_VPA_DTL)
		refuse_metadata(model, record);
	/* An old cs_etm__process_auxtrace_info() reads its header without a look at the size. */
	else if (kind != AUXTRACE_CS_ETM && auxtrace_info_is_short(record->body))
		model_stop(model, OUTCOME_REFUSED, reason_of_flaw(CAUSE_SHORT_AUX_INFO),
			   record->place);
	else if (perf->aux_decoder || !events->count)
		model_give_up(model,
			      "a second AUXTRACE_INFO record, or one that comes before any event",
			      record->place);
	/* Every decoder needs ordered events, which __perf_session__new() then turns off. */
	else if (!attr_has_flag(&events->list[0].attr, ATTR_FLAG(sample_id_all)))
		model_give_up(model, "AUX data in a recording without sample_id_all",
			      record->place);
	else if (kind == AUXTRACE_INTEL_PT)
		set_up_intel_pt(model, record);
	else if (kind == AUXTRACE_INTEL_BTS)
		set_up_intel_bts(model, record);
	else if (kind == AUXTRACE_CS_ETM)
		set_up_cs_etm(model, record);
	else if (kind == AUXTRACE_ARM_SPE)
		set_up_arm_spe(model, record);
	else
		model_give_up(model, "the AUX decoders of s390, HiSilicon and PowerPC",
			      record->place);
	perf->aux_decoder = kind;
}

void perf_take_time_conv(struct model *model, const struct record *record)
{
	perf_state_of(model)->has_time_mult =
		(uint32_t)wire_get(record->body, RECORD_TIME_CONV, time_mult) != 0;
}

/*
 * perf_event__process_auxtrace() needs a decoder. Before calling it, an old
 * perf_session__process_user_event() seeks, which goes wrong on pipe data in a regular file.
 */
void perf_take_auxtrace(struct model *model, const struct record *record)
{
	const struct recording *recording = model->recording;

	if (!perf_state_of(model)->aux_decoder)
		model_stop(model, OUTCOME_REFUSED, REASON_AUX_UNDECODABLE, record->place);
	/* auxtrace_queues__grow() makes room for every queue up to this one. */
	else if (wire_get(record->body, RECORD_AUXTRACE, idx) > UINT16_MAX)
		model_give_up(model,
			      "an AUXTRACE queue index so large that perf may run out of memory",
			      record->place);
	else if (recording->mode == MODE_PIPE && !recording->through_pipe &&
		 !model_has(model, ROW_PIPE_NO_SEEK))
		model_stop(model, OUTCOME_ERRATIC, REASON_SEEK_IN_PIPE, record->place);
}

/* perf_event__fprintf_auxtrace_error() prints among the samples. */
void perf_take_auxtrace_error(struct model *model, const struct record *record)
{
	if (wire_get(record->body, RECORD_AUXTRACE_ERROR, type) != ERROR_IN_INSTRUCTION_TRACE)
		model_give_up(model, "an AUXTRACE_ERROR of an unknown type", record->place);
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

static bool has_no_trace_to_queue(const struct model *model)
{
	const uint64_t *records = model->counts->records;

	return !records[RECORD_AUX] || !records[RECORD_AUXTRACE];
}

void perf_finish_aux(struct model *model)
{
	const struct perf_state *perf = perf_state_of(model);
	uint64_t index = model->recording->facts.auxtrace_index;

	/* auxtrace_queues__process_index() reads a record wherever the index says that one is. */
	if (perf->aux_decoder && index && index != model->counts->auxtrace_index)
		model_give_up(model, "an AUXTRACE index that does not match the AUXTRACE records",
			      (struct place){ 0, model->recording->data.offset });
	/* A decoder gives each record's time to perf_time_to_tsc(), which divides. */
	else if (perf->missing_clock && has_timed_records(model))
		model_stop(model, OUTCOME_CRASHED, perf->missing_clock,
			   (struct place){ 0, model->recording->data.offset });
	/* arm_spe_flush() warns unless the trace has CONTEXT packets. */
	else if (perf->aux_decoder == AUXTRACE_ARM_SPE && model->counts->records[RECORD_AUXTRACE])
		model_give_up(model, "Arm SPE data",
			      (struct place){ 0, model->recording->data.offset });
	else if (perf->aux_decoder == AUXTRACE_ARM_SPE && model_has(model, ROW_SPE_CONTEXT_WARNING))
		model_warn(model, NOTICE_OTHER, REASON_AUX_TIMES);
	/* cs_etm__process_auxtrace_info() takes empty queues for a sign of a pipe. */
	else if (perf->aux_decoder == AUXTRACE_CS_ETM && has_no_trace_to_queue(model) &&
		 model_has(model, ROW_CS_ETM_QUEUE_WARNING))
		model_warn(model, NOTICE_OTHER, REASON_AUX_UNQUEUED);
}
