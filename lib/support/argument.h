/*
 * Parses the values of command-line options. In each function, `what` names the option for the
 * error message.
 */
#ifndef SUPPORT_ARGUMENT_H
#define SUPPORT_ARGUMENT_H

#include <stdint.h>

#include "support/error.h"

/* Parses a decimal or 0x number from `least` to `most`, with nothing after it. */
bool argument_number(const char *text, const char *what, uint64_t least, uint64_t most,
		     uint64_t *number, struct error *error);
/* Finds the index of `text` in a NULL-terminated list. */
bool argument_choice(const char *text, const char *what, const char *const *choices, int *index,
		     struct error *error);
/* Fails with a message for the option that getopt_long() rejected by returning `found`. */
bool argument_bad_option(int found, char *const *argv, struct error *error);

#endif
