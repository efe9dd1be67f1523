/*
 * Decides whether the counters give CPU numbers or indexes into the CPU map, by which of the two
 * fits every counter of the recording.
 */
#include "format/read/stat_meaning.h"

#include <stdlib.h>

void stat_meaning_free(struct stat_meaning *meaning)
{
	for (size_t i = 0; i < meaning->event_count; i++) {
		buffer_free(&meaning->events[i].own_cpus);
		buffer_free(&meaning->events[i].stored_cpus);
	}
	free(meaning->events);
	map_free(&meaning->numbers);
}

uint64_t stat_key_of(const struct events *events, struct cursor body)
{
	const struct event *event = events_by_id(events, wire_get(body, RECORD_STAT, id));

	if (!event)
		return UINT64_MAX;
	return stat_key(events_index_of(events, event), wire_get(body, RECORD_STAT, cpu));
}

/* Returns NULL when out of memory. */
static struct stat_event *event_at(struct stat_meaning *meaning, size_t index)
{
	while (meaning->event_count <= index) {
		if (!array_grow(&meaning->events, meaning->event_count, sizeof(*meaning->events)))
			return NULL;
		meaning->events[meaning->event_count++] = (struct stat_event){ 0 };
	}
	return &meaning->events[index];
}

static bool add_counter(struct stat_meaning *meaning, const struct events *events,
			struct cursor body)
{
	uint64_t key = stat_key_of(events, body);

	if (key == UINT64_MAX || map_find(&meaning->numbers, key))
		return true;
	struct stat_event *event = event_at(meaning, key >> 32);

	if (!event || !map_insert(&meaning->numbers, key))
		return false;
	buffer_u32(&event->stored_cpus, wire_get(body, RECORD_STAT, cpu));
	return !event->stored_cpus.failed;
}

static bool add_own_cpus(struct stat_meaning *meaning, const struct events *events,
			 struct cursor body)
{
	const struct event *named = events_by_id(events, wire_get(body, RECORD_EVENT_UPDATE, id));
	struct stat_event *event = event_at(meaning, events_index_of(events, named));

	if (!event)
		return false;
	event->own_cpus.size = 0;
	event->own_cpus.big_endian = body.big_endian;
	/* The members of the record's union all begin where `unit` does. */
	buffer_append(&event->own_cpus, wire_from(body, RECORD_EVENT_UPDATE, unit));
	return !event->own_cpus.failed;
}

static void add_config(struct stat_meaning *meaning, struct cursor body)
{
	struct cursor entries = wire_from(body, RECORD_STAT_CONFIG, data);

	for (uint64_t count = wire_get(body, RECORD_STAT_CONFIG, nr); count; count--) {
		struct cursor entry = cursor_take(&entries, WIRE_SIZE(stat_config_entry));
		uint64_t term = wire_get(entry, stat_config_entry, tag);

		if (term == STAT_TERM_AGGR_LEVEL)
			meaning->has_aggr_level = true;
		if (term == STAT_TERM_AGGR_MODE) {
			meaning->has_config = true;
			meaning->aggr_mode = wire_get(entry, stat_config_entry, val);
		}
	}
}

bool stat_meaning_add(struct stat_meaning *meaning, const struct recording *recording,
		      const struct record *record)
{
	if (record->type == RECORD_STAT)
		return add_counter(meaning, &recording->events, record->body);
	if (record->type == RECORD_STAT_CONFIG)
		add_config(meaning, record->body);
	if (record->type == RECORD_EVENT_UPDATE &&
	    wire_get(record->body, RECORD_EVENT_UPDATE, type) == EVENT_UPDATE_CPUS)
		return add_own_cpus(meaning, &recording->events, record->body);
	return true;
}

/* __perf_evlist__propagate_maps() gives an event its own CPUs, unless a task is followed. */
void stat_meaning_cpus(const struct stat_meaning *meaning, const struct recording *recording,
		       size_t index, struct cpumap *cpus)
{
	if (meaning->events[index].own_cpus.size && !cpumap_has(&recording->cpus, CPU_ANY))
		cpumap_read(buffer_view(&meaning->events[index].own_cpus), cpus);
	else
		*cpus = recording->cpus;
}

static bool holds(const struct cpumap *cpus, uint32_t cpu)
{
	if (cpu == UINT32_MAX)
		return cpumap_has(cpus, CPU_ANY);
	return cpu < CPU_ANY && cpumap_has(cpus, cpu);
}

static void weigh_event(struct stat_meaning *meaning, const struct recording *recording,
			size_t index)
{
	const struct stat_event *event = &meaning->events[index];
	struct cpumap cpus, own = { 0 };

	stat_meaning_cpus(meaning, recording, index, &cpus);
	/* A counter that follows a task can still be bound to some of its own CPUs. */
	if (event->own_cpus.size)
		cpumap_read(buffer_view(&event->own_cpus), &own);
	uint32_t count = cpumap_count(&cpus);

	for (struct cursor stored = buffer_view(&event->stored_cpus); stored.left;) {
		uint32_t cpu = cursor_u32(&stored);

		if (!holds(&cpus, cpu) && !holds(&own, cpu))
			meaning->has_numbers = false;
		if (cpu >= count)
			meaning->has_indexes = false;
	}
}

static void number_event(struct stat_meaning *meaning, const struct recording *recording,
			 size_t index)
{
	struct cursor stored = buffer_view(&meaning->events[index].stored_cpus);
	struct cpumap cpus;

	stat_meaning_cpus(meaning, recording, index, &cpus);
	while (stored.left) {
		uint32_t cpu = cursor_u32(&stored);

		*map_find(&meaning->numbers, stat_key(index, cpu)) =
			meaning->has_indexes ? (uint32_t)cpumap_nth(&cpus, cpu) : cpu;
	}
}

/* Whether the attrs are as small as those of a release that stored indexes. */
static bool has_attrs_of_index_writer(const struct recording *recording)
{
	uint32_t attr_size = events_largest_attr_size(&recording->events);
	struct release release;
	struct error impossible;

	for (const char *const *series = history_series; *series; series++)
		if (release_parse(*series, &release, &impossible) &&
		    !release_has(&release, ROW_STAT_CPU_NUMBER) && attr_size <= release.attr_size)
			return true;
	return false;
}

void stat_meaning_settle(struct stat_meaning *meaning, const struct recording *recording,
			 const struct release *reader)
{
	meaning->has_numbers = meaning->has_indexes = true;
	for (size_t i = 0; i < meaning->event_count; i++)
		weigh_event(meaning, recording, i);
	/*
	 * Where a task is followed, 0 is either the index of CPU -1 or a counter bound to CPU 0.
	 * Only releases with larger attrs can bind one.
	 */
	if (meaning->has_indexes && cpumap_has(&recording->cpus, CPU_ANY) &&
	    has_attrs_of_index_writer(recording))
		meaning->has_numbers = false;
	/* Otherwise both fit only if they come to the same, as an old writer stores every index. */
	if (meaning->has_numbers)
		meaning->has_indexes = false;
	if (reader) {
		meaning->has_numbers = release_has(reader, ROW_STAT_CPU_NUMBER);
		meaning->has_indexes = !meaning->has_numbers;
	}
	for (size_t i = 0; i < meaning->event_count; i++)
		number_event(meaning, recording, i);
}

enum aggregation stat_meaning_aggregation(const struct stat_meaning *meaning,
					  const struct recording *recording)
{
	struct writer_evidence writer = { recording->facts.version,
					  events_largest_attr_size(&recording->events),
					  meaning->has_aggr_level };

	return aggregation_meant_by(&writer, meaning->aggr_mode);
}
