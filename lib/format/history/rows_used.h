/*
 * The history rows that a file uses, and from them the oldest release that knows everything in the
 * file.
 */
#ifndef FORMAT_HISTORY_ROWS_USED_H
#define FORMAT_HISTORY_ROWS_USED_H

#include "format/layouts/events.h"

struct rows_used {
	bool rows[ROW_COUNT];
	/* It holds something that no release knows. */
	bool future;
};

void rows_used_add_record(struct rows_used *used, uint32_t type);
void rows_used_add_feature(struct rows_used *used, uint64_t id);
/* Marks the rows that only the values in a record show. */
void rows_used_add_content(struct rows_used *used, uint32_t type, struct cursor body);
void rows_used_add_attr(struct rows_used *used, const struct attr *attr);
/* The same for an event: the rows that its attr and the meaning of its samples need. */
void rows_used_add_event(struct rows_used *used, const struct event *event);
const char *rows_used_oldest_release(const struct rows_used *used);

#endif
