/* Holds a record against the format, and learns events and features from it. */
#ifndef FORMAT_READ_INSPECT_H
#define FORMAT_READ_INSPECT_H

#include "format/read/recording.h"

/* Sets the record's event and flaw; a flaw goes to the recording's findings too. */
bool inspect_record(struct recording *recording, struct record *record, struct error *error);

/* Whether a STAT record's cpu can only be an index into the CPU map, as old writers have it. */
static inline bool inspect_stat_has_index(const struct recording *recording,
					  const struct record *record)
{
	return recording->has_cpus &&
	       !cpumap_has(&recording->cpus,
			   cursor_u32_at(record->body, STAT_CPU_OFFSET) & CPU_ANY);
}

static inline bool inspect_cpu_in_range(const struct event *event, struct cursor body,
					uint32_t cpus)
{
	if (event->cpu_offset < 0 || !cpus)
		return true;
	uint32_t cpu = cursor_u32_at(body, event->cpu_offset);

	return cpu < cpus || cpu == UINT32_MAX;
}

#endif
