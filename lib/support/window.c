/* Reads an input with pread(), or with read() if it is a pipe. */
#include "support/window.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

bool window_init(struct window *window, bool big_endian, uint64_t offset, struct error *error)
{
	*window = (struct window){
		.bytes = malloc(WINDOW_SIZE),
		.unread = cursor_over(NULL, 0, big_endian),
		.end = offset,
	};
	if (!window->bytes)
		return fail_memory(error);
	return true;
}

void window_free(struct window *window)
{
	free(window->bytes);
	*window = (struct window){ 0 };
}

uint8_t *window_make_room(struct window *window, size_t *room)
{
	memmove(window->bytes, window->unread.at, window->unread.left);
	window->unread.at = window->bytes;
	*room = WINDOW_SIZE - window->unread.left;
	return window->bytes + window->unread.left;
}

void window_extend(struct window *window, size_t size)
{
	window->unread.left += size;
	window->end += size;
}

void window_remove(struct window *window, size_t offset, size_t size)
{
	uint8_t *start = window->bytes + (window->unread.at - window->bytes);

	memmove(start + size, start, offset);
	cursor_skip(&window->unread, size);
}

bool input_is_idle(const struct input *input)
{
	enum { MOMENT_MS = 250 };
	struct pollfd readable = { .fd = input->fd, .events = POLLIN };

	return input_is_pipe(input) && poll(&readable, 1, MOMENT_MS) == 0;
}

static ssize_t read_at(const struct input *input, uint64_t offset, uint8_t *into, size_t size)
{
	if (input_is_pipe(input))
		return read(input->fd, into, size);
	if (input->fd >= 0)
		return pread(input->fd, into, size, (off_t)offset);
	int fd = open(input->name, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return -1;
	ssize_t count = pread(fd, into, size, (off_t)offset);

	close(fd);
	return count;
}

/* `*got` is zero only at the end of a pipe. */
static bool read_some(const struct input *input, uint64_t offset, uint8_t *into, size_t size,
		      size_t *got, struct error *error)
{
	ssize_t count;

	do {
		if (!progress_check(input->progress, error))
			return false;
		count = read_at(input, offset, into, size);
	} while (count < 0 && errno == EINTR);
	if (count < 0)
		return fail_errno(error, "cannot read %s at offset %" PRIu64, input->name, offset);
	if (count == 0 && !input_is_pipe(input))
		return fail(error,
			    "%s shrank while it was being read: it had %" PRIu64
			    " bytes, but now ends before offset %" PRIu64,
			    input->name, input->size, offset);
	*got = count;
	return true;
}

bool window_fill(struct window *window, const struct input *input, size_t wanted, uint64_t limit,
		 struct error *error)
{
	if (limit > input->size)
		limit = input->size;
	while (window->unread.left < wanted && window->end < limit) {
		size_t room, got;
		uint8_t *into = window_make_room(window, &room);

		if (room > limit - window->end)
			room = limit - window->end;
		if (!read_some(input, window->end, into, room, &got, error) ||
		    !progress_advance(input->progress, got, error))
			return false;
		if (!got)
			break;
		window_extend(window, got);
	}
	return true;
}

bool input_load(const struct input *input, uint64_t offset, size_t size, struct buffer *out,
		struct error *error)
{
	buffer_resize(out, size);
	if (out->failed)
		return fail_memory(error);
	for (size_t done = 0, got; done < size; done += got)
		if (!read_some(input, offset + done, out->bytes + done, size - done, &got, error))
			return false;
	return true;
}
