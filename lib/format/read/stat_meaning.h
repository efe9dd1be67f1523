/*
 * What the writer of a `perf stat record` file meant by the two numbers whose meaning has changed:
 * the cpu of a PERF_RECORD_STAT, and the aggregation in PERF_RECORD_STAT_CONFIG. The first shows
 * only once all records have been seen.
 */
#ifndef FORMAT_READ_STAT_MEANING_H
#define FORMAT_READ_STAT_MEANING_H

#include "format/history/aggregation.h"
#include "format/read/recording.h"

struct stat_event {
	/* The CPU map that an EVENT_UPDATE gave the event, as stored. It is empty if none did. */
	struct buffer own_cpus;
	/* Each cpu that its STAT records have, as 32-bit numbers. */
	struct buffer stored_cpus;
};

/* All zeros is the state before the first record. */
struct stat_meaning {
	/* By the index of an event, as far as one has been named. */
	struct stat_event *events;
	size_t event_count;
	/* After stat_meaning_settle(): the CPU's number, by stat_key(). */
	struct map numbers;
	/* After that too: every cpu is a CPU's number; or else, every one is an index. */
	bool has_numbers, has_indexes;

	bool has_config, has_aggr_level;
	uint64_t aggr_mode;
};

void stat_meaning_free(struct stat_meaning *meaning);
/* Takes any readable record. Returns false when out of memory. */
bool stat_meaning_add(struct stat_meaning *meaning, const struct recording *recording,
		      const struct record *record);
/* Comes after the last record. With `reader`, a cpu means what that release takes it for. */
void stat_meaning_settle(struct stat_meaning *meaning, const struct recording *recording,
			 const struct release *reader);
enum aggregation stat_meaning_aggregation(const struct stat_meaning *meaning,
					  const struct recording *recording);
/* The CPUs by which a reader stores the counters of the event with this index. */
void stat_meaning_cpus(const struct stat_meaning *meaning, const struct recording *recording,
		       size_t index, struct cpumap *cpus);

static inline uint64_t stat_key(size_t event_index, uint32_t stored_cpu)
{
	return (uint64_t)event_index << 32 | stored_cpu;
}

/* The key of a PERF_RECORD_STAT, or UINT64_MAX if it names no event. */
uint64_t stat_key_of(const struct events *events, struct cursor body);

#endif
