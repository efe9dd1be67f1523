/*
 * Reads and writes fields by name, at offsets that the compiler works out from the description.
 *
 * Each layout becomes a struct of byte arrays, which is never instantiated. A field that can vary
 * in size or be absent gets VARIABLE_SIZE extra bytes there. The offset of any field after it is
 * then obviously too large, and naming such a field fails to compile. Use the field reader for
 * those fields.
 */
#ifndef FORMAT_LAYOUTS_OFFSETS_H
#define FORMAT_LAYOUTS_OFFSETS_H

#include <stddef.h>

#include "format/layouts/description/vocabulary.h"
#include "format/layouts/wire.h"
#include "support/buffer.h"

enum { VARIABLE_SIZE = 1 << 16 };

/* The arguments are declarations and sums, which cannot be put in parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* clang-format off */
#define LAYOUT(name, about, ...) struct wire_##name { __VA_ARGS__ };
#define RECORD(name, type, framing, ...) struct wire_RECORD_##name { __VA_ARGS__ };
#define FEATURE(name, id, ...) struct wire_FEATURE_##name { __VA_ARGS__ };
#define FIELD(name, width, ...) uint8_t name[width __VA_ARGS__];
#define NESTED(name, of, ...) struct wire_##of name; uint8_t name##_variation[0 __VA_ARGS__];
#define VARYING(...) + VARIABLE_SIZE
#include "format/layouts/description/all.def"

#define WIRE_FIXED(bytes) \
	((bytes) + offsetof(struct { \
		_Static_assert((bytes) < VARIABLE_SIZE, "this place depends on the content"); \
		char first; \
	}, first))
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

/* `member` can lead into a nested layout, as in WIRE_OFFSET(RECORD_COMM, thread.tid). */
#define WIRE_OFFSET(layout, member) WIRE_FIXED(offsetof(struct wire_##layout, member))
#define WIRE_WIDTH(layout, member) (sizeof(((struct wire_##layout *)0)->member) % VARIABLE_SIZE)
#define WIRE_SIZE(layout) WIRE_FIXED(sizeof(struct wire_##layout))

/* `bytes` is a cursor at the start of the layout. A field beyond its end reads as zero. */
#define wire_get(bytes, layout, member) \
	cursor_number_at(bytes, WIRE_OFFSET(layout, member), WIRE_WIDTH(layout, member))
#define wire_from(bytes, layout, member) cursor_from(bytes, WIRE_OFFSET(layout, member))
/* The layout begins at `start` in the buffer. A field beyond the buffer's end is not written. */
#define wire_set(buffer, start, layout, member, value) \
	buffer_set_number(buffer, (start) + WIRE_OFFSET(layout, member), \
			  WIRE_WIDTH(layout, member), value)

/* The mask of a flag in attr_bits.flags. In a layout of bit-fields, offsets count bits. */
#define ATTR_FLAG(name) BIT(WIRE_OFFSET(attr_flags, name))

enum {
	PIPE_HEADER_SIZE = WIRE_SIZE(perf_pipe_file_header),
	FILE_HEADER_SIZE = WIRE_SIZE(perf_file_header),
	FILE_HEADER_SIZE_WITHOUT_FEATURES = WIRE_OFFSET(perf_file_header, adds_features),
	FEATURE_BITS = 8 * WIRE_WIDTH(perf_file_header, adds_features),
	SECTION_SIZE = WIRE_SIZE(perf_file_section),
	RECORD_HEADER_SIZE = WIRE_SIZE(perf_event_header),
	/* PERF_ATTR_SIZE_VER0. */
	ATTR_MIN_SIZE = WIRE_OFFSET(perf_event_attr, config2),
	BUILD_ID_MAX_SIZE = WIRE_WIDTH(build_id_sized, build_id),
	/* An entry of the build-id section, without its file name. */
	BUILD_ID_ENTRY_SIZE = WIRE_OFFSET(build_id_entry, body.filename),
};

#endif
