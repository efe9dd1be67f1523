/*
 * Recognises a recording that was transferred as if it were text. A terminal puts a carriage return
 * before each line feed, which can be undone. A change of character encoding cannot.
 */
#ifndef FORMAT_READ_TRANSFER_H
#define FORMAT_READ_TRANSFER_H

#include "format/read/recording.h"

/* Whether a recording that begins with `start` calls for transfer_examine(), if it is a pipe. */
bool transfer_is_suspected(struct cursor start);
/*
 * Adds the finding, if there is one, and replaces the input by a restored copy where it can. The
 * recording's mode and byte order must be known, and its input must be able to seek.
 */
bool transfer_examine(struct recording *recording, struct error *error);

#endif
