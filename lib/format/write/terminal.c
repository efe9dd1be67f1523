/* This is the ONLCR of termios, which ssh -t and adb shell leave switched on. */
#include "format/write/terminal.h"

#include "support/scoped.h"
#include "support/window.h"

bool terminal_copy(struct sink *from, struct sink *to, struct error *error)
{
	struct input input = { from->fd, from->name, sink_stored_size(from), from->progress };
	SCOPED(window_free) struct window window = { 0 };
	struct cursor *unread = &window.unread;

	if (!sink_flush(from, error) || !window_init(&window, false, 0, error))
		return false;
	while (window_offset(&window) < input.size) {
		if (!window_fill(&window, &input, 1, input.size, error))
			return false;
		size_t line = cursor_find(*unread, "\n", 1);

		if (!sink_put(to, cursor_take(unread, line == SIZE_MAX ? unread->left : line),
			      error))
			return false;
		if (line == SIZE_MAX)
			continue;
		cursor_skip(unread, 1);
		if (!sink_put(to, cursor_over("\r\n", 2, false), error))
			return false;
	}
	return true;
}
