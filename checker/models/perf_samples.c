/* Replays evsel__parse_sample(), and what happens to a sample on its way to the tool. */
#include "checker/models/perf_samples.h"

#include "checker/models/perf_state.h"
#include "checker/models/reading.h"

/*
 * perf_event__all64_swap() swaps a sample as 64-bit words, which exchanges the 32-bit halves of
 * each. evsel__parse_sample() undoes that if evsel->needs_swap is set, and only the attrs of a
 * file get that flag.
 */
bool perf_swaps_halves(const struct model *model)
{
	return model->recording->big_endian && model->recording->mode == MODE_PIPE &&
	       model_has(model, ROW_PIPE_HALVES_SWAPPED);
}

/* perf_session__deliver_event() replaces a CPU beyond HEADER_NRCPUS by CPU 0. */
static bool clamps_cpu(const struct model *model, const struct record *record)
{
	return record->flaw == CAUSE_CPU_OUT_OF_RANGE && model_has(model, ROW_CPU_CLAMP);
}

void perf_distort_identity(const struct model *model, const struct record *record,
			   const struct sample *sample, struct sample_identity *identity)
{
	if (perf_swaps_halves(model)) {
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
void perf_take_doubtful_sample(struct model *model, const struct record *record)
{
	enum sample_reading reading = READS_RIGHT;

	/* With the halves exchanged, the first bytes of PERF_SAMPLE_RAW are taken for its size. */
	if (perf_swaps_halves(model) && sample_has(&record->event->layout, FIELD_RAW)) {
		model_stop(model, OUTCOME_ERRATIC, REASON_HALVES_SWAPPED, record->place);
		return;
	}
	if (model_may_misread(model, record->event))
		reading = model_read_sample(model, record);
	if (reading == READS_PAST_END)
		model_stop(model, OUTCOME_REFUSED, REASON_UNKNOWN_SAMPLE_LAYOUT, record->place);
	else if (reading == READS_SHIFTED)
		model_lose(model, OUTCOME_WRONG, REASON_UNKNOWN_SAMPLE_LAYOUT, record->place);
	else if (perf_swaps_halves(model) &&
		 (halves_differ(record, FIELD_TID) || halves_differ(record, FIELD_CPU)))
		model_lose(model, OUTCOME_WRONG, REASON_HALVES_SWAPPED, record->place);
	else if (clamps_cpu(model, record))
		model_warn(model, NOTICE_OTHER, REASON_CPU_OUT_OF_RANGE);
}
