/* The events of a recording, and which of them a record belongs to. */
#ifndef FORMAT_LAYOUTS_EVENTS_H
#define FORMAT_LAYOUTS_EVENTS_H

#include "format/layouts/sample.h"
#include "support/map.h"

struct event {
	struct attr attr;
	/* The attr and the ids as stored. */
	struct buffer attr_bytes, ids;
	char *name;
	/* As `reference` reads it. */
	struct sample_layout layout;
	int cpu_offset;
	/* Some bit that nobody knows may move fields, so a misfit is no flaw of the file. */
	bool layout_uncertain;
	/* For the walker: some reader needs a closer look at these samples. */
	bool contested;
	uint64_t samples;
};

struct events {
	struct event *list;
	size_t count;
	struct map index_by_id;
	size_t id_count;
	/* Of the first event; with several events, all must agree. */
	int id_offset;
	size_t trailer_id_offset;
};

void events_free(struct events *events);
/* Copies both arguments. False when out of memory. */
bool events_add(struct events *events, struct cursor attr, struct cursor ids);
bool events_agree(const struct events *events);
struct event *events_by_id(const struct events *events, uint64_t id);
/* For a kernel record other than a sample. NULL if it names no event. */
struct event *events_for_trailer(const struct events *events, struct cursor body);

static inline struct event *events_for_sample(const struct events *events, struct cursor body)
{
	if (__builtin_expect(events->count == 1, 1))
		return events->list;
	if (!events->count || events->id_offset < 0 || body.left < (size_t)events->id_offset + 8)
		return NULL;
	return events_by_id(events, cursor_u64_at(body, events->id_offset));
}

#endif
