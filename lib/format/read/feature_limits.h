/* The limits beyond which a release rejects a feature that is otherwise valid. */
#ifndef FORMAT_READ_FEATURE_LIMITS_H
#define FORMAT_READ_FEATURE_LIMITS_H

#include "format/read/feature.h"

/*
 * An old process_cpu_topology() assumes that a socket id above the number of CPUs means a newer
 * layout, and fails. It makes an exception for the two architectures whose firmware was known to
 * assign such ids.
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

/* The release's sizeof(struct bpf_prog_info). process_bpf_prog_info() rejects a larger one. */
static inline uint32_t feature_bpf_info_size_of(const struct release *release)
{
	if (release_has(release, ROW_BPF_INFO_232))
		return 232;
	if (release_has(release, ROW_BPF_INFO_224))
		return 224;
	return release_has(release, ROW_BPF_INFO_216) ? 216 : 208;
}

#endif
