/*
 * The events of a recording, which perf calls an evlist of evsels, and which of them a record
 * belongs to.
 */
#ifndef FORMAT_LAYOUTS_EVENTS_H
#define FORMAT_LAYOUTS_EVENTS_H

#include "format/layouts/sample.h"
#include "support/map.h"

struct event {
	struct attr attr;
	/* The attr and the ids as stored. */
	struct buffer attr_bytes, ids;
	char *name;
	/* The true layout of its samples, as far as any release knows it. */
	struct sample_layout layout;
	/* The offset of PERF_SAMPLE_CPU in a sample's body, or negative. */
	int cpu_offset;
	/*
	 * The attr has unknown read_format or branch_sample_type bits, which may move fields. A
	 * sample whose size does not match is then not corrupt.
	 */
	bool layout_uncertain;
	/* The number of its samples, for whoever streams the records to keep. */
	uint64_t samples;
};

struct events {
	struct event *list;
	size_t count;
	struct map index_by_id;
	size_t id_count;
	/*
	 * Where a sample has its id, and how far before their end other kernel records have it.
	 * These are perf's id_pos and is_pos, in bytes. They come from the first event.
	 */
	int id_offset;
	size_t trailer_id_offset;
};

void events_free(struct events *events);
/* Copies both arguments. False when out of memory. */
bool events_add(struct events *events, struct cursor attr, struct cursor ids);
/* Whether all events put the id in the same place, as evlist__valid_sample_type() demands. */
bool events_agree(const struct events *events);
/* The largest attr.size, or PERF_ATTR_SIZE_VER0 if there is no event. */
uint32_t events_largest_attr_size(const struct events *events);
/* Whether all attrs have that size, as perf expects of a file. */
bool events_have_one_attr_size(const struct events *events);
/* What the layout of a record depends on. `event` may be NULL. */
struct layout_context event_context(const struct event *event, uint16_t misc);
/* Returns NULL if no event has this id. */
struct event *events_by_id(const struct events *events, uint64_t id);
/*
 * Finds the event of a kernel record other than a sample, by the id in its sample_id_all trailer.
 * Returns NULL if there is none.
 */
struct event *events_for_trailer(const struct events *events, struct cursor body);

static inline size_t events_index_of(const struct events *events, const struct event *event)
{
	return event - events->list;
}

/* Finds a sample's event as evlist__event2evsel() does. Returns NULL if there is none. */
static inline struct event *events_for_sample(const struct events *events, struct cursor body)
{
	if (__builtin_expect(events->count == 1, 1))
		return events->list;
	if (!events->count || events->id_offset < 0 || body.left < (size_t)events->id_offset + 8)
		return NULL;
	return events_by_id(events, cursor_u64_at(body, events->id_offset));
}

#endif
