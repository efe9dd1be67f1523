/*
 * The kinds of reader that are modelled. A release's history rows then select among the rules of
 * its kind.
 */
#ifndef CHECKER_MODELS_BEHAVIOURS_H
#define CHECKER_MODELS_BEHAVIOURS_H

#include "checker/models/model.h"

/* A reader that keeps every compatibility rule; see reference.c. */
extern const struct behaviour reference_behaviour;
/* `perf script`, defects included; see perf_records.c. */
extern const struct behaviour perf_behaviour;

static inline const struct behaviour *behaviour_of(const struct release *release)
{
	return release->is_reference ? &reference_behaviour : &perf_behaviour;
}

#endif
