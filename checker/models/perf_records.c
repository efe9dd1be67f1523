/*
 * What a perf release does with a record of each type, defects included, as `perf script` shows
 * it. The table at the end lists the types that have a rule; perf simply delivers the others.
 */
#include "checker/models/behaviours.h"
#include "checker/models/perf_admit.h"
#include "checker/models/perf_compressed.h"
#include "checker/models/perf_header.h"
#include "checker/models/perf_state.h"
#include "checker/models/reading.h"
#include "format/layouts/auxtrace_info.h"
#include "format/read/inspect.h"

/* The least sizes that perf_event__too_small() accepts for these types. */
enum {
	EVENT_TYPE_FULL_SIZE = RECORD_HEADER_SIZE + WIRE_SIZE(perf_trace_event_type),
	CPU_MAP_LEAST_SIZE = 16,
};

/*
 * perf_event__all64_swap() swaps a sample as 64-bit words, which exchanges the 32-bit halves of
 * each. evsel__parse_sample() undoes that if evsel->needs_swap is set, and only the attrs of a
 * file get that flag.
 */
static bool swaps_halves(const struct model *model)
{
	return model->recording->big_endian && model->recording->mode == MODE_PIPE &&
	       model_has(model, ROW_PIPE_HALVES_SWAPPED);
}

/* perf_session__deliver_event() replaces a CPU beyond HEADER_NRCPUS by CPU 0. */
static bool clamps_cpu(const struct model *model, const struct record *record)
{
	return record->flaw == CAUSE_CPU_OUT_OF_RANGE && model_has(model, ROW_CPU_CLAMP);
}

static void distort_identity(const struct model *model, const struct record *record,
			     const struct sample *sample, struct sample_identity *identity)
{
	if (swaps_halves(model)) {
		identity->tid = identity->pid;
		identity->cpu = wire_get(sample->fields[FIELD_CPU], sample_cpu, res);
	}
	if (clamps_cpu(model, record))
		identity->cpu = 0;
}

static bool halves_differ(const struct record *record, enum sample_field field)
{
	int offset = sample_field_offset(&record->event->layout, field);

	if (offset < 0)
		return false;
	uint64_t word = cursor_u64_at(record->body, offset);

	return word >> 32 != (uint32_t)word;
}

/* Replays evsel__parse_sample(). */
static void take_doubtful_sample(struct model *model, const struct record *record)
{
	enum sample_reading reading = READS_RIGHT;

	/* With the halves exchanged, the first bytes of PERF_SAMPLE_RAW are taken for its size. */
	if (swaps_halves(model) && sample_has(&record->event->layout, FIELD_RAW)) {
		model_stop(model, OUTCOME_ERRATIC, REASON_HALVES_SWAPPED, record->place);
		return;
	}
	if (model_may_misread(model, record->event))
		reading = model_read_sample(model, record);
	if (reading == READS_PAST_END)
		model_stop(model, OUTCOME_REFUSED, REASON_UNKNOWN_SAMPLE_LAYOUT, record->place);
	else if (reading == READS_SHIFTED)
		model_lose(model, OUTCOME_WRONG, REASON_UNKNOWN_SAMPLE_LAYOUT, record->place);
	else if (swaps_halves(model) &&
		 (halves_differ(record, FIELD_TID) || halves_differ(record, FIELD_CPU)))
		model_lose(model, OUTCOME_WRONG, REASON_HALVES_SWAPPED, record->place);
	else if (clamps_cpu(model, record))
		model_warn(model, NOTICE_OTHER, REASON_CPU_OUT_OF_RANGE);
}

/*
 * The type has no entry in an old perf_event__swap_ops[], so its trailer stays unswapped. With
 * several events, the id in it then names none of them.
 */
static void take_unswapped(struct model *model, const struct record *record)
{
	if (!model_has(model, ROW_SWAP_ALL) && model->recording->events.count > 1)
		model_stop(model, OUTCOME_REFUSED, REASON_UNSWAPPED, record->place);
}

/*
 * An old perf_event__process_attr() or perf_event__hdr_attr_swap() looks for the ids after its own
 * struct perf_event_attr, not after attr.size bytes. It misses those of a smaller attr.
 */
static void take_attr(struct model *model, const struct record *record)
{
	bool finds_ids = model_has(model, ROW_PIPE_ATTR_SIZE) &&
			 (!record->body.big_endian || model_has(model, ROW_PIPE_ATTR_SWAP));

	if (finds_ids || !record->event || record->event->attr.size >= model->release.attr_size)
		return;
	perf_state_of(model)->missed_ids = REASON_PIPE_ATTR_SIZE;
	/*
	 * A single event without PERF_SAMPLE_READ needs no ids, as long as their count does not
	 * underflow.
	 */
	if (record->body.left < model->release.attr_size || model->recording->events.count > 1 ||
	    sample_has(&record->event->layout, FIELD_READ))
		model_stop(model, OUTCOME_ERRATIC, REASON_PIPE_ATTR_SIZE, record->place);
}

/* perf_event__too_small() knows only the full size, though old writers cut the name short. */
static void take_event_type(struct model *model, const struct record *record)
{
	if (model_has(model, ROW_SIZE_CHECK) && record->size < EVENT_TYPE_FULL_SIZE)
		perf_meet_short_record(model, record);
}

/* Without libtraceevent there is no perf_event__process_tracing_data() to consume the payload. */
static void take_tracing_data(struct model *model, const struct record *record)
{
	if (!model_has(model, ROW_TRACEEVENT))
		model_stop(model, OUTCOME_ERRATIC, REASON_NO_TRACEEVENT, record->place);
}

/* perf_event__process_id_index() fails on an id that it does not know. */
static void take_id_index(struct model *model, const struct record *record)
{
	if (perf_state_of(model)->missed_ids)
		model_stop(model, OUTCOME_REFUSED, perf_state_of(model)->missed_ids, record->place);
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
 * perf_event__process_auxtrace_info() picks the decoder. An old intel_pt_process_auxtrace_info()
 * fails in pipe mode.
 */
static void take_auxtrace_info(struct model *model, const struct record *record)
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

static void take_time_conv(struct model *model, const struct record *record)
{
	perf_state_of(model)->has_time_mult =
		wire_get(record->body, RECORD_TIME_CONV, time_mult) != 0;
}

/*
 * perf_event__process_auxtrace() needs a decoder. Before calling it, an old
 * perf_session__process_user_event() seeks, which goes wrong on pipe data in a regular file.
 */
static void take_auxtrace(struct model *model, const struct record *record)
{
	const struct recording *recording = model->recording;

	if (!perf_state_of(model)->has_aux_decoder)
		model_stop(model, OUTCOME_REFUSED, REASON_AUX_UNDECODABLE, record->place);
	else if (recording->mode == MODE_PIPE && !recording->through_pipe &&
		 !model_has(model, ROW_PIPE_NO_SEEK))
		model_stop(model, OUTCOME_ERRATIC, REASON_SEEK_IN_PIPE, record->place);
}

/*
 * perf_event__too_small() rejects the unpadded maps of old writers. cpu_map__new_data() misreads
 * an encoding that it does not know, which does harm only once counters arrive.
 */
static void take_cpu_map(struct model *model, const struct record *record)
{
	if (model_has(model, ROW_SIZE_CHECK) && record->size < CPU_MAP_LEAST_SIZE)
		perf_meet_short_record(model, record);
	else if (!cpumap_is_known(record->body, &model->release))
		perf_state_of(model)->misread_cpus = true;
}

/* perf_event__process_stat_event() stores a counter by its CPU's place in the CPU map. */
static void take_stat(struct model *model, const struct record *record)
{
	if (perf_state_of(model)->misread_cpus)
		model_stop(model, OUTCOME_ERRATIC, REASON_CPU_MAP_MISREAD, record->place);
	else if (model_has(model, ROW_STAT_CPU_NUMBER) &&
		 inspect_stat_has_index(model->recording, record))
		model_stop(model, OUTCOME_REFUSED, REASON_STAT_CPU, record->place);
	else if (!model_has(model, ROW_STAT_CPU_NUMBER) &&
		 inspect_stat_has_number(model->recording, record))
		model_stop(model, OUTCOME_ERRATIC, REASON_STAT_INDEX, record->place);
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

static void finish(struct model *model)
{
	const struct counts *counts = model->counts;

	/*
	 * The counts are of the whole recording, so they say nothing about a reader that saw only
	 * a part.
	 */
	if (model->drops_compressed || model->drops_parts)
		return;
	/* arm_spe_process_event() gives each record's time to perf_time_to_tsc(), which divides. */
	if (perf_state_of(model)->spe_lacks_clock && has_timed_records(model)) {
		model_stop(model, OUTCOME_CRASHED, REASON_NO_TIME_CONV,
			   (struct place){ 0, model->recording->data.offset });
		return;
	}
	/* See perf_session__warn_about_errors(). */
	if (counts->records[RECORD_LOST] || counts->aux_gaps)
		model_warn(model, NOTICE_OTHER, REASON_RECORDER_LOST_DATA);
	perf_finish_compressed(model);
}

static const struct record_rule rules[RECORD_TYPE_END] = {
	[RECORD_KSYMBOL] = { take_unswapped, .only_big_endian = true },
	[RECORD_BPF_EVENT] = { take_unswapped, .only_big_endian = true },
	[RECORD_ATTR] = { take_attr },
	[RECORD_EVENT_TYPE] = { take_event_type },
	[RECORD_TRACING_DATA] = { take_tracing_data },
	[RECORD_ID_INDEX] = { take_id_index },
	[RECORD_AUXTRACE_INFO] = { take_auxtrace_info },
	[RECORD_AUXTRACE] = { take_auxtrace },
	[RECORD_CPU_MAP] = { take_cpu_map },
	[RECORD_STAT] = { take_stat },
	[RECORD_TIME_CONV] = { take_time_conv },
	[RECORD_FEATURE] = { perf_take_piped_feature },
	[RECORD_COMPRESSED] = { perf_take_compressed },
	[RECORD_COMPRESSED2] = { perf_take_compressed },
};

const struct behaviour perf_behaviour = {
	.state_size = sizeof(struct perf_state),
	.open = perf_open,
	.admit = perf_admit,
	.rules = rules,
	.take_doubtful_sample = take_doubtful_sample,
	.finish = finish,
	.hides_guests = true,
	.garbles_samples = swaps_halves,
	.distort_identity = distort_identity,
};
