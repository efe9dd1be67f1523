/* Decodes UTF-8 whatever the locale, and tells which characters are safe on a terminal. */
#ifndef SUPPORT_UTF8_H
#define SUPPORT_UTF8_H

#include "support/cursor.h"

#define UTF8_INVALID UINT32_MAX

/* Consumes one character, or gives UTF8_INVALID and consumes one byte. */
uint32_t utf8_next(struct cursor *text);
bool utf8_is_valid(struct cursor text);
/* False for control characters, for those that reorder text, and for UTF8_INVALID. */
bool code_point_is_printable(uint32_t code);

#endif
