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
	/* Where its attr lies in the main file, if it was read from a recording. */
	uint64_t offset;
	/* The true layout of its samples, as far as any release knows it. */
	struct sample_layout layout;
	/* The offset of PERF_SAMPLE_CPU in a sample's body, or negative. */
	int cpu_offset;
	/*
	 * The attr has unknown read_format or branch_sample_type bits, which may move fields. A
	 * sample whose size does not match is then not corrupt.
	 */
	bool layout_uncertain;
	/* Some event of its group, perhaps itself, has PERF_SAMPLE_BRANCH_COUNTERS. */
	bool has_group_counters;
	/* If it is a tracepoint: the tracing data has its format. */
	bool has_format;
	/* Its samples have their true values in their raw data; see off_cpu.h. */
	bool is_off_cpu;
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
	/*
	 * Incremented whenever new information, such as an event's name, changes how an event's
	 * samples must be read.
	 */
	uint64_t revision;
};

void events_free(struct events *events);
/* Copies both arguments. False when out of memory. */
bool events_add(struct events *events, struct cursor attr, struct cursor ids);
/* Notes what a name implies about an event. It does not change `event->name`. */
void events_note_name(struct events *events, struct event *event, const char *name);
/* Notes a group from HEADER_GROUP_DESC. Returns false if its events do not exist. */
bool events_note_group(struct events *events, uint64_t leader, uint64_t member_count);
/* The layout by which `release` reads the event's samples. */
struct sample_layout event_layout_for(const struct event *event, const struct release *release);
/* Whether all events put the id in the same place, as evlist__valid_sample_type() demands. */
bool events_agree(const struct events *events);
/* The first tracepoint whose format the tracing data lacks, or NULL. */
const struct event *events_undescribed_tracepoint(const struct events *events);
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

/* evsel__parse_sample() takes a counter's id to follow its value, whatever read_format says. */
static inline bool event_reads_without_id(const struct event *event)
{
	return sample_has(&event->layout, FIELD_READ) && !event->layout.read_id;
}

/* Whether the values of PERF_SAMPLE_READ are each thread's own, as an inherited event's are. */
static inline bool event_counts_by_thread(const struct event *event)
{
	return sample_has(&event->layout, FIELD_READ) && sample_has(&event->layout, FIELD_TID) &&
	       attr_has_flag(&event->attr, ATTR_FLAG(inherit));
}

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
