/* struct perf_event_header, and the operations that apply to records of every type. */
#ifndef FORMAT_LAYOUTS_RECORD_H
#define FORMAT_LAYOUTS_RECORD_H

#include "format/layouts/layout.h"

struct record_header {
	uint32_t type;
	uint16_t misc, size;
};

/* "unknown" or "simpleperf" for a type that no release of perf knows. */
const char *record_name(uint32_t type);
/* Whether the body of a known type holds all that its layout and its own counts promise. */
bool record_is_complete(uint32_t type, struct cursor body, const struct layout_context *context);
bool record_may_be_unaligned(uint32_t type);
/* The number of bytes that follow the record beyond its header.size. */
uint64_t record_payload_size(uint32_t type, struct cursor body);
/* The number of ring buffers that the body of a PERF_RECORD_ID_INDEX names. */
uint64_t record_ring_buffer_count(struct cursor id_index);
/*
 * The body of a kernel record without any stray bytes after its sample_id, assuming that the
 * sample_id directly follows the content. Only the three types whose size some kernels overstate
 * are cut; see evsel__event_size().
 */
struct cursor record_without_inflation(uint32_t type, struct cursor body, size_t trailer_size);

/* Starts a record in an emptied buffer. */
void record_begin(struct buffer *out, uint32_t type, uint16_t misc);
/* Fills in the size. The result is overrun if the record is too large or memory ran out. */
struct cursor record_end(struct buffer *out);

static inline struct record_header record_header_read(struct cursor *cursor)
{
	struct cursor bytes = cursor_take(cursor, RECORD_HEADER_SIZE);

	return (struct record_header){
		.type = wire_get(bytes, perf_event_header, type),
		.misc = wire_get(bytes, perf_event_header, misc),
		.size = wire_get(bytes, perf_event_header, size),
	};
}

static inline uint32_t record_type_of(struct cursor record)
{
	return wire_get(record, perf_event_header, type);
}

static inline bool record_is_compressed(uint32_t type)
{
	return (type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2) && record_kind(type);
}

static inline bool misc_is_guest(uint16_t misc)
{
	return (misc & MISC_CPUMODE_MASK) == MISC_GUEST_KERNEL ||
	       (misc & MISC_CPUMODE_MASK) == MISC_GUEST_USER;
}

static inline bool record_is_simpleperf(uint32_t type)
{
	return type - SIMPLEPERF_FIRST_RECORD < SIMPLEPERF_RANGE;
}

#endif
