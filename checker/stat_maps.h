/*
 * The maps by which perf stores the counters of PERF_RECORD_STAT, kept once for all models. They
 * are settled as soon as both a CPU_MAP and a THREAD_MAP have come; see set_maps() in perf.
 */
#ifndef CHECKER_STAT_MAPS_H
#define CHECKER_STAT_MAPS_H

#include "format/read/recording.h"

/* All zeros is the state before the first record. The first CPU_MAP itself is the recording's. */
struct stat_maps {
	bool has_cpus, has_threads;
	uint64_t thread_count;
	/* By the index of an event: the bytes of the CPU map that an EVENT_UPDATE gave it. */
	struct buffer *own_cpus;
	size_t own_count;
};

/* For any readable record. Returns false when out of memory. */
bool stat_maps_add(struct stat_maps *maps, const struct events *events,
		   const struct record *record);
/* The event's own CPU map, which is empty if it has none. */
struct cursor stat_maps_own_cpus(const struct stat_maps *maps, size_t event_index);
void stat_maps_free(struct stat_maps *maps);

static inline bool stat_maps_are_settled(const struct stat_maps *maps)
{
	return maps->has_cpus && maps->has_threads;
}

#endif
