/* The fourth step of a conversion: the features of the result. */
#ifndef GENERATOR_CONVERT_FEATURES_H
#define GENERATOR_CONVERT_FEATURES_H

#include "generator/convert/conversion.h"

/* Completes `job->description`, which has its events by now. */
bool convert_features(struct conversion *job, struct error *error);

#endif
