/*
 * A sliding view of a file or pipe. It reads rather than maps, so that memory
 * stays constant and a file that shrinks is an error, not a signal.
 */
#ifndef SUPPORT_WINDOW_H
#define SUPPORT_WINDOW_H

#include "support/buffer.h"
#include "support/progress.h"

/* This holds two items of 64 KiB, yet is small enough to stay in the CPU's cache. */
enum { WINDOW_SIZE = 128 << 10 };

/* A file or a pipe. */
struct input {
	/*
	 * If this is negative, `name` is opened for each read. A process may have more such inputs
	 * than file descriptors.
	 */
	int fd;
	const char *name;
	/* This is UINT64_MAX for a pipe. */
	uint64_t size;
	/* Counts the bytes that go through a window, and can interrupt a read. */
	struct progress *progress;
};

struct window {
	uint8_t *bytes;
	struct cursor unread;
	/* The offset in the input of the first byte after `unread`. */
	uint64_t end;
};

/* Starts an empty window whose first byte will be the one at `offset`. */
bool window_init(struct window *window, bool big_endian, uint64_t offset, struct error *error);
void window_free(struct window *window);
/* Moves the unread bytes to the front, and returns the free space behind them. */
uint8_t *window_make_room(struct window *window, size_t *room);
/* Adds `size` bytes that the caller has put into that space to the unread ones. */
void window_extend(struct window *window, size_t size);
/* Takes `size` bytes out of the unread ones, from `offset` on. They must all be there. */
void window_remove(struct window *window, size_t offset, size_t size);
/* Reads until `wanted` bytes are unread, the input ends, or `limit` is reached. */
bool window_fill(struct window *window, const struct input *input, size_t wanted, uint64_t limit,
		 struct error *error);
/* Replaces the buffer's content with a range that lies inside a seekable input. */
bool input_load(const struct input *input, uint64_t offset, size_t size, struct buffer *out,
		struct error *error);

/* Whether it is a pipe whose writer is still there, but sends nothing for a moment. */
bool input_is_idle(const struct input *input);

static inline bool input_is_pipe(const struct input *input)
{
	return input->size == UINT64_MAX;
}

static inline uint64_t window_offset(const struct window *window)
{
	return window->end - window->unread.left;
}

#endif
