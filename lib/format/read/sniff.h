/* Names what a file is when it is not a recording. */
#ifndef FORMAT_READ_SNIFF_H
#define FORMAT_READ_SNIFF_H

#include "format/read/findings.h"
#include "support/cursor.h"

/* Adds a finding for a file that does not begin with perf's magic. `start` is its beginning. */
void sniff_foreign_file(struct cursor start, struct findings *findings);
/* The length of the text that `bytes` begins with. */
size_t sniff_text_length(struct cursor bytes);
/* Whether what should be the header of a record is text. That of a known type never is. */
bool sniff_header_is_text(struct cursor bytes);

#endif
