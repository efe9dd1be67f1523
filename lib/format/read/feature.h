/* Header features: what each must hold, and the facts that a reader takes from them. */
#ifndef FORMAT_READ_FEATURE_H
#define FORMAT_READ_FEATURE_H

#include "format/layouts/events.h"
#include "format/read/feature_flaw.h"
#include "format/read/findings.h"
#include "format/read/tracing_data.h"

enum feature_health {
	HEALTH_SOUND,
	HEALTH_EMPTY,	   /* no bytes, where its layout asks for some */
	HEALTH_BROKEN,	   /* its content disagrees with its size */
	HEALTH_IMPOSSIBLE, /* it fits its layout, but its values cannot be right */
	HEALTH_NEWER,	   /* it has a version or a size that no release knows */
	HEALTH_OUTSIDE,	   /* it does not lie inside the file */
};

struct feature {
	uint64_t id;
	struct section section;
	enum feature_health health;
};

struct feature_facts {
	char hostname[72], os_release[72], version[72], arch[72], command[256];
	uint32_t cpus_available, cpus_online;
	/* The highest in CPU_TOPOLOGY, leaving out the -1 of an offline CPU. */
	uint32_t highest_socket_id;
	/* The size of the buffer that a compressed record may fill. */
	uint32_t unpack_size;
	uint64_t directory_version;
	/* All attrs of EVENT_DESC, or-ed together. */
	struct attr described;
	/* CPU_TOPOLOGY has the core and socket of each CPU. */
	bool has_cpu_ids;
	/* The largest info_len in BPF_PROG_INFO. */
	uint32_t bpf_info_size;
	struct tracing_facts tracing;
	/* The sum of feature_auxtrace_key() over the index of the AUXTRACE records. */
	uint64_t auxtrace_index;
	/* By id: what is wrong with the values in the latest copy of the feature. */
	enum feature_flaw flaws[FEATURE_ID_END];
	bool seen[FEATURE_BITS];
};

/* NULL for an id that no release knows. */
const char *feature_name(uint64_t id);
/* False for a feature whose content this library never looks at. */
bool feature_is_parsed(uint64_t id);
/* Checks the content, notes its facts and names the events. */
enum feature_health feature_read(uint64_t id, struct cursor content, struct feature_facts *facts,
				 struct events *events);

static inline uint64_t feature_auxtrace_key(uint64_t offset, uint64_t size)
{
	return scramble(offset + 1) ^ size;
}

#endif
