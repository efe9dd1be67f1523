/* Where a stream stands in its file. stream.c moves it over records, and stray.c over the rest. */
#ifndef FORMAT_READ_STREAM_STATE_H
#define FORMAT_READ_STREAM_STATE_H

#include "format/read/recording.h"
#include "format/read/unpack.h"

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
	 * The type and offset of the compressed record being unpacked. The type is zero between
	 * them.
	 */
	uint32_t wrapper;
	uint64_t wrapper_offset;
	/* The bytes of the last record's payload that have not been taken yet. */
	uint64_t payload_left;
	/* The same, if the payload lies inside the record. */
	struct cursor inline_payload;
	/* Text was found over the records, so each further one may have been hit as well. */
	bool is_overwritten;
	/* The place where a terminal first added a byte is still to be handed out. */
	bool owes_terminal;
	/* The search for a missing byte is made only once. */
	bool has_sought_lost_byte;
	/*
	 * The last record had an unknown type, and so may have had a payload that was not skipped.
	 */
	bool after_unknown;
};

#endif
