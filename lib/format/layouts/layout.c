/*
 * Expands the description into the tables of layout.h. A record type or feature names its history
 * row here, and each row names its type, so that neither compiles without the other.
 */
#include "format/layouts/layout.h"

const char *const context_value_names[CONTEXT_VALUE_END] = {
	[CONTEXT_VALUE_MISC] = "misc",
	[CONTEXT_VALUE_PAYLOAD_SIZE] = "the payload's size",
	[CONTEXT_VALUE_SAMPLE_TYPE] = "sample_type",
	[CONTEXT_VALUE_READ_FORMAT] = "read_format",
	[CONTEXT_VALUE_BRANCH_TYPE] = "branch_sample_type",
	[CONTEXT_VALUE_USER_REGS] = "bits in sample_regs_user",
	[CONTEXT_VALUE_INTR_REGS] = "bits in sample_regs_intr",
	[CONTEXT_VALUE_SIMD_ENABLED] = "the attr's sample_simd fields",
	[CONTEXT_VALUE_CPUS_AVAIL] = "nr_cpus_avail of NRCPUS",
	[CONTEXT_VALUE_CPUS_ONLINE] = "nr_cpus_online of NRCPUS",
};

/* clang-format off */
#define LAYOUT(id, text, ...) \
	const struct layout layout_##id = { #id, text, (const struct field[]){ __VA_ARGS__ { 0 } } };
#define RECORD(name, type, framing, ...) LAYOUT(RECORD_##name, NULL, __VA_ARGS__)
#define FEATURE(name, id, ...) LAYOUT(FEATURE_##name, NULL, __VA_ARGS__)
#define FIELD(id, size, ...) { .name = #id, .width = (size), __VA_ARGS__ },
#define NESTED(id, of, ...) FIELD(id, sizeof(struct wire_##of), __VA_ARGS__)
#define VARYING(...) __VA_ARGS__,
#define DETAIL(...) __VA_ARGS__,
#define CONSTANTS(id, kind, text, ...) \
	const struct constants constants_##id = \
		{ #id, kind, text, (const struct constant[]){ __VA_ARGS__ { 0 } } };
#define CONSTANT(prefix, id, number, ...) { .name = #id, .value = (number), __VA_ARGS__ },
#define SAMPLE_TYPE_BIT(id, bit, ...) { .name = #id, .value = BIT(bit), __VA_ARGS__ },
#include "format/layouts/description/all.def"

const struct layout *const all_layouts[] = {
#define LAYOUT(name, ...) &layout_##name,
#define RECORD(name, ...) &layout_RECORD_##name,
#define FEATURE(name, ...) &layout_FEATURE_##name,
#include "format/layouts/description/all.def"
	NULL
};

const struct constants *const all_constants[] = {
#define CONSTANTS(name, ...) &constants_##name,
#include "format/layouts/description/all.def"
	NULL
};

/* Two types or features with one number would otherwise overwrite each other. */
#pragma GCC diagnostic error "-Woverride-init"
#define WITHOUT_PARENTHESES(...) __VA_ARGS__

static const struct record_kind record_kinds[RECORD_TYPE_END] = {
#define RECORD(id, type, framing, ...) \
	[RECORD_##id] = { .name = #id, .body = &layout_RECORD_##id, \
			  .row = &history[ROW_RECORD_##id], WITHOUT_PARENTHESES framing },
#include "format/layouts/description/all.def"
};

static const struct feature_kind feature_kinds[FEATURE_ID_END] = {
#define FEATURE(id, number, ...) \
	[FEATURE_##id] = { #id, &layout_FEATURE_##id, &history[ROW_FEATURE_##id] },
#include "format/layouts/description/all.def"
};
/* clang-format on */

static bool is_in_use(const struct row *row)
{
	return row && !history_is_without[row - history];
}

const struct record_kind *record_kind(uint32_t type)
{
	if (type >= RECORD_TYPE_END || !is_in_use(record_kinds[type].row))
		return NULL;
	return &record_kinds[type];
}

const struct feature_kind *feature_kind(uint64_t id)
{
	if (id >= FEATURE_ID_END || !is_in_use(feature_kinds[id].row))
		return NULL;
	return &feature_kinds[id];
}
