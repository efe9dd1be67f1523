/*
 * Prevents an output from overwriting a directory that holds more than a recording, or the
 * recording that is being read.
 */
#ifndef FORMAT_WRITE_DESTINATION_H
#define FORMAT_WRITE_DESTINATION_H

#include "support/output.h"

/*
 * Begins a directory recording. It replaces only a directory that holds nothing but the files
 * `data` and `data.N`.
 */
bool destination_begin_directory(struct output *output, const char *path, mode_t permissions,
				 struct error *error);
/* Fails if writing `path` would replace or change the recording at `input`. */
bool destination_spares_input(const char *path, const char *input, struct error *error);
/* Whether two outputs would be one file. It need not exist yet. */
bool destination_is_shared(const char *one, const char *other);

#endif
