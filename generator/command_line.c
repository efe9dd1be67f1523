/* Parses arguments and prints --help, both by following option_table[]. */
#include "generator/command_line.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "generator/option_table.h"
#include "support/argument.h"
#include "support/buffer.h"

/* getopt_long() returns this plus the index of a row, which no short option can be taken for. */
enum { FIRST_ROW_VALUE = 256 };
enum { HELP_COLUMN = 27 };

static void print_option(const struct option_row *row)
{
	int column = printf("  --%s %s", row->name, row->value ? row->value : "");
	const char *line = row->help;

	while (*line) {
		int length = (int)strcspn(line, "\n");

		printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
		column = 0;
		line += length;
		if (*line == '\n')
			line++;
	}
}

void command_line_print_usage(void)
{
	puts("Usage: perfcompat-gen [OPTION]... -o PATH|-\n\n"
	     "Write one variant of a perf.data recording. The same arguments give the same\n"
	     "bytes. Without options it is a file that every release reads without a warning.");
	for (size_t i = 0; i < option_table_size; i++) {
		if (option_table[i].kind == OPTION_HEADING)
			printf("\n%s:\n", option_table[i].help);
		else
			print_option(&option_table[i]);
	}
	puts("\nExit status:\n"
	     "  0  written\n"
	     "  1  refused, since samples would be lost or altered\n"
	     "  2  the job could not be done");
}

static void *field_at(struct recipe *recipe, size_t offset)
{
	return (char *)recipe + offset;
}

static bool take_release(const char *text, const char *what, struct release *release,
			 struct error *error)
{
	if (!release_parse(text, release, error))
		return false;
	if (release_is_before(release, history_series[0]))
		return fail(error, "%s %s: the oldest release covered is %s", what, text,
			    history_series[0]);
	return true;
}

static bool take_unknown(const char *text, struct encoding_options *options, struct error *error)
{
	if (!array_grow(&options->unknowns, options->unknown_count, sizeof(*options->unknowns)))
		return fail_memory(error);
	return option_parse_unknown(text, &options->unknowns[options->unknown_count++], error);
}

static bool take_item(const char *text, const char *what, struct item_request **list, size_t *count,
		      struct error *error)
{
	if (!array_grow(list, *count, sizeof(**list)))
		return fail_memory(error);
	return option_parse_item(text, what, &(*list)[(*count)++], error);
}

static bool take_option(struct recipe *recipe, const struct option_row *row, const char *text,
			struct error *error)
{
	void *field = field_at(recipe, row->field);
	char what[32];

	snprintf(what, sizeof(what), "--%s", row->name);
	switch (row->kind) {
	case OPTION_HEADING:
		break;
	case OPTION_SWITCH:
		*(bool *)field = true;
		break;
	case OPTION_PATH:
		if (!*text)
			return fail(error, "%s: the path is empty", what);
		*(const char **)field = text;
		break;
	case OPTION_NUMBER_OR_NONE:
		if (strcmp(text, "none") != 0)
			return argument_number(text, what, row->least, row->most, field, error);
		*(uint64_t *)field = 0;
		break;
	case OPTION_NUMBER:
		return argument_number(text, what, row->least, row->most, field, error);
	case OPTION_SIZE:
		return option_parse_size(text, what, field, error);
	case OPTION_CHOICE:
		return argument_choice(text, what, row->choices, field, error);
	case OPTION_BITS:
		return option_parse_bits(text, what, row->bits, field, error);
	case OPTION_RELEASE:
		*(bool *)field_at(recipe, row->companion) = true;
		return take_release(text, what, field, error);
	case OPTION_UNKNOWN:
		return take_unknown(text, &recipe->encoding, error);
	case OPTION_ITEM:
		return take_item(text, what, field, field_at(recipe, row->companion), error);
	}
	return true;
}

/* The options under the last heading are those that describe synthetic records. */
static bool is_synthetic_option(size_t index)
{
	for (size_t i = index; i < option_table_size; i++)
		if (option_table[i].kind == OPTION_HEADING)
			return false;
	return true;
}

/* Returns the table as getopt_long() wants it, or NULL when out of memory. */
static struct option *new_long_options(void)
{
	struct option *options = calloc(option_table_size + 1, sizeof(*options));
	size_t count = 0;

	if (!options)
		return NULL;
	for (size_t i = 0; i < option_table_size; i++) {
		const struct option_row *row = &option_table[i];

		if (row->kind == OPTION_HEADING)
			continue;
		options[count++] = (struct option){
			.name = row->name,
			.has_arg = row->value ? required_argument : no_argument,
			.val = FIRST_ROW_VALUE + (int)i,
		};
	}
	return options;
}

static bool read_options(int argc, char **argv, const struct option *options, struct recipe *recipe,
			 struct error *error)
{
	/* This resets getopt_long(), so that one process can parse several command lines. */
	optind = 0;
	for (int option; (option = getopt_long(argc, argv, ":ho:", options, NULL)) != -1;) {
		if (option == 'h') {
			recipe->help = true;
		} else if (option == 'o') {
			recipe->encoding.output = optarg;
		} else if (option >= FIRST_ROW_VALUE) {
			size_t index = option - FIRST_ROW_VALUE;

			if (!take_option(recipe, &option_table[index], optarg, error))
				return false;
			if (!recipe->content_option && is_synthetic_option(index))
				recipe->content_option = option_table[index].name;
		} else {
			return argument_bad_option(option, argv, error);
		}
	}
	if (optind < argc)
		return fail(error, "did not expect '%s'; the output follows -o", argv[optind]);
	return true;
}

bool command_line_parse(int argc, char **argv, struct recipe *recipe, struct error *error)
{
	if (!recipe_init(recipe, error))
		return false;
	struct option *options = new_long_options();

	if (!options)
		return fail_memory(error);
	bool ok = read_options(argc, argv, options, recipe, error);

	free(options);
	if (!ok)
		return false;
	if (recipe->help || recipe->version || recipe->list)
		return true;
	return recipe_settle(recipe, error);
}
