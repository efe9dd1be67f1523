/* What a perf release does with the records that set up and feed an AUX decoder. */
#ifndef CHECKER_MODELS_PERF_AUX_H
#define CHECKER_MODELS_PERF_AUX_H

#include "checker/models/model.h"

void perf_take_auxtrace_info(struct model *model, const struct record *record);
void perf_take_time_conv(struct model *model, const struct record *record);
void perf_take_auxtrace(struct model *model, const struct record *record);
void perf_take_auxtrace_error(struct model *model, const struct record *record);
void perf_finish_aux(struct model *model);

#endif
