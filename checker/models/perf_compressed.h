/* What a perf release does with PERF_RECORD_COMPRESSED and PERF_RECORD_COMPRESSED2. */
#ifndef CHECKER_MODELS_PERF_COMPRESSED_H
#define CHECKER_MODELS_PERF_COMPRESSED_H

#include "checker/models/model.h"

void perf_take_compressed(struct model *model, const struct record *record);
/* Weighs what is known only once every compressed record has been unpacked. */
void perf_finish_compressed(struct model *model);

#endif
