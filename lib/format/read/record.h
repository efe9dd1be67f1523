/*
 * One record as the reader hands it out: its bytes, where it lay, and what inspect_record() found
 * in it.
 */
#ifndef FORMAT_READ_RECORD_H
#define FORMAT_READ_RECORD_H

#include "format/layouts/record.h"
#include "format/read/feature.h"

struct record {
	/* The fields of struct perf_event_header. */
	uint32_t type;
	uint16_t misc, size;
	/* The record with and without its header. Both are valid until the stream moves on. */
	struct cursor bytes, body;
	struct place place;
	/* The type of the compressed record that this one came out of, or zero. */
	uint32_t wrapper;
	/*
	 * The number of bytes that follow beyond header.size, as they do after
	 * PERF_RECORD_AUXTRACE and PERF_RECORD_HEADER_TRACING_DATA.
	 */
	uint64_t payload;
	/* Old simpleperf counts that payload in header.size, so it lies in `body` instead. */
	bool has_inline_payload;
	/* This compressed record continues a record that began in the previous one. */
	bool continues;
	/* The zstd frames that have content in this compressed record. */
	uint32_t frames;
	/* There are several, and the first is known to end where a record does. */
	bool frame_ends_record;
	/* This is false if there is only damage where a record should have been. */
	bool whole;
	enum cause flaw;
	/*
	 * For damage that perf would parse as a record header: the input ends within `size` bytes.
	 */
	bool exceeds_input;
	/*
	 * For damage: it has already shifted or changed the previous record, which perf delivered.
	 */
	bool follows_spoilt_record;
	/*
	 * The event that a kernel record belongs to, or that PERF_RECORD_HEADER_ATTR added. May be
	 * NULL.
	 */
	struct event *event;
	/* What a PERF_RECORD_HEADER_FEATURE without a flaw carries. */
	struct feature feature;
};

/* Whether the record's fields can be read. Two of the flaws leave them intact. */
static inline bool record_is_readable(const struct record *record)
{
	return record->whole && (!record->flaw || record->flaw == CAUSE_CPU_OUT_OF_RANGE ||
				 record->flaw == CAUSE_INFLATED_SIZE);
}

#endif
