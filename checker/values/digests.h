/*
 * A digest for each kind of value that a recording holds. Each is a sum, so it takes no memory and
 * does not depend on the order of the records. A value of zero adds nothing, and so is the same as
 * a field that is not there.
 */
#ifndef CHECKER_VALUES_DIGESTS_H
#define CHECKER_VALUES_DIGESTS_H

#include <stdio.h>

#include "format/layouts/sample.h"
#include "support/map.h"

/* The first kinds are the fields of a sample, by their enum sample_field. */
enum value_kind {
	VALUE_SAMPLES = FIELD_COUNT,
	VALUE_LOST_COUNTS,
	VALUE_BRANCH_INDEX,
	VALUE_BRANCH_COUNTERS,
	VALUE_SIMD,
	VALUE_EVENTS,
	VALUE_EVENT_NAMES,
	VALUE_MAPPINGS,
	VALUE_BUILD_IDS,
	VALUE_KERNEL_SYMBOLS,
	VALUE_TASKS,
	VALUE_LOSSES,
	VALUE_AUX_DATA,
	VALUE_COUNTERS,
	VALUE_AGGREGATION,
	VALUE_KIND_COUNT
};

struct digests {
	uint64_t sums[VALUE_KIND_COUNT];
	/* The cpu of each PERF_RECORD_STAT was taken for an index into the CPU map. */
	bool has_cpu_indexes;
};

static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
	return scramble(hash + 1) ^ word;
}

/* Zeros at the end are left out, so the hash of nothing but zeros is zero. */
uint64_t hash_bytes(struct cursor bytes);

/*
 * `owner` is a hash of the sample or record that the value belongs to, so that the digest changes
 * if two of them exchange their values.
 */
static inline void digests_add(struct digests *digests, unsigned int kind, uint64_t owner,
			       uint64_t value)
{
	if (value)
		digests->sums[kind] += scramble(hash_word(owner, value));
}

void digests_print(const struct digests *digests, bool as_json, FILE *out);

#endif
