/*
 * The flaws that a feature can have although it fits its layout, such as a group whose leader does
 * not exist. Also the kinds of corrupt sizes and counts that perf's parsers treat specially.
 */
#ifndef FORMAT_READ_FEATURE_FLAW_H
#define FORMAT_READ_FEATURE_FLAW_H

#include "format/layouts/events.h"

enum feature_flaw {
	FLAW_NONE,

	/* These values cannot be right. */
	FLAW_VERSION_ZERO,
	FLAW_CPU_COUNTS,
	FLAW_SIBLING_COUNT,
	FLAW_CPU_LIST,
	FLAW_GROUPS,
	FLAW_DOMAINS,

	/* These come from a writer that is newer than every release. */
	FLAW_NEWER_VERSION,
	FLAW_NEWER_BPF_INFO,

	/* These are only unusual, or are a kind of broken framing. */
	FLAW_MANY_ENTRIES,
	FLAW_HIGH_CPU,
	FLAW_EVENT_DESC_SIZES,
	FLAW_EMPTY_BUILD_ID,
	FLAW_SHORT_BUILD_ID,
	FLAW_LONG_BUILD_ID,
	FLAW_BUILD_ID_SIZE,
	FLAW_CUT_BUILD_ID,
	FLAW_EMPTY_STRING,
	FLAW_HUGE_COUNT,
	FLAW_BPF_ARRAYS,
	FLAW_TRACING_TEXT,
};

/* The flaw in words that can follow the feature's name. */
extern const char *const feature_flaw_words[];

/* For any content: the flaws that show before, or in place of, broken framing. */
enum feature_flaw feature_flaw_in_framing(uint64_t id, struct cursor content);
/* For content that fits its layout in this `context`. */
enum feature_flaw feature_flaw_in_values(uint64_t id, struct cursor content,
					 struct layout_context context);

static inline bool feature_flaw_is_impossible(enum feature_flaw flaw)
{
	return flaw >= FLAW_VERSION_ZERO && flaw <= FLAW_DOMAINS;
}

static inline bool feature_flaw_is_newer(enum feature_flaw flaw)
{
	return flaw == FLAW_NEWER_VERSION || flaw == FLAW_NEWER_BPF_INFO;
}

#endif
