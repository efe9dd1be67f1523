/*
 * What perf's parser of one feature does. perf_features.c replays the code that calls the parsers.
 */
#ifndef CHECKER_MODELS_PERF_FEATURE_PARSERS_H
#define CHECKER_MODELS_PERF_FEATURE_PARSERS_H

#include "checker/models/perf.h"

/* Whether perf_attr_check() rejects an attr of HEADER_EVENT_DESC. */
bool perf_fails_attr_check(const struct model *model);
enum feature_flaw perf_flaw_of(const struct model *model, const struct feature *feature);
/* Whether the feature's parser returns success whatever the content. */
bool perf_parser_never_fails(const struct model *model, uint64_t id);
/* Why the parser fails on a feature whose own content is valid, or REASON_NONE. */
enum reason perf_context_failure(const struct model *model, uint64_t id);
/* Why the feature's process_*() function in feat_ops[] fails, or REASON_NONE. */
enum reason perf_feature_failure(const struct model *model, const struct feature *feature);
/* Updates the model's state as perf's parser does when it succeeds. */
void perf_learn_feature(struct model *model, const struct feature *feature);

#endif
