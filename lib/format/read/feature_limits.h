/* What a release accepts in a feature that is sound in itself. */
#ifndef FORMAT_READ_FEATURE_LIMITS_H
#define FORMAT_READ_FEATURE_LIMITS_H

#include "format/read/feature.h"

/*
 * An old process_cpu_topology() takes a socket id above the number of CPUs for a sign of a newer
 * layout, except on the two architectures whose firmware was known to hand out such ids.
 */
static inline bool feature_socket_is_rejected(const struct feature_facts *facts,
					      const struct release *release)
{
	if (!release_has(release, ROW_SOCKET_ID_CHECK) ||
	    (release_has(release, ROW_SOCKET_ID_S390) &&
	     strncmp(facts->arch, "s390", strlen("s390")) == 0) ||
	    (release_has(release, ROW_SOCKET_ID_AARCH64) &&
	     strncmp(facts->arch, "aarch64", strlen("aarch64")) == 0))
		return false;
	return facts->highest_socket_id > facts->cpus_available;
}

/* sizeof(struct bpf_prog_info), which process_bpf_prog_info() takes for the most there can be. */
static inline uint32_t feature_bpf_info_size_of(const struct release *release)
{
	if (release_has(release, ROW_BPF_INFO_232))
		return 232;
	if (release_has(release, ROW_BPF_INFO_224))
		return 224;
	return release_has(release, ROW_BPF_INFO_216) ? 216 : 208;
}

#endif
