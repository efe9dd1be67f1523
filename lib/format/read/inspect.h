/*
 * Checks a record against the format, and learns events and features from it. A client calls this
 * on each record that a stream hands out.
 */
#ifndef FORMAT_READ_INSPECT_H
#define FORMAT_READ_INSPECT_H

#include "format/read/recording.h"

/* Sets the record's event, feature and flaw. A flaw goes to the recording's findings too. */
bool inspect_record(struct recording *recording, struct record *record, struct error *error);
/* For a client that has loaded the payload of a PERF_RECORD_HEADER_TRACING_DATA. Sets `feature`. */
void inspect_tracing_data(struct recording *recording, struct record *record,
			  struct cursor payload);

/*
 * Whether the cpu of a PERF_RECORD_STAT is not in the CPU map, and so must be an index into that
 * map, as old writers have it.
 */
static inline bool inspect_stat_has_index(const struct recording *recording,
					  const struct record *record)
{
	return recording->has_cpus &&
	       !cpumap_has(&recording->cpus, wire_get(record->body, RECORD_STAT, cpu) & CPU_ANY);
}

/* Whether that cpu lies beyond the end of the CPU map, and so must be a CPU's number. */
static inline bool inspect_stat_has_number(const struct recording *recording,
					   const struct record *record)
{
	return recording->has_cpus &&
	       (uint32_t)wire_get(record->body, RECORD_STAT, cpu) >= cpumap_count(&recording->cpus);
}

/* Whether a sample's CPU is below `cpus`, or is -1. A count of zero means that it is not known. */
static inline bool inspect_cpu_in_range(const struct event *event, struct cursor body,
					uint32_t cpus)
{
	if (event->cpu_offset < 0 || !cpus)
		return true;
	uint32_t cpu = cursor_u32_at(body, event->cpu_offset);

	return cpu < cpus || cpu == UINT32_MAX;
}

#endif
