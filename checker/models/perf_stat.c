/*
 * Replays the handlers that builtin-script.c and builtin-stat.c have for maps and counters.
 * perf report has none, and passes over these records.
 */
#include "checker/models/perf.h"

#include <unistd.h>

#include "format/history/aggregation.h"

/* The least that perf_event__too_small() accepts. */
enum { CPU_MAP_LEAST_SIZE = 16 };
/* In bytes. At least so many follow a CPU map, in the records after it. */
enum { HARMLESS_OVERRUN = 64 };

/* set_maps() hands the maps to the events, of which there must be one by then. */
static void check_events_for_maps(struct model *model, const struct record *record)
{
	if (!model->recording->events.count)
		model_give_up(model, "a CPU or thread map before any event", record->place);
}

void perf_take_thread_map(struct model *model, const struct record *record)
{
	const struct stat_maps *maps = &model->counts->stat_maps;

	if (model->command == COMMAND_REPORT)
		return;
	if (maps->has_threads)
		model_warn(model, NOTICE_OTHER, REASON_EXTRA_MAP);
	else if (maps->has_cpus)
		check_events_for_maps(model, record);
}

static bool is_sorted_list(struct cursor data)
{
	struct cursor cpus = wire_from(data, cpu_map_entries, cpu);
	int last = -2;

	for (uint16_t count = wire_get(data, cpu_map_entries, nr); count; count--) {
		uint16_t stored = cursor_u16(&cpus);
		int cpu = stored == CPU_ANY ? -1 : stored;

		if (cpu <= last)
			return false;
		last = cpu;
	}
	return true;
}

static bool has_cpu_beyond_16_bits(const struct cpumap *map)
{
	for (unsigned int cpu = INT16_MAX; cpu < CPU_ANY; cpu++)
		if (cpumap_has(map, cpu))
			return true;
	return false;
}

static bool has_usual_words(struct cursor mask)
{
	uint16_t size = wire_get(mask, cpu_map_mask, long_size);

	return size == sizeof(uint32_t) || size == sizeof(uint64_t);
}

enum map_reading { MAP_READ, MAP_REJECTED, MAP_NOT_MODELLED };

/*
 * Replays cpu_map__new_data(). It misreads an encoding that is newer than itself, which does harm
 * only once counters arrive.
 */
static enum map_reading read_cpu_map(struct model *model, struct cursor bytes)
{
	struct perf_state *perf = perf_state_of(model);
	uint16_t encoding = wire_get(bytes, cpu_map_data, type);
	struct cursor data = cpumap_data(bytes);
	struct cpumap map;

	if (encoding > CPU_MAP_RANGE_CPUS)
		return model_has(model, ROW_CPU_MAP_RANGE) ? MAP_REJECTED : MAP_NOT_MODELLED;
	cpumap_read(bytes, &map);
	if (!cpumap_count(&map) || (encoding == CPU_MAP_MASK && !has_usual_words(data)))
		return MAP_NOT_MODELLED;
	if (!cpumap_is_known(bytes, &model->release)) {
		/*
		 * It is taken for a mask, and a range's first CPU for the size of a word. A short
		 * one only yields wrong CPUs, but a long one may reach beyond perf's memory.
		 */
		uint64_t size =
			wire_get(data, cpu_map_mask, nr) * wire_get(data, cpu_map_mask, long_size);

		perf->misread_cpus = true;
		return size > data.left + HARMLESS_OVERRUN ? MAP_NOT_MODELLED : MAP_READ;
	}
	if (encoding == CPU_MAP_RANGE_CPUS && wire_get(data, cpu_map_range, any_cpu) > 1)
		return MAP_NOT_MODELLED;
	if (model_has(model, ROW_CPU_16_BITS) && has_cpu_beyond_16_bits(&map))
		return MAP_REJECTED;
	if (encoding == CPU_MAP_CPUS && !is_sorted_list(data))
		perf->unsorted_cpus = true;
	return MAP_READ;
}

void perf_take_cpu_map(struct model *model, const struct record *record)
{
	const struct stat_maps *maps = &model->counts->stat_maps;

	if (model_has(model, ROW_SIZE_CHECK) && record->size < CPU_MAP_LEAST_SIZE) {
		perf_meet_short_record(model, record);
		return;
	}
	if (model->command == COMMAND_REPORT)
		return;
	if (maps->has_cpus) {
		model_warn(model, NOTICE_OTHER, REASON_EXTRA_MAP);
		return;
	}
	enum map_reading reading = read_cpu_map(model, record->body);

	if (reading == MAP_REJECTED)
		model_stop(model, OUTCOME_REFUSED, REASON_BAD_CPU_MAP, record->place);
	else if (reading == MAP_NOT_MODELLED)
		model_give_up(model, "a CPU map that is empty or has an unusual encoding",
			      record->place);
	else if (maps->has_threads)
		check_events_for_maps(model, record);
}

/* perf_event__process_event_update() complains of a map that it rejects, and goes on. */
void perf_take_event_update(struct model *model, const struct record *record)
{
	uint64_t type = wire_get(record->body, RECORD_EVENT_UPDATE, type);

	/* An old perf_event__event_update_swap() swaps only the type and the id. */
	if (type == EVENT_UPDATE_SCALE && model->command == COMMAND_STAT_REPORT &&
	    record->body.big_endian && !model_has(model, ROW_SWAP_ALL))
		model_lose(model, OUTCOME_WRONG, REASON_SCALE_UNSWAPPED, record->place);
	if (type != EVENT_UPDATE_CPUS)
		return;
	enum map_reading reading =
		read_cpu_map(model, wire_from(record->body, RECORD_EVENT_UPDATE, unit));

	if (reading == MAP_REJECTED) {
		model_warn(model, NOTICE_OTHER, REASON_BAD_CPU_MAP);
		perf_state_of(model)->misread_cpus = true;
	} else if (reading == MAP_NOT_MODELLED) {
		model_give_up(model, "a CPU map that is empty or has an unusual encoding",
			      record->place);
	}
}

/* Whether perf_stat_init_aggr_mode_file() finds in the features what the aggregation needs. */
static bool has_topology_for(const struct model *model, enum aggregation aggregation)
{
	const struct recording *recording = model->recording;

	if (aggregation == AGGREGATION_NONE || aggregation == AGGREGATION_GLOBAL ||
	    aggregation == AGGREGATION_THREAD)
		return true;
	/* For a pipe, perf takes the topology of the machine that reads. */
	if (recording->mode == MODE_PIPE || !perf_state_of(model)->has_cpu_ids ||
	    cpumap_has(&recording->cpus, CPU_ANY))
		return false;
	if (aggregation == AGGREGATION_CACHE)
		return recording->facts.seen[FEATURE_CACHE];
	if (aggregation == AGGREGATION_NODE)
		return recording->facts.seen[FEATURE_NUMA_TOPOLOGY];
	return aggregation < AGGREGATION_THREAD;
}

static void check_aggregation(struct model *model, const struct record *record, uint64_t number,
			      bool has_level)
{
	const struct recording *recording = model->recording;
	struct writer_evidence writer = { recording->facts.version,
					  events_largest_attr_size(&recording->events), has_level };
	enum aggregation meant = aggregation_meant_by(&writer, number);

	if (meant == AGGREGATION_UNKNOWN)
		model_give_up(model,
			      "a perf stat aggregation mode whose meaning depends on the release "
			      "that wrote it, which is not known",
			      record->place);
	else if (meant != aggregation_read_by(&model->release, number))
		model_lose(model, OUTCOME_WRONG, REASON_STAT_AGGREGATION, record->place);
	else if (!has_topology_for(model, meant))
		model_give_up(model,
			      "a perf stat aggregation mode whose CPU topology is missing from the "
			      "recording",
			      record->place);
}

/* Replays perf_event__read_stat_config(). Only perf stat report goes on to aggregate. */
void perf_take_stat_config(struct model *model, const struct record *record)
{
	struct cursor entries = wire_from(record->body, RECORD_STAT_CONFIG, data);
	uint64_t last_term =
		model_has(model, ROW_STAT_CONFIG_LEVEL) ? STAT_TERM_AGGR_LEVEL : STAT_TERM_SCALE;
	uint64_t mode = AGGREGATION_GLOBAL;
	bool has_level = false;

	if (model->command == COMMAND_REPORT)
		return;
	perf_state_of(model)->has_stat_config = true;
	for (uint64_t count = wire_get(record->body, RECORD_STAT_CONFIG, nr); count; count--) {
		struct cursor entry = cursor_take(&entries, WIRE_SIZE(stat_config_entry));

		/* An old perf_event__stat_config_swap() takes its size from the unswapped count. */
		if (!model_has(model, ROW_CPU_MAP_SWAP))
			entry.big_endian = false;
		uint64_t term = wire_get(entry, stat_config_entry, tag);

		if (term > last_term)
			model_warn(model, NOTICE_OTHER, REASON_STAT_TERM);
		if (term == STAT_TERM_AGGR_MODE)
			mode = wire_get(entry, stat_config_entry, val);
		if (term == STAT_TERM_AGGR_LEVEL)
			has_level = true;
	}
	if (model->command != COMMAND_STAT_REPORT)
		return;
	if (stat_maps_are_settled(&model->counts->stat_maps))
		check_aggregation(model, record, mode, has_level);
	else
		model_stop(model, OUTCOME_ERRATIC, REASON_STAT_WITHOUT_MAPS, record->place);
}

/* Stops the model unless evlist__alloc_stats() has made room for counters by a sound map. */
static bool can_store_counters(struct model *model, const struct record *record)
{
	const struct perf_state *perf = perf_state_of(model);

	if (model->command == COMMAND_REPORT)
		return false;
	if (!stat_maps_are_settled(&model->counts->stat_maps))
		model_stop(model, OUTCOME_ERRATIC, REASON_STAT_WITHOUT_MAPS, record->place);
	else if (perf->misread_cpus)
		model_stop(model, OUTCOME_ERRATIC, REASON_CPU_MAP_MISREAD, record->place);
	else if (perf->unsorted_cpus)
		model_give_up(model, "counters whose CPU map is not sorted", record->place);
	else if (model->command == COMMAND_STAT_REPORT && !perf->has_stat_config)
		model_give_up(model, "counters that come before the STAT_CONFIG record",
			      record->place);
	return model->running;
}

/*
 * __perf_evlist__propagate_maps() gives an event its own CPUs, unless the recording follows a
 * task. Returns false if the event has the CPU map's.
 */
static bool read_own_cpus(const struct model *model, const struct event *event, struct cpumap *map)
{
	const struct recording *recording = model->recording;
	struct cursor own = stat_maps_own_cpus(&model->counts->stat_maps,
					       events_index_of(&recording->events, event));

	if (!own.left || cpumap_has(&recording->cpus, CPU_ANY))
		return false;
	cpumap_read(own, map);
	return true;
}

/* The event has at most the CPUs of this machine, which the checker too runs on. */
static void check_online_cpu(struct model *model, const struct record *record, uint32_t cpu,
			     const struct cpumap *map)
{
	bool is_in_map = cpu < CPU_ANY && cpumap_has(map, cpu);

	if (cpu >= sysconf(_SC_NPROCESSORS_ONLN))
		model_stop(model, OUTCOME_REFUSED,
			   is_in_map ? REASON_STAT_READER_CPUS : REASON_STAT_CPU, record->place);
	else if (!is_in_map && model->command == COMMAND_STAT_REPORT)
		model_lose(model, OUTCOME_WRONG, REASON_STAT_CPU, record->place);
}

static void check_cpu(struct model *model, const struct record *record, const struct event *event)
{
	uint32_t cpu = wire_get(record->body, RECORD_STAT, cpu);
	struct cpumap own;
	const struct cpumap *map =
		read_own_cpus(model, event, &own) ? &own : &model->recording->cpus;

	if (!model_has(model, ROW_STAT_CPU_NUMBER)) {
		if (cpu >= cpumap_count(map))
			model_stop(model, OUTCOME_ERRATIC, REASON_STAT_INDEX, record->place);
	} else if (cpu >= INT16_MAX && cpu != UINT32_MAX && model_has(model, ROW_CPU_16_BITS)) {
		model_give_up(model, "a counter whose CPU number does not fit in 16 bits",
			      record->place);
	} else if (model_has(model, ROW_STAT_ONLINE_CPUS) && !cpumap_has(map, CPU_ANY) &&
		   (map != &own || (cpu < CPU_ANY && cpumap_has(map, cpu)))) {
		check_online_cpu(model, record, cpu, map);
	} else if (cpu == UINT32_MAX ? !cpumap_has(map, CPU_ANY)
				     : cpu >= CPU_ANY || !cpumap_has(map, cpu)) {
		model_stop(model, OUTCOME_REFUSED, REASON_STAT_CPU, record->place);
	}
}

/* The event has no room for counters, so only a failed check of the CPU prevents a crash. */
static void meet_counter_without_maps(struct model *model, const struct record *record)
{
	bool has_cpu =
		model_has(model, ROW_STAT_ONLINE_CPUS) &&
		wire_get(record->body, RECORD_STAT, cpu) < (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
	bool crashes = has_cpu || !model_has(model, ROW_STAT_CPU_NUMBER);

	model_stop(model, crashes ? OUTCOME_CRASHED : OUTCOME_REFUSED, REASON_STAT_WITHOUT_MAPS,
		   record->place);
}

/* perf_event__process_stat_event() stores a counter by its event, its CPU and its thread. */
void perf_take_stat(struct model *model, const struct record *record)
{
	const struct events *events = &model->recording->events;
	const struct stat_maps *maps = &model->counts->stat_maps;
	const struct event *event = events_by_id(events, wire_get(record->body, RECORD_STAT, id));

	if (model->command == COMMAND_SCRIPT && event && !maps->has_cpus && !maps->has_threads &&
	    !maps->own_count) {
		meet_counter_without_maps(model, record);
		return;
	}
	if (!can_store_counters(model, record))
		return;
	/* evlist__id2evsel() falls back on the first event, unless that has sample_id_all. */
	if (!event && attr_has_flag(&events->list[0].attr, ATTR_FLAG(sample_id_all))) {
		model_stop(model, OUTCOME_REFUSED, REASON_UNKNOWN_ID, record->place);
		return;
	}
	if (!event && model->command == COMMAND_STAT_REPORT)
		model_lose(model, OUTCOME_WRONG, REASON_UNKNOWN_ID, record->place);
	check_cpu(model, record, event ? event : events->list);
	if (!model->running ||
	    wire_get(record->body, RECORD_STAT, thread) < model->counts->stat_maps.thread_count)
		return;
	/* The check of the index came with the CPU's number. */
	model_stop(model, model_has(model, ROW_STAT_CPU_NUMBER) ? OUTCOME_REFUSED : OUTCOME_ERRATIC,
		   REASON_STAT_THREAD, record->place);
}

/* process_stat_round_event() goes through the counters of every event. */
void perf_take_stat_round(struct model *model, const struct record *record)
{
	if (!can_store_counters(model, record))
		return;
	/* Only STAT_CONFIG turns off the aggregation, for which perf script has made no room. */
	if (!perf_state_of(model)->has_stat_config && model_has(model, ROW_STAT_NEEDS_CONFIG))
		model_stop(model, OUTCOME_CRASHED, REASON_STAT_WITHOUT_CONFIG, record->place);
	else if (model->command == COMMAND_STAT_REPORT && !model_has(model, ROW_STAT_SCALE_EACH) &&
		 stat_scaling_differs(&model->counts->stat_scaling))
		model_lose(model, OUTCOME_WRONG, REASON_STAT_SCALE, record->place);
	/* Unlike process_interval(), it never calls evlist__reset_aggr_stats(). */
	else if (model->command == COMMAND_STAT_REPORT &&
		 model_has(model, ROW_STAT_INTERVALS_ADDED) &&
		 model->counts->records[RECORD_STAT_ROUND])
		model_lose(model, OUTCOME_WRONG, REASON_STAT_INTERVALS, record->place);
}
