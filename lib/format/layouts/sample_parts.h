/* The parts of those sample fields that later releases have added to. */
#ifndef FORMAT_LAYOUTS_SAMPLE_PARTS_H
#define FORMAT_LAYOUTS_SAMPLE_PARTS_H

#include "format/layouts/sample.h"

/* In both, a part that the sample lacks is empty. */
struct branch_parts {
	struct cursor index, entries, counters;
};

struct register_parts {
	/* Without PERF_SAMPLE_REGS_ABI_SIMD. */
	uint64_t abi;
	struct cursor registers, simd;
};

struct branch_parts sample_branch_parts(const struct sample_layout *layout,
					const struct sample *sample);
/* `field` is FIELD_REGS_USER or FIELD_REGS_INTR. */
struct register_parts sample_register_parts(const struct sample_layout *layout,
					    const struct sample *sample, enum sample_field field);
/* PERF_SAMPLE_WEIGHT, or the first of the three in PERF_SAMPLE_WEIGHT_STRUCT. */
uint64_t sample_weight(const struct sample *sample);

#endif
