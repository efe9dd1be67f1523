/*
 * Variables that release what they hold when they go out of scope, so that an early return cannot
 * leak. Each must be initialised where it is declared.
 *
 * There is none for plain memory, because clang's static analyser does not see the cleanup and
 * would report a leak.
 */
#ifndef SUPPORT_SCOPED_H
#define SUPPORT_SCOPED_H

#include <dirent.h>
#include <unistd.h>

/* Calls `release` with the variable's address. */
#define SCOPED(release) __attribute__((cleanup(release)))

static inline void scoped_close(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline void scoped_closedir(DIR **directory)
{
	if (*directory)
		closedir(*directory);
}

#define SCOPED_FD SCOPED(scoped_close) int
#define SCOPED_DIR SCOPED(scoped_closedir) DIR *

#endif
