/*
 * A file or directory that appears under its name whole, or not at all. It is written as a draft
 * beside its final path, and renamed when it is committed.
 */
#ifndef SUPPORT_OUTPUT_H
#define SUPPORT_OUTPUT_H

#include <sys/types.h>

#include "support/error.h"
#include "support/watchdog.h"

/* Says whether a file of this name belongs to the output, and so may be removed with it. */
typedef bool output_name_filter(const char *name);

struct output {
	char *path;
	/* The draft's path. It is NULL when the bytes go straight to a pipe or device. */
	char *draft;
	mode_t permissions;
	/* Set for a directory, and NULL for a file. */
	output_name_filter *owns_name;
	/* It removes the draft if the program is killed. */
	struct watchdog watchdog;
};

/* The permissions that a new file gets under the user's umask. */
mode_t output_default_permissions(void);
/* The path "-" is standard output. The caller closes `*fd`. */
bool output_begin_file(struct output *output, const char *path, mode_t permissions, int *fd,
		       struct error *error);
/* Whether `path` is free, or is a directory in which `owns_name` accepts every file. */
bool output_may_replace_directory(const char *path, output_name_filter *owns_name);
/* Committing replaces a directory that is already at `path`, so ask the function above first. */
bool output_begin_directory(struct output *output, const char *path, mode_t permissions,
			    output_name_filter *owns_name, struct error *error);
/* Creates a file in a directory output. The caller closes `*fd`. */
bool output_add_file(const struct output *output, const char *name, int *fd, struct error *error);
/* Gives the draft its final name. */
bool output_commit(struct output *output, struct error *error);
/* Releases the output, and removes a draft that was not committed. */
void output_end(struct output *output);

#endif
