/* Names what a file is when it is not a recording. */
#ifndef FORMAT_READ_SNIFF_H
#define FORMAT_READ_SNIFF_H

#include "format/read/findings.h"
#include "support/cursor.h"

/* `start` is the beginning of the file, without perf's magic. */
void sniff_foreign_file(struct cursor start, struct findings *findings);
/* The length of the text that `bytes` begins with. */
size_t sniff_text_length(struct cursor bytes);

#endif
