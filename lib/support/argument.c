/* Parses option values, with messages that say what was expected. */
#include "support/argument.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
bool argument_bad_option(int found, char *const *argv, struct error *error)
{
	if (found == ':')
		return fail(error, "%s needs a value", argv[optind - 1]);
	if (optopt && strncmp(argv[optind - 1], "--", 2) != 0)
		return fail(error, "unknown option '-%c'; see --help", optopt);
	return fail(error, "unknown option '%s'; see --help", argv[optind - 1]);
}
