/*
 * Tells what lies where a stream expects a record, if it is none: text, zeros, or a header that has
 * moved because bytes were added or lost. Only stream.c uses this.
 */
#ifndef FORMAT_READ_STRAY_H
#define FORMAT_READ_STRAY_H

#include "format/read/stream_state.h"

/*
 * `record` has the header that comes next. If that is stray, or damage may have hit its body, the
 * record gets a flaw, and the stream moves on to where records begin again. The stream ends, with
 * no flaw, where the features of a file begin whose header does not say so.
 */
bool stray_examine(struct stream *stream, struct record *record, struct error *error);

#endif
