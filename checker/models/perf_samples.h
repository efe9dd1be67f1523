/* What a perf release makes of a PERF_RECORD_SAMPLE. */
#ifndef CHECKER_MODELS_PERF_SAMPLES_H
#define CHECKER_MODELS_PERF_SAMPLES_H

#include "checker/models/model.h"

/* These are the members of `struct behaviour` that concern samples. */
bool perf_swaps_halves(const struct model *model);
void perf_distort_identity(const struct model *model, const struct record *record,
			   const struct sample *sample, struct sample_identity *identity);
void perf_take_doubtful_sample(struct model *model, const struct record *record);

/* The lowest CPU that the release replaces by CPU 0. */
uint32_t perf_cpu_limit(const struct model *model);
/* For a sample whose fields do not fit in its record. */
void perf_meet_bad_sample(struct model *model, const struct record *record);
/* Weighs what only all the samples together show. */
void perf_finish_samples(struct model *model);
/* Weighs the CPUs in the sample_id of all records that are not samples. */
void perf_check_trailer_cpus(struct model *model);

#endif
