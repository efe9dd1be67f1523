/*
 * Tracks the counter values in PERF_SAMPLE_READ, once for all models. perf computes a sample's
 * period by subtracting the counter's previous value, so the result depends on which value a
 * release treats as the previous one.
 */
#ifndef CHECKER_COUNTER_READS_H
#define CHECKER_COUNTER_READS_H

#include "format/read/recording.h"

/* All zeros is the state before the first sample. */
struct counter_reads {
	/* The last value by id, by id and thread, and the time of the last value by id. */
	struct map by_id, by_thread, times;

	struct finding unknown_ids, empty_groups;
	/* A counter's samples are not stored in time order, which is the order perf uses. */
	struct finding out_of_order;
	/*
	 * If perf keeps one previous value for all threads: the samples that it then drops, and
	 * those that get a wrong period.
	 */
	struct finding hidden_by_thread, altered_by_thread;
};

/* For a readable sample whose event has PERF_SAMPLE_READ. Returns false when out of memory. */
bool counter_reads_add(struct counter_reads *reads, const struct events *events,
		       const struct record *record);
void counter_reads_free(struct counter_reads *reads);

#endif
