/* One record, and what the format says about each type. */
#ifndef FORMAT_LAYOUTS_RECORD_H
#define FORMAT_LAYOUTS_RECORD_H

#include "format/layouts/wire.h"
#include "support/buffer.h"

struct record_header {
	uint32_t type;
	uint16_t misc, size;
};

struct record_kind {
	const char *name;
	/* The least size of the body, the sample-id trailer apart. */
	uint16_t fixed;
	/* A NUL-terminated string follows the fixed part. */
	bool has_string;
	/* If not zero, the fixed part ends with a count of elements of this size. */
	uint16_t element;
	/* Released writers leave its size unaligned. */
	bool legacy_size;
};

/* NULL for a type that no release knows. */
const struct record_kind *record_kind(uint32_t type);
const char *record_name(uint32_t type);
/* Whether the body holds all that its type and its own counts promise. */
bool record_is_complete(uint32_t type, struct cursor body);
bool record_may_be_unaligned(uint32_t type);

/* Starts a record in an emptied buffer. */
void record_begin(struct buffer *out, uint32_t type, uint16_t misc);
/* Fills in the size. The result is overrun if the record is too large or memory ran out. */
struct cursor record_end(struct buffer *out);

static inline struct record_header record_header_read(struct cursor *cursor)
{
	struct cursor bytes = cursor_take(cursor, RECORD_HEADER_SIZE);
	struct record_header header;

	header.type = cursor_u32(&bytes);
	header.misc = cursor_u16(&bytes);
	header.size = cursor_u16(&bytes);
	return header;
}

static inline bool record_is_compressed(uint32_t type)
{
	return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

static inline bool record_is_simpleperf(uint32_t type)
{
	return type - SIMPLEPERF_FIRST_RECORD < SIMPLEPERF_RANGE;
}

#endif
