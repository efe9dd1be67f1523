/* Reads a file whose header was never written, or was overwritten with text. */
#ifndef FORMAT_READ_SALVAGE_H
#define FORMAT_READ_SALVAGE_H

#include "format/read/recording.h"

/*
 * Both add the findings, and set `has_records` if the records and their events can be found. The
 * input must be able to seek.
 */
bool salvage_blank_header(struct recording *recording, struct error *error);
/* For a file that begins with text or zeros. It adds no finding unless records follow. */
bool salvage_without_magic(struct recording *recording, struct error *error);

#endif
