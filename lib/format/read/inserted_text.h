/*
 * Finds the text that `perf record -o - PROGRAM > f 2>&1` puts among the records. The text
 * overwrites nothing, so removing it restores the records.
 */
#ifndef FORMAT_READ_INSERTED_TEXT_H
#define FORMAT_READ_INSERTED_TEXT_H

#include "format/layouts/events.h"

/* The length of the text that `bytes` begins with, or zero unless a record or nothing follows. */
size_t inserted_text_before_record(const struct events *events, struct cursor bytes);
/* The same for text of eight bytes or more, whatever follows it. */
size_t inserted_text_length(struct cursor bytes);
/*
 * `bytes` begins with a record of `size` bytes that is not followed by a valid record. If that is
 * because lines of text were inserted into it, returns their length and sets their offset.
 * Otherwise returns zero.
 */
size_t inserted_text_inside_record(const struct events *events, struct cursor bytes, size_t size,
				   size_t *offset);

#endif
