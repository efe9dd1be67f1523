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
