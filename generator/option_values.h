/*
 * Parsers for the option values that have a syntax of their own. `what` names the option for the
 * error message.
 */
#ifndef GENERATOR_OPTION_VALUES_H
#define GENERATOR_OPTION_VALUES_H

#include "generator/recipe.h"

/* The name of each bit, by its number; gaps are NULL. */
struct bit_names {
	const char *const *names;
	size_t count;
};

/* TYPE[:SIZE][,SETTING]... */
bool option_parse_unknown(const char *text, struct unknown_request *request, struct error *error);
/* NAME[:LAYOUT][,size=N] */
bool option_parse_item(const char *text, const char *what, struct item_request *request,
		       struct error *error);
/* Names or bit numbers between commas; a leading minus clears. */
bool option_parse_bits(const char *text, const char *what, struct bit_names names,
		       struct bit_changes *changes, struct error *error);
/* Bytes, or a number with K, M or G. */
bool option_parse_size(const char *text, const char *what, uint64_t *size, struct error *error);

#endif
