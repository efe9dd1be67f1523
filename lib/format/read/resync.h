/*
 * Finds where valid records resume after bytes that are not records, such as text that has
 * overwritten them.
 */
#ifndef FORMAT_READ_RESYNC_H
#define FORMAT_READ_RESYNC_H

#include "format/layouts/events.h"
#include "format/layouts/record.h"

/* Whether the body exactly fits the layout for this header, with nothing missing or left over. */
bool resync_record_is_sound(const struct events *events, struct record_header header,
			    struct cursor body);
/*
 * Whether `bytes` begins with a run of valid records. Unless the file's records end where `bytes`
 * does, it should extend at least RECORD_MAX_SIZE further. `events` may be empty.
 */
bool resync_is_at_records(const struct events *events, struct cursor bytes);
/* The first such place among the first `span` bytes, or SIZE_MAX. */
size_t resync_find(const struct events *events, struct cursor bytes, size_t span);

#endif
