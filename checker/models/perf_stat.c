/* Replays the handlers that builtin-script.c and builtin-stat.c have for counters. */
#include "checker/models/perf_stat.h"

#include "checker/models/perf_admit.h"
#include "checker/models/perf_state.h"
#include "format/read/inspect.h"

enum { CPU_MAP_LEAST_SIZE = 16 };

/*
 * perf_event__too_small() rejects the unpadded maps of old writers. cpu_map__new_data() misreads
 * an encoding that it does not know, which does harm only once counters arrive.
 */
void perf_take_cpu_map(struct model *model, const struct record *record)
{
	if (model_has(model, ROW_SIZE_CHECK) && record->size < CPU_MAP_LEAST_SIZE)
		perf_meet_short_record(model, record);
	else if (!cpumap_is_known(record->body, &model->release))
		perf_state_of(model)->misread_cpus = true;
}

/* perf_event__process_stat_event() stores a counter by its CPU's place in the CPU map. */
void perf_take_stat(struct model *model, const struct record *record)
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
