/* What a perf release does with a record that is damaged, unaligned or of an unknown type. */
#ifndef CHECKER_MODELS_PERF_ADMIT_H
#define CHECKER_MODELS_PERF_ADMIT_H

#include "checker/models/model.h"

/* The `admit` step of perf's behaviour. */
bool perf_admit(struct model *model, const struct record *record);
/* For a record that the release finds too small for its content. */
void perf_meet_short_record(struct model *model, const struct record *record);

#endif
