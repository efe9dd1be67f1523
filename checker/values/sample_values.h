/* The values of a sample, as one release understands them. */
#ifndef CHECKER_VALUES_SAMPLE_VALUES_H
#define CHECKER_VALUES_SAMPLE_VALUES_H

#include "checker/values/state.h"

/* For a readable sample. Returns false when out of memory. */
bool sample_values_add(struct value_state *state, const struct record *record);

#endif
