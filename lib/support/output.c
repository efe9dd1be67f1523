#include "support/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

mode_t output_default_permissions(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static bool name_draft(struct output *output, const char *path, struct error *error)
{
	char parent[PATH_MAX];

	/* Following a link keeps it a link. */
	output->path = realpath(path, NULL);
	if (!output->path)
		output->path = strdup(path);
	if (!output->path)
		return fail_memory(error);
	snprintf(parent, sizeof(parent), "%s", output->path);
	if (asprintf(&output->draft, "%s/.perfcompat-draft.XXXXXX", dirname(parent)) >= 0)
		return true;
	output->draft = NULL;
	return fail_memory(error);
}

static bool forget_draft(struct output *output)
{
	free(output->draft);
	output->draft = NULL;
	return false;
}

bool output_begin_file(struct output *output, const char *path, mode_t permissions, int *fd,
		       struct error *error)
{
	bool is_stdout = strcmp(path, "-") == 0;
	struct stat status;

	*output = (struct output){ .permissions = permissions };
	if (is_stdout || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
		*fd = is_stdout ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CLOEXEC);
		return *fd >= 0 || fail_errno(error, "cannot write %s", path);
	}
	if (!name_draft(output, path, error))
		return false;
	*fd = mkostemp(output->draft, O_CLOEXEC);
	return *fd >= 0 || fail_errno(error, "cannot create %s", path) || forget_draft(output);
}

static bool is_recording_file(const char *name)
{
	return strcmp(name, "data") == 0 || (strncmp(name, "data.", 5) == 0 && name[5] &&
					     !name[5 + strspn(name + 5, "0123456789")]);
}

/* Whether the directory holds nothing but a recording's files, which it may remove on the way. */
static bool sweep_directory(const char *path, bool remove_files)
{
	DIR *directory = opendir(path);
	bool only_recording = directory != NULL;

	for (struct dirent *entry; directory && (entry = readdir(directory));) {
		if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
			continue;
		if (!is_recording_file(entry->d_name))
			only_recording = false;
		else if (remove_files)
			unlinkat(dirfd(directory), entry->d_name, 0);
	}
	if (directory)
		closedir(directory);
	return only_recording;
}

bool output_begin_directory(struct output *output, const char *path, mode_t permissions,
			    struct error *error)
{
	*output = (struct output){ .is_directory = true, .permissions = permissions };
	if (access(path, F_OK) == 0 && !sweep_directory(path, false))
		return fail(error,
			    "%s exists and is not a directory recording; choose another name",
			    path);
	if (!name_draft(output, path, error))
		return false;
	return mkdtemp(output->draft) || fail_errno(error, "cannot create %s", path) ||
	       forget_draft(output);
}

bool output_add_file(const struct output *output, const char *name, int *fd, struct error *error)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", output->draft, name);
	*fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return (*fd >= 0 && fchmod(*fd, output->permissions) == 0) ||
	       fail_errno(error, "cannot create %s/%s", output->path, name);
}

bool output_commit(struct output *output, struct error *error)
{
	mode_t permissions = output->permissions;

	if (!output->draft)
		return true;
	/* Whoever may read the files may enter their directory. */
	if (output->is_directory)
		permissions |= 0700 | (permissions & 0044) >> 2;
	if (chmod(output->draft, permissions) != 0)
		return fail_errno(error, "cannot set the permissions of %s", output->path);
	if (rename(output->draft, output->path) == 0) {
		forget_draft(output);
		return true;
	}
	/* The old directory takes the draft's name, and is removed as a draft. */
	if (output->is_directory && (errno == ENOTEMPTY || errno == EEXIST) &&
	    renameat2(AT_FDCWD, output->draft, AT_FDCWD, output->path, RENAME_EXCHANGE) == 0)
		return true;
	return fail_errno(error, "cannot put %s in place", output->path);
}

void output_end(struct output *output)
{
	if (output->draft && output->is_directory)
		sweep_directory(output->draft, true);
	if (output->draft)
		remove(output->draft);
	forget_draft(output);
	free(output->path);
	output->path = NULL;
}

static bool same_file(const char *left, const char *right)
{
	struct stat first, second;

	return (strcmp(left, "-") == 0 ? fstat(STDIN_FILENO, &first) : stat(left, &first)) == 0 &&
	       stat(right, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino && !S_ISCHR(first.st_mode);
}

/* Whether `path` is, or would be, a file of the recording in `directory`. */
static bool is_part_of(const char *path, const char *directory)
{
	char real[PATH_MAX];

	if (!realpath(path, real))
		snprintf(real, sizeof(real), "%s", path);
	const char *slash = strrchr(real, '/');

	return strncmp(slash ? slash + 1 : real, "data", 4) == 0 &&
	       same_file(directory, dirname(real));
}

bool output_spares(const char *path, const char *input, struct error *error)
{
	if (strcmp(path, "-") != 0 &&
	    (same_file(input, path) || is_part_of(path, input) || is_part_of(input, path)))
		return fail(error, "writing %s would change the input, %s; choose another name",
			    path, input);
	return true;
}

bool text_output_begin(struct text_output *text, const char *path, struct error *error)
{
	int fd;

	if (!output_begin_file(&text->output, path, output_default_permissions(), &fd, error))
		return false;
	text->file = fdopen(fd, "w");
	if (!text->file)
		close(fd);
	return text->file || fail_memory(error);
}

bool text_output_commit(struct text_output *text, struct error *error)
{
	if (text->file && (fflush(text->file) != 0 || ferror(text->file)))
		return fail_errno(error, "cannot write %s",
				  text->output.path ? text->output.path : "the samples");
	return output_commit(&text->output, error);
}

void text_output_end(struct text_output *text)
{
	if (text->file)
		fclose(text->file);
	text->file = NULL;
	output_end(&text->output);
}
