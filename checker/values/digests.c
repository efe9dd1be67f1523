/* Names the kinds of value, and prints the digest of each that the recording has. */
#include "checker/values/digests.h"

#include <inttypes.h>

#include "support/json_stream.h"

static const char *const names[VALUE_KIND_COUNT] = {
	[VALUE_SAMPLES] = "samples",
	[VALUE_LOST_COUNTS] = "lost counts",
	[VALUE_BRANCH_INDEX] = "branch index",
	[VALUE_BRANCH_COUNTERS] = "branch counters",
	[VALUE_SIMD] = "SIMD registers",
	[VALUE_EVENTS] = "events",
	[VALUE_EVENT_NAMES] = "event names",
	[VALUE_MAPPINGS] = "mappings",
	[VALUE_BUILD_IDS] = "build ids",
	[VALUE_KERNEL_SYMBOLS] = "kernel symbols",
	[VALUE_TASKS] = "tasks",
	[VALUE_LOSSES] = "reported losses",
	[VALUE_AUX_DATA] = "AUX data",
	[VALUE_COUNTERS] = "counters",
	[VALUE_AGGREGATION] = "aggregation",
};

static const char *name_of(unsigned int kind)
{
	return kind < FIELD_COUNT ? sample_field_name(kind) : names[kind];
}

uint64_t hash_bytes(struct cursor bytes)
{
	uint64_t hash = 0;

	bytes = cursor_without_trailing_zeros(bytes);
	while (bytes.left >= sizeof(uint64_t))
		hash = hash_word(hash, cursor_u64(&bytes));
	while (bytes.left)
		hash = hash_word(hash, cursor_u8(&bytes));
	return hash;
}

static void print_as_json(const struct digests *digests, FILE *out)
{
	struct json_stream stream = { .out = out }, *json = &stream;

	json_stream_begin_document(json);
	json_stream_open_object(json, "values");
	for (unsigned int kind = 0; kind < VALUE_KIND_COUNT; kind++) {
		char digits[sizeof("0123456789abcdef")];

		if (!digests->sums[kind])
			continue;
		snprintf(digits, sizeof(digits), "%016" PRIx64, digests->sums[kind]);
		json_stream_string(json, name_of(kind), digits);
	}
	json_stream_close(json);
	json_stream_flag(json, "stat_cpu_is_index", digests->has_cpu_indexes);
	json_stream_end_document(json);
}

void digests_print(const struct digests *digests, bool as_json, FILE *out)
{
	if (as_json) {
		print_as_json(digests, out);
		return;
	}
	for (unsigned int kind = 0; kind < VALUE_KIND_COUNT; kind++)
		if (digests->sums[kind])
			fprintf(out, "%016" PRIx64 "  %s\n", digests->sums[kind], name_of(kind));
}
