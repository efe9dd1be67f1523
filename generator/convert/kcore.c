/* Copies the kcore_dir directories of a recording as they are. */
#include "generator/convert/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "format/read/open.h"
#include "support/scoped.h"

static bool copy_file(struct conversion *job, const char *name, const struct stat *status,
		      const struct output *output, struct error *error)
{
	struct progress *progress = job->source->input.progress;
	SCOPED(sink_close) struct sink copy = sink_over(-1, output->path, progress);
	SCOPED(window_free) struct window window = { 0 };
	char path[2 * PATH_MAX];
	struct input input = { -1, path, status->st_size, progress };

	snprintf(path, sizeof(path), "%s/%s", job->options->from, name);
	if (!window_init(&window, false, 0, error) ||
	    !output_add_file(output, name, &copy.fd, error))
		return false;
	/* A kcore is often more private than the samples. */
	if (fchmod(copy.fd, status->st_mode & 0777) != 0)
		return fail_errno(error, "cannot create %s/%s", output->path, name);
	while (window.end < input.size)
		if (!window_fill(&window, &input, 1, input.size, error) ||
		    !sink_put(&copy, cursor_take(&window.unread, window.unread.left), error))
			return false;
	return sink_finish(&copy, error);
}

static bool copy_directory(struct conversion *job, const char *name, const struct output *output,
			   struct error *error)
{
	char path[PATH_MAX];
	struct stat status;

	snprintf(path, sizeof(path), "%s/%s", job->options->from, name);
	SCOPED_DIR directory = opendir(path);

	if (!directory || fstat(dirfd(directory), &status) != 0)
		return fail_errno(error, "cannot list %s", path);
	snprintf(path, sizeof(path), "%s/%s", output->draft, name);
	if (mkdir(path, 0700) != 0 || chmod(path, (status.st_mode & 0777) | 0700) != 0)
		return fail_errno(error, "cannot create %s/%s", output->path, name);
	for (struct dirent *entry; (entry = readdir(directory));) {
		if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
			continue;
		snprintf(path, sizeof(path), "%s/%s", name, entry->d_name);
		bool is_file = fstatat(dirfd(directory), entry->d_name, &status, 0) == 0 &&
			       S_ISREG(status.st_mode);

		if (is_file ? !copy_file(job, path, &status, output, error)
			    : !conversion_accept_loss(
				      job, error, "%.200s is not a regular file, and is left out",
				      path))
			return false;
	}
	change_log_add(job->changes, "copied %s", name);
	return true;
}

bool kcore_copy(struct conversion *job, const struct output *output, struct error *error)
{
	SCOPED_DIR directory = opendir(job->options->from);

	if (!directory)
		return fail_errno(error, "cannot list %s", job->options->from);
	for (struct dirent *entry; (entry = readdir(directory));)
		if (recording_is_kcore_dir(entry->d_name) &&
		    !copy_directory(job, entry->d_name, output, error))
			return false;
	return true;
}
