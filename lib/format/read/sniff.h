/* Names what a file is when it is not a recording. */
#ifndef FORMAT_READ_SNIFF_H
#define FORMAT_READ_SNIFF_H

#include "format/read/findings.h"
#include "support/cursor.h"

/* The magic before perf 3.4. Its bytes are the same in either byte order. */
#define OLD_MAGIC "PERFFILE"
/* What tracing data begins with. */
#define TRACING_MAGIC "\027\010\104tracing"

/* Adds a finding for a file that does not begin with perf's magic. `start` is its beginning. */
void sniff_foreign_file(struct cursor start, struct findings *findings);
/* Whether such a file could be a recording whose header is gone: it begins with text or zeros. */
bool sniff_may_lack_header(struct cursor start);
/* The offset of the first of perf's magic numbers, or SIZE_MAX. */
size_t sniff_find_magic(struct cursor bytes);
/* The length of the text, or of the zeros, that `bytes` begins with. */
size_t sniff_text_length(struct cursor bytes);
size_t sniff_zeros_length(struct cursor bytes);
/*
 * Whether the bytes where a record header should be are text. The header of a known record type
 * never looks like text.
 */
bool sniff_header_is_text(struct cursor bytes);
/* A stricter test, which stray bytes seldom pass: it begins with UTF-8, as programs print it. */
bool sniff_is_output(struct cursor bytes);

#endif
