/* What a perf release makes of the header features, in a file and in a pipe. */
#ifndef CHECKER_MODELS_PERF_FEATURES_H
#define CHECKER_MODELS_PERF_FEATURES_H

#include "checker/models/model.h"

/* Replays perf_header__process_sections(). */
void perf_read_feature_sections(struct model *model);
/* Replays perf_event__process_feature() on a PERF_RECORD_HEADER_FEATURE without a flaw. */
void perf_take_piped_feature(struct model *model, const struct record *record);
void perf_take_tracing_data(struct model *model, const struct record *record);
/*
 * An old build_id__init() copies as many bytes as the file states. `row` is the one from which a
 * release reads the size in this place.
 */
void perf_meet_long_build_id(struct model *model, enum row_id row, struct place place);

#endif
