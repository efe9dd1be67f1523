/* What a perf release makes of a recording's header and features. */
#ifndef CHECKER_MODELS_PERF_HEADER_H
#define CHECKER_MODELS_PERF_HEADER_H

#include "checker/models/model.h"

/* Replays perf_session__open(): all that happens before the first record. */
void perf_open(struct model *model);
/* Replays perf_event__process_feature() on a PERF_RECORD_HEADER_FEATURE without a flaw. */
void perf_take_piped_feature(struct model *model, const struct record *record);

#endif
