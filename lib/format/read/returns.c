/* Copies the input to a temporary file through a window, so that its size does not matter. */
#include "format/read/returns.h"

#include "support/scoped.h"
#include "support/sink.h"

/* Copies what is unread, but for last bytes that may turn out to come before a line feed. */
static bool copy_without_returns(struct cursor *unread, unsigned int count, bool is_last,
				 struct sink *copy, struct error *error)
{
	static const char returns[] = "\r\r\r\n";
	const char *line_end = returns + MOST_RETURNS - count;
	size_t length;

	while ((length = cursor_find(*unread, line_end, count + 1)) != SIZE_MAX) {
		if (!sink_put(copy, cursor_take(unread, length), error))
			return false;
		cursor_skip(unread, count);
	}
	size_t kept = is_last ? 0 : count;

	if (unread->left <= kept)
		return true;
	return sink_put(copy, cursor_take(unread, unread->left - kept), error);
}

bool returns_remove(struct input *input, unsigned int count, struct error *error)
{
	SCOPED(window_free) struct window window = { 0 };
	SCOPED(sink_close) struct sink copy = { .fd = -1 };

	if (!window_init(&window, false, 0, error) ||
	    !sink_open_temporary(&copy, input->progress, error))
		return false;
	while (window.end < input->size)
		if (!window_fill(&window, input, count + 1, UINT64_MAX, error) ||
		    !copy_without_returns(&window.unread, count, window.end == input->size, &copy,
					  error))
			return false;
	if (!sink_flush(&copy, error))
		return false;
	if (input->fd >= 0)
		close(input->fd);
	input->fd = copy.fd;
	input->size = copy.size;
	copy.fd = -1;
	return true;
}
