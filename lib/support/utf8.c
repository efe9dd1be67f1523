/* Follows RFC 3629, so that overlong forms and surrogates count as invalid. */
#include "support/utf8.h"

enum { LAST_CODE_POINT = 0x10ffff };

uint32_t utf8_next(struct cursor *text)
{
	/* A character may not take more bytes than it needs. */
	static const uint32_t least_by_length[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	uint8_t first = cursor_u8(text);

	if (first < 0x80)
		return first;
	if (first < 0xc0 || first > 0xf4)
		return UTF8_INVALID;
	int length = __builtin_clz(~((uint32_t)first << 24));
	uint32_t code = first & (0x7f >> length);
	struct cursor rest = *text;

	for (int i = 1; i < length; i++) {
		uint8_t next = cursor_u8(&rest);

		if ((next & 0xc0) != 0x80)
			return UTF8_INVALID;
		code = code << 6 | (next & 0x3f);
	}
	bool is_surrogate = code >= 0xd800 && code <= 0xdfff;

	if (code < least_by_length[length] || code > LAST_CODE_POINT || is_surrogate)
		return UTF8_INVALID;
	*text = rest;
	return code;
}

bool utf8_is_valid(struct cursor text)
{
	while (text.left) {
		/* Most text is ASCII, in which no byte has its top bit set. */
		if (text.left >= 8 && !(cursor_u64_at(text, 0) & UINT64_C(0x8080808080808080)))
			cursor_skip(&text, 8);
		else if (utf8_next(&text) == UTF8_INVALID)
			return false;
	}
	return true;
}

bool code_point_is_printable(uint32_t code)
{
	bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
	bool reorders_text =
		(code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

	return code != UTF8_INVALID && !is_control && !reorders_text;
}
