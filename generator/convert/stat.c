/* Plans and makes the changes to STAT, STAT_CONFIG and the CPUs of each counted event. */
#include "generator/convert/steps.h"

#include <inttypes.h>

#include "format/write/feature_content.h"
#include "support/printable.h"

static unsigned int bit_of_cpu(uint32_t cpu)
{
	return cpu == UINT32_MAX ? CPU_ANY : cpu;
}

static uint32_t number_of(const struct stat_meaning *meaning, size_t index, uint32_t stored)
{
	return *map_find(&meaning->numbers, stat_key(index, stored));
}

/* The CPUs on which the event with this index has counted. */
static void find_counted_cpus(const struct stat_meaning *meaning, size_t index, struct cpumap *cpus)
{
	struct cursor stored = buffer_view(&meaning->events[index].stored_cpus);

	*cpus = (struct cpumap){ 0 };
	while (stored.left)
		cpumap_add_word(cpus, bit_of_cpu(number_of(meaning, index, cursor_u32(&stored))),
				1);
}

/* The inverse of cpumap_nth(). */
static uint32_t index_in(const struct cpumap *cpus, uint32_t cpu)
{
	uint32_t index = cpumap_has(cpus, CPU_ANY);

	if (cpu == UINT32_MAX)
		return 0;
	for (uint32_t word = 0; word < cpu / 64; word++)
		index += __builtin_popcountll(cpus->words[word]);
	return index + __builtin_popcountll(cpus->words[cpu / 64] & (BIT(cpu % 64) - 1));
}

static bool plan_update(struct conversion *job, size_t index, const struct cpumap *cpus)
{
	const struct event *event = &job->source->events.list[index];
	struct buffer *record = &job->scratch;

	record_begin(record, RECORD_EVENT_UPDATE, 0);
	buffer_fill(record, 0, WIRE_OFFSET(RECORD_EVENT_UPDATE, unit));
	wire_set(record, RECORD_HEADER_SIZE, RECORD_EVENT_UPDATE, type, EVENT_UPDATE_CPUS);
	wire_set(record, RECORD_HEADER_SIZE, RECORD_EVENT_UPDATE, id,
		 cursor_u64_at(buffer_view(&event->ids), 0));
	cpumap_write(cpus, record);
	buffer_align(record, 8);
	/* Too many CPUs for a list leave no record, and the target's model then finds the flaw. */
	buffer_append(&job->stat.updates, record_end(record));
	return map_insert(&job->stat.updated_events, index) && !job->stat.updates.failed;
}

/*
 * A reader makes room for a counter on each of an event's CPUs. Newer writers state all that the
 * PMU has, and some readers take those of their own machine if none are stated.
 */
static bool needs_update(const struct conversion *job, size_t index, const struct cpumap *assumed,
			 const struct cpumap *counted)
{
	if (cpumap_has(assumed, CPU_ANY))
		return false;
	if (release_has(job->target, ROW_STAT_ONLINE_CPUS) &&
	    !job->stat.meaning.events[index].own_cpus.size)
		return true;
	return memcmp(assumed, counted, sizeof(*counted)) != 0;
}

static bool plan_event(struct conversion *job, size_t index)
{
	const struct stat_meaning *meaning = &job->stat.meaning;
	struct cursor stored = buffer_view(&meaning->events[index].stored_cpus);
	struct cpumap cpus, counted;

	stat_meaning_cpus(meaning, job->source, index, &cpus);
	find_counted_cpus(meaning, index, &counted);
	if (stored.left && needs_update(job, index, &cpus, &counted)) {
		cpus = counted;
		if (!plan_update(job, index, &cpus))
			return false;
	}
	while (stored.left) {
		uint32_t old = cursor_u32(&stored), cpu = number_of(meaning, index, old);

		/* A reader has one place for a counter that follows a task, even if it is bound. */
		if (!cpumap_has(&cpus, bit_of_cpu(cpu))) {
			if (cpumap_count(&counted) > 1)
				return true;
			cpu = UINT32_MAX;
			change_log_add(job->changes,
				       "event %zu counted a task only on CPU %" PRIu32
				       ", which the target will show as CPU -1",
				       index, number_of(meaning, index, old));
		}
		uint64_t *planned = map_insert(&job->stat.cpus, stat_key(index, old));

		if (!planned)
			return false;
		*planned =
			release_has(job->target, ROW_STAT_CPU_NUMBER) ? cpu : index_in(&cpus, cpu);
	}
	return true;
}

/* Only the writer's version says what the number means, so the two change together. */
static void restate_version(struct conversion *job)
{
	const char *old = job->source->facts.version, *target = job->target->name;
	char version[200];

	for (const char *const *series = history_series; job->target->is_reference && *series;
	     series++)
		target = *series;
	snprintf(version, sizeof(version), "%.*s (converted%s%s)", (int)strcspn(target, ","),
		 target, *old ? " from " : "", old);
	feature_put_string(description_set_feature(&job->description, FEATURE_VERSION), version);
	job->health[FEATURE_VERSION] = HEALTH_SOUND;
	change_log_add(job->changes,
		       "set the recorded perf version to \"%s\", since the version decides what "
		       "that aggregation number means",
		       version);
}

static bool plan_aggregation(struct conversion *job, struct error *error)
{
	struct stat_plan *plan = &job->stat;
	enum aggregation meant = stat_meaning_aggregation(&plan->meaning, job->source);

	plan->aggr_mode = plan->meaning.aggr_mode;
	if (!plan->meaning.has_config || meant == AGGREGATION_UNKNOWN)
		return true;
	if (!aggregation_number_for(job->target, meant, &plan->aggr_mode)) {
		aggregation_number_for(job->target, AGGREGATION_NONE, &plan->aggr_mode);
		return conversion_accept_loss(job, error,
					      "the target cannot aggregate counters by %s, and "
					      "would show them per CPU instead",
					      aggregation_names[meant]);
	}
	if (plan->aggr_mode == plan->meaning.aggr_mode)
		return true;
	change_log_add(job->changes,
		       "aggregation by %s: renumbered for the target, aggr_mode %" PRIu64
		       " -> %" PRIu64,
		       aggregation_names[meant], plan->meaning.aggr_mode, plan->aggr_mode);
	restate_version(job);
	return true;
}

bool stat_plan(struct conversion *job, struct error *error)
{
	struct stat_meaning *meaning = &job->stat.meaning;

	if (!job->target)
		return true;
	stat_meaning_settle(meaning, job->source, NULL);
	/* If neither fits, the records stay as they are, and the target's model finds the flaw. */
	bool is_understood = meaning->has_numbers || meaning->has_indexes;

	for (size_t i = 0; is_understood && i < meaning->event_count; i++)
		if (!plan_event(job, i))
			return fail_memory(error);
	if (job->stat.updated_events.count)
		change_log_add(job->changes,
			       "added EVENT_UPDATE records that list the CPUs on which %zu event%s "
			       "counted",
			       job->stat.updated_events.count,
			       plural(job->stat.updated_events.count));
	return plan_aggregation(job, error);
}

struct cursor stat_adapt_counter(struct conversion *job, const struct record *record)
{
	const uint64_t *cpu =
		map_find(&job->stat.cpus, stat_key_of(&job->source->events, record->body));

	if (!cpu || *cpu == wire_get(record->body, RECORD_STAT, cpu))
		return record->bytes;
	job->scratch.size = 0;
	buffer_append(&job->scratch, record->bytes);
	wire_set(&job->scratch, RECORD_HEADER_SIZE, RECORD_STAT, cpu, *cpu);
	return conversion_note(job, record, buffer_view(&job->scratch),
			       release_has(job->target, ROW_STAT_CPU_NUMBER)
				       ? "CPUs rewritten as the numbers that the target expects"
				       : "CPUs rewritten as the indexes that the target expects");
}

struct cursor stat_adapt_config(struct conversion *job, const struct record *record)
{
	struct cursor entries = wire_from(record->body, RECORD_STAT_CONFIG, data);
	uint64_t last_term = release_has(job->target, ROW_STAT_CONFIG_LEVEL) ? STAT_TERM_AGGR_LEVEL
									     : STAT_TERM_SCALE;
	uint64_t count = wire_get(record->body, RECORD_STAT_CONFIG, nr), kept = 0;
	struct buffer *out = &job->scratch;

	record_begin(out, record->type, record->misc);
	buffer_fill(out, 0, WIRE_OFFSET(RECORD_STAT_CONFIG, data));
	for (uint64_t i = 0; i < count; i++) {
		struct cursor entry = cursor_take(&entries, WIRE_SIZE(stat_config_entry));
		uint64_t term = wire_get(entry, stat_config_entry, tag);
		size_t start = out->size;

		if (term > last_term)
			continue;
		kept++;
		buffer_append(out, entry);
		if (term == STAT_TERM_AGGR_MODE &&
		    wire_get(entry, stat_config_entry, val) == job->stat.meaning.aggr_mode)
			wire_set(out, start, stat_config_entry, val, job->stat.aggr_mode);
	}
	buffer_append(out, entries);
	wire_set(out, RECORD_HEADER_SIZE, RECORD_STAT_CONFIG, nr, kept);
	if (kept == count)
		return record_end(out);
	return conversion_note(job, record, record_end(out),
			       "dropped the settings that the target does not know, such as the "
			       "cache level for --per-cache; the counters are unchanged");
}

bool stat_replaces_cpus(const struct conversion *job, const struct record *record)
{
	const struct events *events = &job->source->events;
	const struct event *event =
		events_by_id(events, wire_get(record->body, RECORD_EVENT_UPDATE, id));

	return map_find(&job->stat.updated_events, events_index_of(events, event)) != NULL;
}
