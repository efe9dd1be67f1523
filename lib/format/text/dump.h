/* Prints a recording or a jitdump in the text form, as far as it can be read. It streams. */
#ifndef FORMAT_TEXT_DUMP_H
#define FORMAT_TEXT_DUMP_H

#include <stdio.h>

#include "format/read/recording.h"

enum dump_offsets { DUMP_WITHOUT_OFFSETS, DUMP_WITH_OFFSETS };

/* Damage is not an error. It is in the recording's findings afterwards. */
bool dump_recording(struct recording *recording, enum dump_offsets offsets, FILE *out,
		    struct error *error);

#endif
