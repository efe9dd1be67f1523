/* The third step of a conversion: the attrs and features of the result. */
#ifndef GENERATOR_CONVERT_HEADER_H
#define GENERATOR_CONVERT_HEADER_H

#include "generator/convert/conversion.h"

/* Completes `job->description`, and decides which events' samples must be rewritten. */
bool convert_header(struct conversion *job, struct error *error);

#endif
