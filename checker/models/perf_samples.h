/* What a perf release makes of a PERF_RECORD_SAMPLE. */
#ifndef CHECKER_MODELS_PERF_SAMPLES_H
#define CHECKER_MODELS_PERF_SAMPLES_H

#include "checker/models/model.h"

/* These are the members of `struct behaviour` that concern samples. */
bool perf_swaps_halves(const struct model *model);
void perf_distort_identity(const struct model *model, const struct record *record,
			   const struct sample *sample, struct sample_identity *identity);
void perf_take_doubtful_sample(struct model *model, const struct record *record);

#endif
