/* What a perf release makes of a recording's header and features. */
#ifndef CHECKER_MODELS_PERF_HEADER_H
#define CHECKER_MODELS_PERF_HEADER_H

#include "checker/models/model.h"

void perf_open(struct model *model);
/* A FEATURE record, which has been inspected. */
void perf_take_piped_feature(struct model *model, const struct record *record);

#endif
