/* Finds where records begin among bytes that are none, such as text that was written over them. */
#ifndef FORMAT_READ_RESYNC_H
#define FORMAT_READ_RESYNC_H

#include "format/layouts/events.h"
#include "format/layouts/record.h"

/* Whether the body is just what such a header announces, with nothing missing or left over. */
bool resync_record_is_sound(const struct events *events, struct record_header header,
			    struct cursor body);
/*
 * Whether sound records follow one another from the start of `bytes`. Unless the records end with
 * `bytes`, it should reach at least RECORD_MAX_SIZE further. `events` may be empty.
 */
bool resync_is_at_records(const struct events *events, struct cursor bytes);
/* The first such place among the first `span` bytes, or SIZE_MAX. */
size_t resync_find(const struct events *events, struct cursor bytes, size_t span);

#endif
