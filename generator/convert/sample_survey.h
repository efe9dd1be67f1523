/* A further pass over the source, which is made only if samples are to be rewritten. */
#ifndef GENERATOR_CONVERT_SAMPLE_SURVEY_H
#define GENERATOR_CONVERT_SAMPLE_SURVEY_H

#include "generator/convert/conversion.h"

bool convert_needs_sample_survey(const struct conversion *job);
/*
 * Sets the deferred user frames aside, and weighs what the rewriting would take out. A field that
 * is zero in every sample is no loss.
 */
bool convert_sample_survey(struct conversion *job, struct error *error);

#endif
