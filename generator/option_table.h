/*
 * The options of perfcompat-gen as a table: how each is spelt and parsed, and which field of
 * `struct recipe` it sets.
 */
#ifndef GENERATOR_OPTION_TABLE_H
#define GENERATOR_OPTION_TABLE_H

#include "generator/option_values.h"

/* Each kind is followed by the type of the field that it sets. */
enum option_kind {
	OPTION_HEADING,	       /* none: the row is a heading in --help */
	OPTION_SWITCH,	       /* bool */
	OPTION_PATH,	       /* const char * */
	OPTION_NUMBER,	       /* a 64-bit integer */
	OPTION_NUMBER_OR_NONE, /* the same, and zero for "none" */
	OPTION_SIZE,	       /* uint64_t */
	OPTION_CHOICE,	       /* int: the index in `choices` */
	OPTION_BITS,	       /* struct bit_changes */
	OPTION_RELEASE,	       /* struct release */
	OPTION_UNKNOWN,	       /* an array of struct unknown_request */
	OPTION_ITEM,	       /* an array of struct item_request */
};

struct option_row {
	/* `value` is the placeholder that --help shows, and NULL if the option takes none. */
	const char *name, *value, *help;
	enum option_kind kind;
	/* The field's offset in `struct recipe`. */
	size_t field;
	uint64_t least, most;
	const char *const *choices;
	struct bit_names bits;
	/*
	 * The offset of a second field: for OPTION_RELEASE the flag that says it was given, and
	 * for OPTION_ITEM the length of the array.
	 */
	size_t companion;
};

extern const struct option_row option_table[];
extern const size_t option_table_size;

#endif
