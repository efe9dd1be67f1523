/*
 * Makes text safe to show. A string from a file or a command line could otherwise hold escape
 * sequences for the terminal, or bytes that JSON does not allow.
 */
#ifndef SUPPORT_PRINTABLE_H
#define SUPPORT_PRINTABLE_H

#include <stdint.h>

struct printable {
	char text[4096];
};

/* Control characters and bytes that are not UTF-8 become \xNN. Long text is cut. */
struct printable printable_from(const char *text);
/* The string lives until the end of the statement that uses it. */
#define PRINTABLE(string) (printable_from(string).text)

/* The ending of an English noun for this many things. */
static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
