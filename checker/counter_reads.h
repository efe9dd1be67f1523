/*
 * Follows the counter values that PERF_SAMPLE_READ carries, once for all models. perf makes a
 * sample's period from the difference to the counter's previous value, so much depends on which
 * value it takes for that.
 */
#ifndef CHECKER_COUNTER_READS_H
#define CHECKER_COUNTER_READS_H

#include "format/read/recording.h"

/* All zeros is the state before the first sample. */
struct counter_reads {
	/* The last value by id, by id and thread, and the time of the last value by id. */
	struct map by_id, by_thread, times;

	struct finding unknown_ids, empty_groups;
	/* A counter's samples are not in the order of their times, in which perf takes them. */
	struct finding out_of_order;
	/* If one value is kept for all threads: the samples that then vanish, or get another
	 * period. */
	struct finding hidden_by_thread, altered_by_thread;
};

/* For a readable sample whose event has PERF_SAMPLE_READ. Returns false when out of memory. */
bool counter_reads_add(struct counter_reads *reads, const struct events *events,
		       const struct record *record);
void counter_reads_free(struct counter_reads *reads);

#endif
