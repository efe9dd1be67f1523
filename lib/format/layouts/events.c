/* Keeps the list of events, and an index from each id to its event. */
#include "format/layouts/events.h"

#include <stdlib.h>

#include "format/layouts/off_cpu.h"

void events_free(struct events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		buffer_free(&events->list[i].attr_bytes);
		buffer_free(&events->list[i].ids);
		free(events->list[i].name);
	}
	free(events->list);
	map_free(&events->index_by_id);
	*events = (struct events){ 0 };
}

static enum sample_field id_field(const struct sample_layout *layout)
{
	return sample_has(layout, FIELD_IDENTIFIER) ? FIELD_IDENTIFIER : FIELD_ID;
}

bool events_add(struct events *events, struct cursor attr, struct cursor ids)
{
	if (!array_grow(&events->list, events->count, sizeof(*events->list)))
		return false;
	struct event *event = &events->list[events->count++];

	*event = (struct event){
		.attr = attr_read(attr),
		.attr_bytes.big_endian = attr.big_endian,
		.ids.big_endian = attr.big_endian,
	};
	event->layout = sample_layout_of(&event->attr, release_reference());
	event->cpu_offset = sample_field_offset(&event->layout, FIELD_CPU);

	struct attr_bits unknown = attr_unknown_bits(&event->attr, release_reference());

	event->layout_uncertain = unknown.branch_type ||
				  (unknown.read_format && sample_has(&event->layout, FIELD_READ));
	if (events->count == 1) {
		events->id_offset = sample_field_offset(&event->layout, id_field(&event->layout));
		events->trailer_id_offset =
			sample_trailer_offset(&event->layout, id_field(&event->layout));
	}
	buffer_append(&event->attr_bytes, attr);
	buffer_put(&event->ids, ids.at, ids.left & ~(size_t)7);
	events->id_count += ids.left / 8;
	while (ids.left >= 8) {
		uint64_t *index = map_insert(&events->index_by_id, cursor_u64(&ids));

		if (!index)
			return false;
		*index = events->count - 1;
	}
	return !event->attr_bytes.failed && !event->ids.failed;
}

void events_note_name(struct events *events, struct event *event, const char *name)
{
	bool is_off_cpu = off_cpu_is_event(&event->attr, name);

	if (is_off_cpu != event->is_off_cpu)
		events->revision++;
	event->is_off_cpu = is_off_cpu;
}

bool events_note_group(struct events *events, uint64_t leader, uint64_t member_count)
{
	bool has_counters = false;

	if (leader >= events->count || !member_count || member_count > events->count - leader)
		return false;
	struct event *members = &events->list[leader];

	for (size_t i = 0; i < member_count; i++)
		if (members[i].attr.bits.branch_type & BRANCH_COUNTERS)
			has_counters = true;
	for (size_t i = 0; has_counters && i < member_count; i++) {
		members[i].has_group_counters = true;
		members[i].layout = event_layout_for(&members[i], release_reference());
		events->revision++;
	}
	return true;
}

struct sample_layout event_layout_for(const struct event *event, const struct release *release)
{
	struct attr attr = event->attr;

	if (event->has_group_counters && release_has(release, ROW_GROUP_BRANCH_COUNTERS))
		attr.bits.branch_type |= BRANCH_COUNTERS;
	return sample_layout_of(&attr, release);
}

bool events_agree(const struct events *events)
{
	for (size_t i = 1; i < events->count; i++) {
		const struct sample_layout *layout = &events->list[i].layout;

		if (events->id_offset < 0 ||
		    sample_field_offset(layout, id_field(layout)) != events->id_offset ||
		    sample_trailer_offset(layout, id_field(layout)) != events->trailer_id_offset)
			return false;
	}
	return true;
}

const struct event *events_undescribed_tracepoint(const struct events *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (events->list[i].attr.type == EVENT_TRACEPOINT && !events->list[i].has_format)
			return &events->list[i];
	return NULL;
}

uint32_t events_largest_attr_size(const struct events *events)
{
	uint32_t largest = ATTR_MIN_SIZE;

	for (size_t i = 0; i < events->count; i++)
		if (events->list[i].attr.size > largest)
			largest = events->list[i].attr.size;
	return largest;
}

bool events_have_one_attr_size(const struct events *events)
{
	for (size_t i = 1; i < events->count; i++)
		if (events->list[i].attr.size != events->list[0].attr.size)
			return false;
	return true;
}

struct layout_context event_context(const struct event *event, uint16_t misc)
{
	struct layout_context context = { 0 };

	if (event)
		context = sample_layout_context(&event->layout);
	context.values[CONTEXT_VALUE_MISC] = misc;
	return context;
}

struct event *events_by_id(const struct events *events, uint64_t id)
{
	/* Records that perf makes up carry id 0 and belong to the first event. */
	if (events->count && (events->count == 1 || !id))
		return events->list;
	const uint64_t *index = map_find(&events->index_by_id, id);

	return index ? &events->list[*index] : NULL;
}

struct event *events_for_trailer(const struct events *events, struct cursor body)
{
	if (!events->count)
		return NULL;
	if (events->count == 1 || !events->trailer_id_offset)
		return events->list;
	if (body.left < events->trailer_id_offset)
		return NULL;
	return events_by_id(events, cursor_u64_at(body, body.left - events->trailer_id_offset));
}
