/*
 * What a perf release does with a record of each type, defects included, as `perf script` shows
 * it. The table at the end lists the types that have a rule; perf simply delivers the others.
 */
#include "checker/models/behaviours.h"
#include "checker/models/perf_admit.h"
#include "checker/models/perf_aux.h"
#include "checker/models/perf_compressed.h"
#include "checker/models/perf_features.h"
#include "checker/models/perf_header.h"
#include "checker/models/perf_samples.h"
#include "checker/models/perf_stat.h"
#include "checker/models/perf_state.h"

/* The least sizes that perf_event__too_small() accepts for these types. */
enum {
	EVENT_TYPE_FULL_SIZE = RECORD_HEADER_SIZE + WIRE_SIZE(perf_trace_event_type),
};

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

static void finish(struct model *model)
{
	const struct counts *counts = model->counts;

	/*
	 * The counts are of the whole recording, so they say nothing about a reader that saw only
	 * a part.
	 */
	if (model->drops_compressed || model->drops_parts)
		return;
	perf_finish_aux(model);
	if (!model->running)
		return;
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
	[RECORD_AUXTRACE_INFO] = { perf_take_auxtrace_info },
	[RECORD_AUXTRACE] = { perf_take_auxtrace },
	[RECORD_CPU_MAP] = { perf_take_cpu_map },
	[RECORD_STAT] = { perf_take_stat },
	[RECORD_TIME_CONV] = { perf_take_time_conv },
	[RECORD_FEATURE] = { perf_take_piped_feature },
	[RECORD_COMPRESSED] = { perf_take_compressed },
	[RECORD_COMPRESSED2] = { perf_take_compressed },
};

const struct behaviour perf_behaviour = {
	.state_size = sizeof(struct perf_state),
	.open = perf_open,
	.admit = perf_admit,
	.rules = rules,
	.take_doubtful_sample = perf_take_doubtful_sample,
	.finish = finish,
	.hides_guests = true,
	.garbles_samples = perf_swaps_halves,
	.distort_identity = perf_distort_identity,
};
