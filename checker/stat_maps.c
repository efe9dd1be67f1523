/* Takes the maps from CPU_MAP, THREAD_MAP and EVENT_UPDATE records. */
#include "checker/stat_maps.h"

#include <stdlib.h>

static bool keep_own_cpus(struct stat_maps *maps, const struct events *events, struct cursor body)
{
	const struct event *event = events_by_id(events, wire_get(body, RECORD_EVENT_UPDATE, id));
	size_t index = events_index_of(events, event);

	while (maps->own_count <= index) {
		if (!array_grow(&maps->own_cpus, maps->own_count, sizeof(*maps->own_cpus)))
			return false;
		maps->own_cpus[maps->own_count++] =
			(struct buffer){ .big_endian = body.big_endian };
	}
	maps->own_cpus[index].size = 0;
	/* The members of the record's union all begin where `unit` does. */
	buffer_append(&maps->own_cpus[index], wire_from(body, RECORD_EVENT_UPDATE, unit));
	return !maps->own_cpus[index].failed;
}

bool stat_maps_add(struct stat_maps *maps, const struct events *events, const struct record *record)
{
	if (stat_maps_are_settled(maps))
		return true;
	if (record->type == RECORD_CPU_MAP)
		maps->has_cpus = true;
	if (record->type == RECORD_THREAD_MAP && !maps->has_threads) {
		maps->has_threads = true;
		maps->thread_count = wire_get(record->body, RECORD_THREAD_MAP, nr);
	}
	if (record->type == RECORD_EVENT_UPDATE &&
	    wire_get(record->body, RECORD_EVENT_UPDATE, type) == EVENT_UPDATE_CPUS)
		return keep_own_cpus(maps, events, record->body);
	return true;
}

struct cursor stat_maps_own_cpus(const struct stat_maps *maps, size_t event_index)
{
	if (event_index >= maps->own_count)
		return cursor_over(NULL, 0, false);
	return buffer_view(&maps->own_cpus[event_index]);
}

void stat_maps_free(struct stat_maps *maps)
{
	for (size_t i = 0; i < maps->own_count; i++)
		buffer_free(&maps->own_cpus[i]);
	free(maps->own_cpus);
}
