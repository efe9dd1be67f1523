/*
 * perf stat's aggregation modes. PERF_RECORD_STAT_CONFIG stores a value of perf's own enum
 * aggr_mode. Releases have inserted members into the middle of that enum, so the meaning of a
 * number depends on the release that wrote it.
 */
#ifndef FORMAT_HISTORY_AGGREGATION_H
#define FORMAT_HISTORY_AGGREGATION_H

#include "format/history/history.h"

/* In the order of the newest enum aggr_mode. */
enum aggregation {
	AGGREGATION_NONE,
	AGGREGATION_GLOBAL,
	AGGREGATION_SOCKET,
	AGGREGATION_DIE,
	AGGREGATION_CLUSTER,
	AGGREGATION_CACHE,
	AGGREGATION_CORE,
	AGGREGATION_THREAD,
	AGGREGATION_UNSET,
	AGGREGATION_NODE,
	/* The number is beyond the enum, or the possible writers differ on it. */
	AGGREGATION_UNKNOWN
};

/* "CPU", "core" and so on. */
extern const char *const aggregation_names[];

/* What a recording shows of the release that wrote it. */
struct writer_evidence {
	/* The text of HEADER_VERSION, which may be empty. */
	const char *version;
	uint32_t attr_size;
	/* The STAT_CONFIG record has PERF_STAT_CONFIG_TERM__AGGR_LEVEL. */
	bool has_aggr_level;
};

enum aggregation aggregation_read_by(const struct release *release, uint64_t number);
enum aggregation aggregation_meant_by(const struct writer_evidence *writer, uint64_t number);
/* Returns false if the release has no such aggregation. */
bool aggregation_number_for(const struct release *release, enum aggregation aggregation,
			    uint64_t *number);

#endif
