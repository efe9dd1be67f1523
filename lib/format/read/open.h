/* Opens a recording in any of its forms, and reads all that comes before its records. */
#ifndef FORMAT_READ_OPEN_H
#define FORMAT_READ_OPEN_H

#include "format/read/recording.h"

/*
 * Opens the file, directory or pipe at `path`; "-" is standard input. With `rereadable`, a pipe is
 * first copied to a temporary file, so that it can be streamed more than once. `progress` may be
 * NULL.
 *
 * Input that is damaged, or is no recording at all, opens successfully and has findings.
 */
bool recording_open(const char *path, bool rereadable, struct progress *progress,
		    struct recording **recording, struct error *error);
/* Whether this entry of a directory recording is its kcore_dir, or a guest's kcore_dir__PID. */
bool recording_is_kcore_dir(const char *name);

#endif
