/*
 * Creates, renames and removes the temporary files and directories ("drafts") that outputs are
 * written to.
 */
#include "support/output.h"

#include "support/scoped.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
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

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status;
	(void)type;
	(void)place;
	remove(path);
	return 0;
}

/* Only a draft has subdirectories, since a directory that holds one is never replaced. */
static void empty_draft_directory(const struct output *output)
{
	SCOPED_DIR directory = opendir(output->draft);
	char path[PATH_MAX];
	struct stat status;

	for (struct dirent *entry; directory && (entry = readdir(directory));) {
		snprintf(path, sizeof(path), "%s/%s", output->draft, entry->d_name);
		if (output->owns_name(entry->d_name))
			unlink(path);
		else if (entry->d_name[0] != '.' && lstat(path, &status) == 0 &&
			 S_ISDIR(status.st_mode))
			nftw(path, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
	}
}

static void remove_draft(const void *subject)
{
	const struct output *output = subject;

	if (output->owns_name)
		empty_draft_directory(output);
	remove(output->draft);
}

/* The draft is watched before it exists, so that there is no moment at which a kill leaves it. */
static bool name_draft(struct output *output, const char *path, struct error *error)
{
	char parent[PATH_MAX];
	unsigned long long tag;

	/* If the path is a symbolic link, its target is replaced and the link stays. */
	output->path = realpath(path, NULL);
	if (!output->path && errno == ELOOP)
		return fail_errno(error, "cannot write %s", path);
	if (!output->path)
		output->path = strdup(path);
	if (!output->path)
		return fail_memory(error);
	if (getentropy(&tag, sizeof(tag)) != 0)
		return fail_errno(error, "cannot make a temporary name for %s", path);
	snprintf(parent, sizeof(parent), "%s", output->path);
	if (asprintf(&output->draft, "%s/.perfcompat-draft.%llx", dirname(parent), tag) < 0) {
		output->draft = NULL;
		return fail_memory(error);
	}
	output->watchdog = watchdog_start(remove_draft, output);
	return true;
}

static void forget_draft(struct output *output)
{
	watchdog_dismiss(&output->watchdog);
	free(output->draft);
	output->draft = NULL;
}

bool output_begin_file(struct output *output, const char *path, mode_t permissions, int *fd,
		       struct error *error)
{
	bool is_stdout = strcmp(path, "-") == 0;
	struct stat status;

	*output = (struct output){ .permissions = permissions };
	if (is_stdout || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
		*fd = is_stdout ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CLOEXEC);
		if (*fd < 0)
			return fail_errno(error, "cannot write %s", path);
		return true;
	}
	if (!name_draft(output, path, error))
		return false;
	*fd = open(output->draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (*fd < 0) {
		error_set(error, errno, "cannot create %s", path);
		forget_draft(output);
		return false;
	}
	return true;
}

bool output_may_replace_directory(const char *path, output_name_filter *owns_name)
{
	if (access(path, F_OK) != 0)
		return true;
	SCOPED_DIR directory = opendir(path);

	if (!directory)
		return false;
	for (struct dirent *entry; (entry = readdir(directory));) {
		const char *name = entry->d_name;

		if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !owns_name(name))
			return false;
	}
	return true;
}

bool output_begin_directory(struct output *output, const char *path, mode_t permissions,
			    output_name_filter *owns_name, struct error *error)
{
	*output = (struct output){ .permissions = permissions, .owns_name = owns_name };
	if (!name_draft(output, path, error))
		return false;
	if (mkdir(output->draft, 0700) != 0) {
		error_set(error, errno, "cannot create %s", path);
		forget_draft(output);
		return false;
	}
	return true;
}

bool output_add_file(const struct output *output, const char *name, int *fd, struct error *error)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", output->draft, name);
	*fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (*fd < 0 || fchmod(*fd, output->permissions) != 0)
		return fail_errno(error, "cannot create %s/%s", output->path, name);
	return true;
}

bool output_commit(struct output *output, struct error *error)
{
	bool is_directory = output->owns_name != NULL;
	mode_t permissions = output->permissions;

	if (!output->draft)
		return true;
	/* Whoever may read the files may enter their directory. */
	if (is_directory)
		permissions |= 0700 | (permissions & 0044) >> 2;
	if (chmod(output->draft, permissions) != 0)
		return fail_errno(error, "cannot set the permissions of %s", output->path);
	if (rename(output->draft, output->path) == 0) {
		forget_draft(output);
		return true;
	}
	/*
	 * rename() cannot replace a directory that holds files. After an exchange the old
	 * directory has the draft's name, so output_end() removes it.
	 */
	if (is_directory && (errno == ENOTEMPTY || errno == EEXIST) &&
	    renameat2(AT_FDCWD, output->draft, AT_FDCWD, output->path, RENAME_EXCHANGE) == 0)
		return true;
	return fail_errno(error, "cannot rename the finished output to %s", output->path);
}

void output_end(struct output *output)
{
	if (output->draft)
		remove_draft(output);
	forget_draft(output);
	free(output->path);
	output->path = NULL;
}
