/*
 * Decides which paths belong to a recording. In perf's directory form, the header is in a file
 * named `data` and each recording thread writes a `data.N`.
 */
#include "format/write/destination.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/read/open.h"

static bool is_recording_file(const char *name)
{
	if (strcmp(name, "data") == 0)
		return true;
	if (strncmp(name, "data.", strlen("data.")) != 0)
		return false;
	const char *number = name + strlen("data.");

	return *number && strspn(number, "0123456789") == strlen(number);
}

bool destination_begin_directory(struct output *output, const char *path, mode_t permissions,
				 struct error *error)
{
	if (!output_may_replace_directory(path, is_recording_file))
		return fail(error,
			    "%s exists and is not a directory recording; choose another name",
			    path);
	return output_begin_directory(output, path, permissions, is_recording_file, error);
}

/* `left` may be "-", for standard input. Writing a terminal or /dev/null changes no input. */
static bool same_file(const char *left, const char *right)
{
	struct stat first, second;
	int result = strcmp(left, "-") == 0 ? fstat(STDIN_FILENO, &first) : stat(left, &first);

	if (result != 0 || stat(right, &second) != 0 || S_ISCHR(first.st_mode))
		return false;
	return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* Whether `path` is, or would be, a file of the recording in `directory`. */
static bool is_part_of(const char *path, const char *directory)
{
	char real[PATH_MAX];

	if (!realpath(path, real))
		snprintf(real, sizeof(real), "%s", path);
	const char *slash = strrchr(real, '/');
	const char *name = slash ? slash + 1 : real;
	bool has_own_name =
		strncmp(name, "data", strlen("data")) == 0 || recording_is_kcore_dir(name);
	char *parent = dirname(real);

	if (has_own_name && same_file(directory, parent))
		return true;
	slash = strrchr(parent, '/');
	return recording_is_kcore_dir(slash ? slash + 1 : parent) &&
	       same_file(directory, dirname(parent));
}

bool destination_spares_input(const char *path, const char *input, struct error *error)
{
	if (strcmp(path, "-") == 0)
		return true;
	if (same_file(input, path) || is_part_of(path, input) || is_part_of(input, path))
		return fail(error, "writing %s would change the input, %s; choose another name",
			    path, input);
	return true;
}

bool destination_is_shared(const char *one, const char *other)
{
	char paths[4][PATH_MAX];

	if (strcmp(one, "-") == 0 || strcmp(other, "-") == 0)
		return strcmp(one, other) == 0;
	if (access(one, F_OK) == 0)
		return same_file(one, other);
	/* basename() and dirname() each change their argument. */
	for (size_t i = 0; i < sizeof(paths) / sizeof(*paths); i++)
		snprintf(paths[i], PATH_MAX, "%s", i % 2 ? other : one);
	return strcmp(basename(paths[0]), basename(paths[1])) == 0 &&
	       same_file(dirname(paths[2]), dirname(paths[3]));
}
