/* The header of a recording, with the attrs and features that it points to. */
#ifndef FORMAT_READ_HEADER_H
#define FORMAT_READ_HEADER_H

#include "format/read/recording.h"

/*
 * Fills in a recording whose mode and byte order are known. If the header is too damaged to find
 * the records, that is a finding, and `has_records` is false afterwards.
 */
bool header_read(struct recording *recording, struct error *error);

#endif
