/* Buffered writing to one file descriptor. */
#ifndef SUPPORT_SINK_H
#define SUPPORT_SINK_H

#include "support/buffer.h"
#include "support/error.h"

struct sink {
	int fd;
	const char *name;
	struct buffer pending;
	/* Bytes accepted so far. Those from `cut` on are counted but never written. */
	uint64_t size, cut;
};

/* Takes over `fd`. `name` is for messages and must outlive the sink. */
struct sink sink_over(int fd, const char *name);
/* A file without a name, in TMPDIR. */
bool sink_open_temporary(struct sink *sink, struct error *error);
/* Discards what was not flushed. */
void sink_close(struct sink *sink);
bool sink_put(struct sink *sink, struct cursor bytes, struct error *error);
bool sink_flush(struct sink *sink, struct error *error);
/* Overwrites the beginning of a flushed file. */
bool sink_rewrite_start(struct sink *sink, struct cursor bytes, struct error *error);

static inline uint64_t sink_stored_size(const struct sink *sink)
{
	return sink->size < sink->cut ? sink->size : sink->cut;
}

#endif
