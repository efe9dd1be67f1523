/*
 * Makes a half-added field or bit fail to compile. This file has no code.
 *
 * Record types and features need no assertion here: layout.c names each one's history row, and the
 * row names its type.
 */
#include "format/layouts/layout.h"

/* The arguments are parts of a sum, which parentheses would spoil. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* clang-format off */

/* The bits that the rows of history.def add to each word of the attr. */
#define ROW(id, name, kind, value, ...) | ((kind) == WANTED_KIND ? (uint64_t)(value) : 0)

#define WANTED_KIND KIND_SAMPLE_TYPE
_Static_assert(BIT(FIELD_COUNT) - 1 == (ANCIENT_SAMPLE_TYPE
#include "format/history/history.def"
	), "each bit of sample_type needs an entry in constants.def and a row in history.def");
#undef WANTED_KIND

#define WANTED_KIND KIND_FLAG
_Static_assert(ATTR_FLAG(__reserved_1) - 1 == (ANCIENT_FLAGS
#include "format/history/history.def"
	), "each flag of the attr needs a bit-field in attr.def and a row in history.def");
#undef WANTED_KIND

/* ALL_read_format and so on: every bit that constants.def names. */
enum {
#define CONSTANTS(list, kind, about, ...) ALL_##list = 0 __VA_ARGS__,
#define CONSTANT(prefix, name, value, ...) | (value)
#define SAMPLE_TYPE_BIT(...)
#include "format/layouts/description/all.def"
};

#define WANTED_KIND KIND_READ_FORMAT
_Static_assert(ALL_read_format == (ANCIENT_READ_FORMAT
#include "format/history/history.def"
	), "each bit of read_format needs an entry in constants.def and a row in history.def");
#undef WANTED_KIND

#define WANTED_KIND KIND_BRANCH_TYPE
_Static_assert(ALL_branch_sample_type == (ANCIENT_BRANCH_TYPE
#include "format/history/history.def"
	), "each bit of branch_sample_type needs an entry in constants.def and a row in history.def");
#undef WANTED_KIND

#define WANTED_KIND KIND_AUX_ACTION
_Static_assert(ALL_aux_action == (0
#include "format/history/history.def"
	), "each bit of aux_action needs an entry in constants.def and a row in history.def");
#undef WANTED_KIND
#undef ROW

/* Exactly one row has the attr's full size, and none has more. */
#define ROW(id, name, kind, value, ...) \
	+ ((kind) == KIND_ATTR_SIZE) * (((value) >= WIRE_SIZE(perf_event_attr)) + ((value) > WIRE_SIZE(perf_event_attr)))
_Static_assert(1 == 0
#include "format/history/history.def"
	, "each size of the attr needs its fields in attr.def and a row in history.def");
#undef ROW

/* The sum is the same as the mask only if no bit comes twice. */
#define RECORD(name, type, framing, ...) __VA_ARGS__
#define FIELD(name, width, ...) __VA_ARGS__
#define NESTED(name, of, ...) __VA_ARGS__
#define SAMPLE_BIT(name) + BIT(FIELD_##name)
_Static_assert(BIT(FIELD_COUNT) - 1 == 0
#include "format/layouts/description/all.def"
	, "each bit of sample_type needs exactly one field of RECORD(SAMPLE) in sample.def");

enum {
	SAMPLE_FIELD_COUNT = 0
#define RECORD(name, type, framing, ...) + (RECORD_##name == RECORD_SAMPLE) * (0 __VA_ARGS__)
#define FIELD(...) + 1
#define NESTED(...) + 1
#include "format/layouts/description/all.def"
};
_Static_assert((int)SAMPLE_FIELD_COUNT == FIELD_COUNT, "each field of RECORD(SAMPLE) needs an IF_SAMPLE");

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

/* In a layout of bit-fields, sizes count bits. A new member takes its bits from the reserved. */
#define FILLS_WORD(layout, bits) \
	_Static_assert(WIRE_SIZE(layout) == (bits), \
		       "the members of " #layout " must fill their word")
FILLS_WORD(attr_flags, 64);
FILLS_WORD(branch_flags, 64);
FILLS_WORD(perf_sample_weight, 64);
FILLS_WORD(perf_mem_data_src, 64);
FILLS_WORD(bpf_prog_flags, 32);
