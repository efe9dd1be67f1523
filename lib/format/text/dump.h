/* Prints a recording in the text form, as far as it can be read, in constant memory. */
#ifndef FORMAT_TEXT_DUMP_H
#define FORMAT_TEXT_DUMP_H

#include <stdio.h>

#include "format/read/recording.h"

/* Damage is no error. It is in the recording's findings afterwards. */
bool dump_recording(struct recording *recording, FILE *out, struct error *error);

#endif
