/* The second step of a conversion: choosing the mode and compression of the result. */
#ifndef GENERATOR_CONVERT_ENCODING_H
#define GENERATOR_CONVERT_ENCODING_H

#include "generator/convert/conversion.h"

/* Starts from the source's encoding, changes what the target cannot read, and applies `options`. */
bool convert_encoding(struct conversion *job, const struct encoding_options *options,
		      struct error *error);

#endif
