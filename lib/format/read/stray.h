/*
 * Identifies what is there when a stream expects a record and finds none: text, zeros, or a header
 * that has moved because bytes were added or lost. Only stream.c uses this.
 */
#ifndef FORMAT_READ_STRAY_H
#define FORMAT_READ_STRAY_H

#include "format/read/stream_state.h"

/*
 * `record` has the next header. If that header is invalid, or damage may have hit the body, the
 * record gets a flaw, and the stream moves on to where valid records resume. If the file header
 * does not say where the features begin, the stream ends without a flaw when it reaches them.
 */
bool stray_examine(struct stream *stream, struct record *record, struct error *error);

#endif
