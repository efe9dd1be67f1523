/* The third step of a conversion: the attrs of the result. */
#ifndef GENERATOR_CONVERT_EVENTS_H
#define GENERATOR_CONVERT_EVENTS_H

#include "generator/convert/conversion.h"

/* Adds the events to `job->description`, and plans what becomes of the samples of each. */
bool convert_events(struct conversion *job, struct error *error);

#endif
