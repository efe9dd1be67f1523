/* The last step of a conversion, which is taken for each record. */
#ifndef GENERATOR_CONVERT_RECORD_H
#define GENERATOR_CONVERT_RECORD_H

#include "generator/convert/conversion.h"

/*
 * Sets `*bytes` to the record as the target needs it, valid until the next call. It is empty if
 * the record is dropped.
 */
bool convert_record(struct conversion *job, const struct record *record, struct cursor *bytes,
		    struct error *error);

#endif
