/* PERF_RECORD_AUXTRACE_INFO: what its words say about their own layout. */
#ifndef FORMAT_LAYOUTS_AUXTRACE_INFO_H
#define FORMAT_LAYOUTS_AUXTRACE_INFO_H

#include "support/cursor.h"

/* The version of the metadata in a record's body, or zero if its decoder has no versions. */
uint64_t auxtrace_info_version(struct cursor body);
/* Whether the body has fewer words than its decoder asks for in any version. */
bool auxtrace_info_is_short(struct cursor body);

#endif
