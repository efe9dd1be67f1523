/* Buffered writing to one file descriptor. A sink can also pretend that its file was cut short. */
#ifndef SUPPORT_SINK_H
#define SUPPORT_SINK_H

#include "support/buffer.h"
#include "support/progress.h"

struct sink {
	int fd;
	/*
	 * If this is set, there is no `fd`, and the file is opened for each write. A process may
	 * have more such sinks than file descriptors.
	 */
	char *path;
	const char *name;
	struct progress *progress;
	struct buffer pending;
	/* The number of bytes accepted so far. */
	uint64_t size;
	/* Bytes from this offset on are counted in `size`, but never written. */
	uint64_t cut;
};

/* Takes over `fd`. `name` is for messages and must outlive the sink. */
struct sink sink_over(int fd, const char *name, struct progress *progress);
/* Opens a file without a name, in TMPDIR. */
bool sink_open_temporary(struct sink *sink, struct progress *progress, struct error *error);
/* Discards what was not flushed. */
void sink_close(struct sink *sink);
/* A cursor that is overrun, as the view of a failed buffer is, counts as a lack of memory. */
bool sink_put(struct sink *sink, struct cursor bytes, struct error *error);
bool sink_flush(struct sink *sink, struct error *error);
/* Flushes, and fails for a full disk that the file system reports only on close(). */
bool sink_finish(struct sink *sink, struct error *error);
/* Overwrites the beginning of a flushed file. On a pipe, the error's code is ESPIPE. */
bool sink_rewrite_start(struct sink *sink, struct cursor bytes, struct error *error);

/* The size that the file has once it is flushed. */
static inline uint64_t sink_stored_size(const struct sink *sink)
{
	return sink->size < sink->cut ? sink->size : sink->cut;
}

#endif
