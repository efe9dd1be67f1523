#include "support/printable.h"

#include <stdbool.h>
#include <stdio.h>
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
