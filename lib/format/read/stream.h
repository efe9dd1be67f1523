/*
 * The records of one file of a recording, in order. A compressed record is
 * handed out itself, and then the records that come out of it.
 */
#ifndef FORMAT_READ_STREAM_H
#define FORMAT_READ_STREAM_H

#include "format/read/recording.h"
#include "format/read/unpack.h"

enum step { STEP_RECORD, STEP_END, STEP_ERROR };

struct stream {
	struct recording *recording;
	uint32_t part;
	struct input input;
	/* Where the records end; `open_ended` if that is wherever the input does. */
	uint64_t limit;
	bool open_ended, ended;
	struct window window;
	struct unpacker unpacker;
	/* The compressed record being unpacked; zero between them. */
	uint32_t wrapper;
	uint64_t wrapper_offset;
	uint64_t payload_left;
	bool after_unknown;
};

bool stream_open(struct stream *stream, struct recording *recording, uint32_t part,
		 struct error *error);
void stream_close(struct stream *stream);
/* Damage comes as a record that is not `whole`, and is in the recording's findings too. */
enum step stream_next(struct stream *stream, struct record *record, struct error *error);
/* The next piece of the last record's payload; empty when there is no more. */
bool stream_payload(struct stream *stream, struct cursor *piece, struct error *error);

/*
 * The records that are already in memory. A caller that is in a hurry may consume
 * whole, aligned ones of known types from this cursor. NULL before a payload.
 */
static inline struct cursor *stream_buffered(struct stream *stream)
{
	if (stream->payload_left || stream->after_unknown || stream->ended)
		return NULL;
	return stream->wrapper ? &stream->unpacker.window.unread : &stream->window.unread;
}

#endif
