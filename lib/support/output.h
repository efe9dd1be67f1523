/* A file or directory that appears under its name whole, or not at all. */
#ifndef SUPPORT_OUTPUT_H
#define SUPPORT_OUTPUT_H

#include <stdio.h>
#include <sys/types.h>

#include "support/error.h"

struct output {
	char *path;
	/* Beside `path`. NULL when writing straight to a pipe or device. */
	char *draft;
	bool is_directory;
	mode_t permissions;
};

/* What a new file gets under the user's umask. */
mode_t output_default_permissions(void);
/* "-" is standard output. */
bool output_begin_file(struct output *output, const char *path, mode_t permissions, int *fd,
		       struct error *error);
bool output_begin_directory(struct output *output, const char *path, mode_t permissions,
			    struct error *error);
bool output_add_file(const struct output *output, const char *name, int *fd, struct error *error);
/* Gives the draft its name. An old directory is replaced only if it is a recording and nothing
 * more. */
bool output_commit(struct output *output, struct error *error);
/* Removes a draft that was not committed. */
void output_end(struct output *output);
/* Fails if writing `path` would replace or change the recording at `input`. */
bool output_spares(const char *path, const char *input, struct error *error);

/* The same for a text file. */
struct text_output {
	struct output output;
	FILE *file;
};

bool text_output_begin(struct text_output *text, const char *path, struct error *error);
bool text_output_commit(struct text_output *text, struct error *error);
void text_output_end(struct text_output *text);

#endif
