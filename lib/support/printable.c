/* Escapes every byte that is not part of a harmless, well-formed UTF-8 character. */
#include "support/printable.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* The length of the UTF-8 sequence that begins with this byte, or zero if none does. */
static size_t sequence_length(unsigned char first)
{
	if (first < 0x80)
		return 1;
	if (first < 0xc0 || first > 0xf4)
		return 0;
	if (first < 0xe0)
		return 2;
	return first < 0xf0 ? 3 : 4;
}

/* The length of the printable UTF-8 character at `bytes`, or zero. */
static size_t printable_length(const unsigned char *bytes)
{
	/* Below these are overlong encodings and, for two bytes, the C1 control characters. */
	static const uint32_t least[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	size_t length = sequence_length(bytes[0]);

	if (length == 0 || bytes[0] < ' ' || bytes[0] == 0x7f)
		return 0;
	if (length == 1)
		return 1;
	uint32_t code = bytes[0] & (0x7f >> length);

	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	bool surrogate = code >= 0xd800 && code <= 0xdfff;
	bool reorders_text =
		(code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

	if (code < least[length] || code > 0x10ffff || surrogate || reorders_text)
		return 0;
	return length;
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
