/* What a perf release does with the maps and counters of perf stat record. */
#ifndef CHECKER_MODELS_PERF_STAT_H
#define CHECKER_MODELS_PERF_STAT_H

#include "checker/models/model.h"

void perf_take_thread_map(struct model *model, const struct record *record);
void perf_take_cpu_map(struct model *model, const struct record *record);
void perf_take_event_update(struct model *model, const struct record *record);
void perf_take_stat_config(struct model *model, const struct record *record);
void perf_take_stat(struct model *model, const struct record *record);
void perf_take_stat_round(struct model *model, const struct record *record);

#endif
