#include "support/printable.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The length of the printable UTF-8 character at `bytes`, or zero. */
static size_t printable_length(const unsigned char *bytes)
{
	static const uint32_t least[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };

	if (bytes[0] < 0x80)
		return bytes[0] >= ' ' && bytes[0] != 0x7f;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	uint32_t code = bytes[0] & (0x7f >> length);

	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	bool surrogate = code >= 0xd800 && code <= 0xdfff;
	bool reorders_text =
		(code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

	return code < least[length] || code > 0x10ffff || surrogate || reorders_text ? 0 : length;
}

struct printable printable_from(const char *text)
{
	struct printable out;
	size_t used = 0;

	while (*text && used + 5 < sizeof(out.text)) {
		size_t length = printable_length((const unsigned char *)text);

		if (length) {
			memcpy(out.text + used, text, length);
			used += length;
			text += length;
		} else {
			used += snprintf(out.text + used, 5, "\\x%02x", (unsigned char)*text++);
		}
	}
	out.text[used] = '\0';
	return out;
}

bool argument_number(const char *text, const char *what, uint64_t least, uint64_t most,
		     uint64_t *number, struct error *error)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
	if (!isdigit((unsigned char)*text) || *end || errno || *number < least || *number > most)
		return fail(error,
			    "%s: expected a number from %" PRIu64 " to %" PRIu64 ", got '%s'", what,
			    least, most, text);
	return true;
}

bool argument_choice(const char *text, const char *what, const char *const *choices, int *index,
		     struct error *error)
{
	char list[256] = "";
	size_t used = 0;

	for (int i = 0; choices[i]; i++) {
		if (strcmp(text, choices[i]) == 0) {
			*index = i;
			return true;
		}
		if (used < sizeof(list))
			used += snprintf(list + used, sizeof(list) - used, "%s%s", i ? ", " : "",
					 choices[i]);
	}
	return fail(error, "%s: expected one of %s; got '%s'", what, list, text);
}
