/* The names of the three forms that a recording takes: a file, a pipe stream or a directory. */
#ifndef FORMAT_LAYOUTS_MODE_H
#define FORMAT_LAYOUTS_MODE_H

#include "format/layouts/wire.h"

/* Indexed by `enum mode`, and ending with NULL. */
extern const char *const mode_names[];

#endif
