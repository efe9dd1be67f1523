/* Escapes every byte that is not part of a harmless, well-formed UTF-8 character. */
#include "support/printable.h"

#include <stdio.h>

#include "support/utf8.h"

struct printable printable_from(const char *text)
{
	struct cursor unread = cursor_over(text, strlen(text), false);
	struct printable out;
	size_t used = 0;

	while (unread.left && used + 5 < sizeof(out.text)) {
		struct cursor after = unread;

		if (code_point_is_printable(utf8_next(&after))) {
			size_t length = unread.left - after.left;

			cursor_copy(&unread, length, out.text + used);
			used += length;
		} else {
			used += snprintf(out.text + used, 5, "\\x%02x", cursor_u8(&unread));
		}
	}
	out.text[used] = '\0';
	return out;
}
