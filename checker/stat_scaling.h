/*
 * perf scales up a multiplexed counter, which ran for only part of the time that it was enabled.
 * Under AGGR_GLOBAL, an old perf_stat_process_counter() scales the sum of an event's counters, and
 * a new one scales each counter first. This finds the rounds in which the two methods give
 * different totals.
 */
#ifndef CHECKER_STAT_SCALING_H
#define CHECKER_STAT_SCALING_H

#include "format/read/recording.h"

/* All zeros is the state before the first record. */
struct stat_scaling {
	/* STAT_CONFIG asks for SCALE and AGGR_GLOBAL. */
	bool scales_global_sums;
	/* The last PERF_RECORD_STAT of each counter, since those hold running totals. */
	struct map counter_indexes;
	struct stat_count *counters;
	/* By the index of an event: what it has counted in this round. */
	struct stat_sum *sums;
	size_t sum_count;
};

/* Takes any readable record. Returns false when out of memory. */
bool stat_scaling_add(struct stat_scaling *scaling, const struct events *events,
		      const struct record *record);
/* Whether the two methods would give different totals if a STAT_ROUND came now. */
bool stat_scaling_differs(const struct stat_scaling *scaling);
void stat_scaling_free(struct stat_scaling *scaling);

#endif
