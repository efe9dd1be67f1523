/*
 * Computes each round's total both ways, scaling before and after summing, with perf's own
 * arithmetic.
 */
#include "checker/stat_scaling.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "format/history/aggregation.h"
#include "format/read/stat_meaning.h"

struct stat_count {
	uint64_t value, enabled, running;
};

struct stat_sum {
	struct stat_count unscaled;
	double of_scaled;
	uint64_t counters;
};

/* As perf_counts_values__scale(), without its rounding. */
static double scaled(struct stat_count count)
{
	if (!count.running)
		return 0;
	if (count.running >= count.enabled)
		return (double)count.value;
	return (double)count.value * (double)count.enabled / (double)count.running;
}

static void take_config(struct stat_scaling *scaling, struct cursor body)
{
	struct cursor entries = wire_from(body, RECORD_STAT_CONFIG, data);
	bool scales = true, is_global = true;

	for (uint64_t count = wire_get(body, RECORD_STAT_CONFIG, nr); count; count--) {
		struct cursor entry = cursor_take(&entries, WIRE_SIZE(stat_config_entry));
		uint64_t term = wire_get(entry, stat_config_entry, tag);
		uint64_t value = wire_get(entry, stat_config_entry, val);

		if (term == STAT_TERM_SCALE)
			scales = value != 0;
		if (term == STAT_TERM_AGGR_MODE)
			is_global = value == AGGREGATION_GLOBAL;
	}
	scaling->scales_global_sums = scales && is_global;
}

/* Returns NULL when out of memory. */
static struct stat_count *last_count_of(struct stat_scaling *scaling, uint64_t key)
{
	size_t known = scaling->counter_indexes.count;
	uint64_t *index = map_find(&scaling->counter_indexes, key);

	if (index)
		return &scaling->counters[*index];
	if (!array_grow(&scaling->counters, known, sizeof(*scaling->counters)))
		return NULL;
	index = map_insert(&scaling->counter_indexes, key);
	if (!index)
		return NULL;
	*index = known;
	scaling->counters[known] = (struct stat_count){ 0 };
	return &scaling->counters[known];
}

/* Returns NULL when out of memory. */
static struct stat_sum *sum_of(struct stat_scaling *scaling, size_t event_index)
{
	while (scaling->sum_count <= event_index) {
		if (!array_grow(&scaling->sums, scaling->sum_count, sizeof(*scaling->sums)))
			return NULL;
		scaling->sums[scaling->sum_count++] = (struct stat_sum){ 0 };
	}
	return &scaling->sums[event_index];
}

static bool take_counter(struct stat_scaling *scaling, const struct events *events,
			 struct cursor body)
{
	uint64_t key = stat_key_of(events, body);

	if (key == UINT64_MAX)
		return true;
	struct stat_count *last =
		last_count_of(scaling, scramble(key) + wire_get(body, RECORD_STAT, thread));
	struct stat_sum *sum = sum_of(scaling, key >> 32);

	if (!last || !sum)
		return false;
	struct stat_count total = { wire_get(body, RECORD_STAT, val),
				    wire_get(body, RECORD_STAT, ena),
				    wire_get(body, RECORD_STAT, run) };
	struct stat_count since = { total.value - last->value, total.enabled - last->enabled,
				    total.running - last->running };

	*last = total;
	sum->unscaled.value += since.value;
	sum->unscaled.enabled += since.enabled;
	sum->unscaled.running += since.running;
	sum->of_scaled += scaled(since);
	sum->counters++;
	return true;
}

bool stat_scaling_differs(const struct stat_scaling *scaling)
{
	for (size_t i = 0; i < scaling->sum_count; i++) {
		const struct stat_sum *sum = &scaling->sums[i];
		/* perf rounds each scaled counter down, and a double has only so many digits. */
		double rounding = (double)sum->counters * (1 + 4 * DBL_EPSILON * sum->of_scaled);

		if (fabs(scaled(sum->unscaled) - sum->of_scaled) > rounding)
			return true;
	}
	return false;
}

bool stat_scaling_add(struct stat_scaling *scaling, const struct events *events,
		      const struct record *record)
{
	if (record->type == RECORD_STAT_CONFIG)
		take_config(scaling, record->body);
	if (record->type == RECORD_STAT && scaling->scales_global_sums)
		return take_counter(scaling, events, record->body);
	if (record->type == RECORD_STAT_ROUND)
		scaling->sum_count = 0;
	return true;
}

void stat_scaling_free(struct stat_scaling *scaling)
{
	map_free(&scaling->counter_indexes);
	free(scaling->counters);
	free(scaling->sums);
	*scaling = (struct stat_scaling){ 0 };
}
