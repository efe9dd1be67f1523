/* Collects small writes into large ones, and retries those that a signal cuts short. */
#include "support/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FLUSH_SIZE = 64 << 10 };

struct sink sink_over(int fd, const char *name, struct progress *progress)
{
	return (struct sink){ .fd = fd, .name = name, .progress = progress, .cut = UINT64_MAX };
}

bool sink_open_temporary(struct sink *sink, struct progress *progress, struct error *error)
{
	const char *directory = getenv("TMPDIR");
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/perfcompat.XXXXXX",
		 directory && *directory ? directory : "/tmp");
	*sink = sink_over(mkstemp(path), "a temporary file", progress);
	if (sink->fd < 0)
		return fail_errno(error, "cannot create %s", path);
	unlink(path);
	return true;
}

void sink_close(struct sink *sink)
{
	if (sink->fd >= 0)
		close(sink->fd);
	sink->fd = -1;
	free(sink->path);
	sink->path = NULL;
	buffer_free(&sink->pending);
}

static bool write_to(struct sink *sink, int fd, struct cursor bytes, struct error *error)
{
	while (bytes.left) {
		if (!progress_check(sink->progress, error))
			return false;
		ssize_t count = write(fd, bytes.at, bytes.left);

		if (count < 0 && errno != EINTR)
			return fail_errno(error, "cannot write %s", sink->name);
		if (count > 0)
			cursor_skip(&bytes, count);
	}
	return true;
}

static bool write_all(struct sink *sink, struct cursor bytes, struct error *error)
{
	if (bytes.overrun)
		return fail_memory(error);
	if (!sink->path)
		return write_to(sink, sink->fd, bytes, error);
	int fd = open(sink->path, O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0)
		return fail_errno(error, "cannot write %s", sink->name);
	bool ok = write_to(sink, fd, bytes, error);

	if (close(fd) != 0 && ok)
		return fail_errno(error, "cannot write %s", sink->name);
	return ok;
}

bool sink_put(struct sink *sink, struct cursor bytes, struct error *error)
{
	uint64_t room = sink->cut - sink_stored_size(sink);

	if (bytes.overrun)
		return fail_memory(error);
	sink->size += bytes.left;
	if (bytes.left > room)
		bytes = cursor_take(&bytes, room);
	if (sink->pending.size + bytes.left > FLUSH_SIZE && !sink_flush(sink, error))
		return false;
	if (bytes.left > FLUSH_SIZE)
		return write_all(sink, bytes, error);
	buffer_append(&sink->pending, bytes);
	return true;
}

bool sink_flush(struct sink *sink, struct error *error)
{
	bool ok = write_all(sink, buffer_view(&sink->pending), error);

	sink->pending.size = 0;
	return ok;
}

bool sink_finish(struct sink *sink, struct error *error)
{
	if (!sink_flush(sink, error))
		return false;
	if (!sink->path && close(dup(sink->fd)) != 0)
		return fail_errno(error, "cannot write %s", sink->name);
	return true;
}

bool sink_rewrite_start(struct sink *sink, struct cursor bytes, struct error *error)
{
	if (lseek(sink->fd, 0, SEEK_SET) != 0)
		return fail_errno(error, "cannot go back to the start of %s", sink->name);
	return write_all(sink, bytes, error);
}
