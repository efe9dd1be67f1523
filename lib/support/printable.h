/* Text from files and command lines, made safe to show and to parse. */
#ifndef SUPPORT_PRINTABLE_H
#define SUPPORT_PRINTABLE_H

#include <stdint.h>

#include "support/error.h"

struct printable {
	char text[4096];
};

/* Control characters and bytes that are not UTF-8 become \xNN. Long text is cut. */
struct printable printable_from(const char *text);
#define PRINTABLE(string) (printable_from(string).text)

/* A whole decimal or 0x number from `least` to `most`; `what` names it in the error. */
bool argument_number(const char *text, const char *what, uint64_t least, uint64_t most,
		     uint64_t *number, struct error *error);
/* The index of `text` in a NULL-terminated list. */
bool argument_choice(const char *text, const char *what, const char *const *choices, int *index,
		     struct error *error);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
