/* Keeps the list of events, and an index from each id to its event. */
#include "format/layouts/events.h"

#include <stdlib.h>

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
