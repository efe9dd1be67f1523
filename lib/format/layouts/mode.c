/* The words for a recording's form, as options and reports spell them. */
#include "format/layouts/mode.h"

#include <stddef.h>

const char *const mode_names[] = { "file", "pipe", "dir", NULL };
