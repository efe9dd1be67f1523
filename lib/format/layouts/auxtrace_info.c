/* Finds the version and the least size of the metadata in AUXTRACE_INFO. */
#include "format/layouts/auxtrace_info.h"

#include "format/layouts/layout.h"

uint64_t auxtrace_info_version(struct cursor body)
{
	uint32_t type = wire_get(body, RECORD_AUXTRACE_INFO, type);
	struct cursor words = cursor_from(body, WIRE_OFFSET(RECORD_AUXTRACE_INFO, intel_pt));

	if (auxtrace_info_is_short(body))
		return 0;
	if (type == AUXTRACE_CS_ETM)
		return wire_get(words, cs_etm_info, header_version);
	if (type != AUXTRACE_ARM_SPE)
		return 0;
	/* Version 1 does not state its version. arm_spe__alloc_metadata() knows it by its size. */
	if (words.left == WIRE_SIZE(arm_spe_info_v1))
		return 1;
	return wire_get(words, arm_spe_info, header_version);
}

bool auxtrace_info_is_short(struct cursor body)
{
	/* The sizes that each decoder's process_auxtrace_info() checks first. */
	static const uint8_t least_words[] = {
		[AUXTRACE_INTEL_PT] = 9, [AUXTRACE_INTEL_BTS] = 6, [AUXTRACE_CS_ETM] = 3,
		[AUXTRACE_ARM_SPE] = 2,	 [AUXTRACE_HISI_PTT] = 1,  [AUXTRACE_VPA_DTL] = 1,
	};
	uint32_t type = wire_get(body, RECORD_AUXTRACE_INFO, type);
	struct cursor words = cursor_from(body, WIRE_OFFSET(RECORD_AUXTRACE_INFO, intel_pt));

	return type < COUNT_OF(least_words) && words.left / sizeof(uint64_t) < least_words[type];
}
