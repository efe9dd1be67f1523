/* What a perf release makes of a recording's header and events. */
#ifndef CHECKER_MODELS_PERF_HEADER_H
#define CHECKER_MODELS_PERF_HEADER_H

#include "checker/models/model.h"

/* Replays perf_session__open(): all that happens before the first record. */
void perf_open(struct model *model);

#endif
