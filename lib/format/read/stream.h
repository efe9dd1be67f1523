/*
 * The records of one file of a recording, in order. A compressed record is
 * handed out itself, and then the records that come out of it.
 */
#ifndef FORMAT_READ_STREAM_H
#define FORMAT_READ_STREAM_H

#include "format/read/stream_state.h"

enum step { STEP_RECORD, STEP_END, STEP_ERROR };

/* The stream must be closed even if this fails. A pipe can be streamed only once. */
bool stream_open(struct stream *stream, struct recording *recording, uint32_t part,
		 struct error *error);
void stream_close(struct stream *stream);
/* Damage comes as a record that is not `whole`, and is in the recording's findings too. */
enum step stream_next(struct stream *stream, struct record *record, struct error *error);
/* Takes the next piece of the last record's payload; it is empty when there is no more. */
bool stream_payload(struct stream *stream, struct cursor *piece, struct error *error);
/* Appends as much of that payload as the file holds. The caller has checked its size. */
bool stream_load_payload(struct stream *stream, struct buffer *out, struct error *error);

/*
 * Returns the records that are already in memory, or NULL if the next bytes need the full checks. A
 * fast path may consume a record from this cursor if it is whole, aligned, of a known type and
 * smaller than SUSPECT_RECORD_SIZE, and if the header after it is also that of a whole, aligned
 * record of a known type.
 */
static inline struct cursor *stream_buffered(struct stream *stream)
{
	if (stream->payload_left || stream->after_unknown || stream->ended || stream->owes_terminal)
		return NULL;
	return stream->wrapper ? &stream->unpacker.window.unread : &stream->window.unread;
}

#endif
