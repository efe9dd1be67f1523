/* The events of a synthetic recording. */
#ifndef GENERATOR_SYNTHETIC_EVENTS_H
#define GENERATOR_SYNTHETIC_EVENTS_H

#include "generator/synthetic/state.h"

/* Fails if the options ask for an attr that perf could not have written. */
bool synthetic_describe_events(struct synthetic *synthetic, struct error *error);

#endif
