/* The header of a file-mode recording, with the attrs and features that it points to. */
#ifndef FORMAT_HEADER_H
#define FORMAT_HEADER_H

#include "format/recording.h"

bool header_read(struct recording *recording, struct error *error);

#endif
