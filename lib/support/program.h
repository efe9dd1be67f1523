/*
 * The start and the end of a command-line program: signals, the error message and the exit status.
 * Only main() calls these.
 */
#ifndef SUPPORT_PROGRAM_H
#define SUPPORT_PROGRAM_H

#include "support/progress.h"

enum exit_status { EXIT_NOTHING_TO_REPORT, EXIT_FINDINGS, EXIT_TROUBLE };

/*
 * Sets up the process, and returns the progress object for main() to pass down. From here on a
 * terminating signal makes the work fail with an error, so that unfinished output is removed.
 */
struct progress program_start(void);
/*
 * Prints `error` after the program's name, unless it is NULL, and returns the status for main() to
 * return. If a signal stopped the work, the process dies of it here.
 */
int program_finish(const char *name, struct progress *progress, enum exit_status status,
		   const struct error *error);

#endif
