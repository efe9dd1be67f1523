/* The first step of a conversion: a pass over the source that writes nothing. */
#ifndef GENERATOR_CONVERT_SURVEY_H
#define GENERATOR_CONVERT_SURVEY_H

#include "generator/convert/conversion.h"

/* Counts the records and keeps the features. Refuses a source that is too damaged. */
bool convert_survey(struct conversion *job, struct error *error);

#endif
