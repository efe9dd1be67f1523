/*
 * A stream's position in its file. stream.c advances it over records, and stray.c over anything
 * else.
 */
#ifndef FORMAT_READ_STREAM_STATE_H
#define FORMAT_READ_STREAM_STATE_H

#include "format/read/recording.h"
#include "format/read/unpack.h"

/* Random bytes usually give a header.size above this, and few valid records are so large. */
enum { SUSPECT_RECORD_SIZE = 4096 };

struct stream {
	struct recording *recording;
	uint32_t part;
	struct input input;
	/* The offset at which the records end. */
	uint64_t limit;
	/* No header states that offset, so the records end wherever the input does. */
	bool open_ended;
	bool ended;
	struct window window;
	struct unpacker unpacker;
	/*
	 * The type, offset and size of the compressed record being unpacked. The type is zero
	 * between them.
	 */
	uint32_t wrapper;
	uint64_t wrapper_offset;
	uint16_t wrapper_size;
	/* The bytes of the last record's payload that have not been taken yet. */
	uint64_t payload_left;
	/* The same, if the payload lies inside the record. */
	struct cursor inline_payload;
	/* The bytes so far that may have held records, and could not be read. */
	uint64_t skipped;
	/* The start of the latest damage, for the models, since the window moves beyond it. */
	struct buffer stray_bytes;
	/* Trust each header and stop at the first invalid one, as perf does. */
	bool stops_at_damage;
	/*
	 * The damage where a terminal first added a byte has not been returned to the caller yet.
	 */
	bool owes_terminal;
	/*
	 * The last record had an unknown type, and so may have had a payload that was not skipped.
	 */
	bool after_unknown;
};

/* A file may be streamed more than once, so each stream keeps its own sum. */
static inline void stream_count_skipped(struct stream *stream, uint64_t bytes)
{
	stream->skipped += bytes;
	/* The trial readings of transfer.c have no list of files. */
	if (stream->recording->parts)
		stream->recording->parts[stream->part].skipped = stream->skipped;
}

#endif
