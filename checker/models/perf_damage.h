/* What a perf release does where a recording's framing is damaged or foreign. */
#ifndef CHECKER_MODELS_PERF_DAMAGE_H
#define CHECKER_MODELS_PERF_DAMAGE_H

#include "checker/models/model.h"

/* Replays perf_file_header__read() and read_attr(), for a recording that is no pipe. */
void perf_check_header(struct model *model);
/* Replays perf_header__read_pipe(). */
void perf_check_pipe_header(struct model *model);
/* For a recording whose header does not lead to its records. */
void perf_meet_unusable_header(struct model *model);
/* For a `record` that is not whole. */
void perf_meet_damage(struct model *model, const struct record *record);

#endif
