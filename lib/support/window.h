/*
 * A sliding view of a file or pipe. It reads rather than maps, so that memory
 * stays constant and a file that shrinks is an error, not a signal.
 */
#ifndef SUPPORT_WINDOW_H
#define SUPPORT_WINDOW_H

#include "support/buffer.h"
#include "support/error.h"

/* Two records of the largest size, yet small enough to stay in the CPU's cache. */
enum { WINDOW_SIZE = 128 << 10 };

/* A file descriptor; `size` is UINT64_MAX for a pipe. */
struct input {
	int fd;
	const char *name;
	uint64_t size;
};

struct window {
	uint8_t *bytes;
	struct cursor unread;
	/* The offset in the input of the first byte after `unread`. */
	uint64_t end;
};

bool window_init(struct window *window, bool big_endian, uint64_t offset, struct error *error);
void window_free(struct window *window);
/* Moves the unread bytes to the front and gives the room behind them. */
uint8_t *window_make_room(struct window *window, size_t *room);
void window_extend(struct window *window, size_t size);
/* Reads until `wanted` bytes are unread, the input ends, or `limit` is reached. */
bool window_fill(struct window *window, const struct input *input, size_t wanted, uint64_t limit,
		 struct error *error);
/* Replaces the buffer's content with a range that lies inside a seekable input. */
bool input_load(const struct input *input, uint64_t offset, size_t size, struct buffer *out,
		struct error *error);

static inline bool input_is_pipe(const struct input *input)
{
	return input->size == UINT64_MAX;
}

static inline uint64_t window_offset(const struct window *window)
{
	return window->end - window->unread.left;
}

#endif
