/* The last step of a conversion, which is taken for each record. */
#ifndef GENERATOR_CONVERT_RECORD_H
#define GENERATOR_CONVERT_RECORD_H

#include "generator/convert/conversion.h"

/*
 * Returns the record as the target needs it, valid until the next call. The result is empty if the
 * record is dropped, and overrun if it could not be built.
 */
struct cursor convert_record(struct conversion *job, const struct record *record);

#endif
