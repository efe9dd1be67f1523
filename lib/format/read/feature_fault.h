/* What a layout cannot say of a feature: the values that perf's parsers reject or trip over. */
#ifndef FORMAT_READ_FEATURE_FAULT_H
#define FORMAT_READ_FEATURE_FAULT_H

#include "format/layouts/events.h"

enum feature_fault {
	FAULT_NONE,

	/* These values cannot be right. */
	FAULT_VERSION_ZERO,
	FAULT_CPU_COUNTS,
	FAULT_SIBLING_COUNT,
	FAULT_CPU_LIST,
	FAULT_GROUPS,
	FAULT_DOMAINS,

	/* These come from a writer that is newer than every release. */
	FAULT_NEWER_VERSION,
	FAULT_NEWER_BPF_INFO,

	/* These are only unusual, or are a kind of broken framing. */
	FAULT_MANY_ENTRIES,
	FAULT_HIGH_CPU,
	FAULT_EVENT_DESC_SIZES,
	FAULT_SHORT_BUILD_ID,
	FAULT_LONG_BUILD_ID,
	FAULT_BUILD_ID_SIZE,
	FAULT_CUT_BUILD_ID,
	FAULT_EMPTY_STRING,
	FAULT_HUGE_COUNT,
	FAULT_BPF_ARRAYS,
	FAULT_TRACING_TEXT,
};

/* The fault in words that can follow the feature's name. */
extern const char *const feature_fault_words[];

/* For any content: the faults that show before, or in place of, broken framing. */
enum feature_fault feature_fault_in_framing(uint64_t id, struct cursor content);
/* For content that fits its layout in this `context`. */
enum feature_fault feature_fault_in_values(uint64_t id, struct cursor content,
					   struct layout_context context);

static inline bool feature_fault_is_impossible(enum feature_fault fault)
{
	return fault >= FAULT_VERSION_ZERO && fault <= FAULT_DOMAINS;
}

static inline bool feature_fault_is_newer(enum feature_fault fault)
{
	return fault == FAULT_NEWER_VERSION || fault == FAULT_NEWER_BPF_INFO;
}

#endif
