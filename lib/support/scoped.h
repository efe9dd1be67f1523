/*
 * Variables that release what they hold when they go out of scope, so that an early return cannot
 * leak. Each must be initialised where it is declared.
 */
#ifndef SUPPORT_SCOPED_H
#define SUPPORT_SCOPED_H

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Calls `release` with the variable's address. */
#define SCOPED(release) __attribute__((cleanup(release)))

static inline void scoped_free(void *pointer_variable)
{
	void *pointer;

	memcpy(&pointer, pointer_variable, sizeof(pointer));
	free(pointer);
}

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

#define SCOPED_FREE SCOPED(scoped_free)
#define SCOPED_FD SCOPED(scoped_close) int
#define SCOPED_DIR SCOPED(scoped_closedir) DIR *

#endif
