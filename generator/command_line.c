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

/* --help is in parts, because C guarantees only 4095 characters in a string literal. */
static const char usage[] =
	"Usage: perfcompat-gen [OPTION]... -o PATH|-\n"
	"\n"
	"Write one variant of a perf.data recording, from synthetic records, from a\n"
	"real recording (--from) or from text (--assemble). The same arguments give the\n"
	"same bytes (with compression, for the same libzstd).\n"
	"\n"
	"The synthetic profile is a process with three threads on two CPUs, with call\n"
	"chains. Its four leaf functions get 40%, 30%, 20% and 10% of the samples. By\n"
	"default the output is the simplest file that every release from 4.4 reads\n"
	"without a warning. The default pipe has no features and no end marker, because\n"
	"no marker suits all releases. With --writer, the attr size, records, features\n"
	"and end marker are those that the given release writes.\n"
	"\n"
	"Examples:\n"
	"  $ perfcompat-gen --symfs root -o perf.data && perf report --symfs root\n"
	"  $ perfcompat-gen --writer 6.16 --compress auto -o - | perf script -i -\n"
	"  $ perfcompat-gen --unknown 200:64,count=3,at=spread --endian big -o new.data\n"
	"  $ perfcompat-gen --mode dir --samples 1000000 --max-size 200K -o threads.data\n"
	"  $ perfcompat-gen --from perf.data --mode pipe --compress aligned -o pipe.data\n"
	"\n"
	"Options:\n";

static const char settings_help[] =
	"\n"
	"Unknown records:\n"
	"  In --unknown TYPE[:SIZE], TYPE is an unused record type (23 to 63, or 87 and\n"
	"  up) and SIZE is its header.size (24). The option can be repeated. Settings\n"
	"  follow after commas:\n"
	"\n"
	"  at=PLACE       first, middle (the default), last or spread among the samples\n"
	"  count=N        write N such records\n"
	"  distinct       give each of them the next type, instead of the same one\n"
	"  inside         put the record inside the compressed data\n"
	"  wrap[=N]       hide all following samples in the record, or N of them\n"
	"  beyond=N       add N bytes after the record that header.size does not count\n"
	"\n"
	"Kinds of damage:\n"
	"  unfinished     data.size is 0 and there are no features, as after a kill\n"
	"  blank-header   the header is all zeros after its magic and size\n"
	"  cut-record     the file ends inside the middle sample\n"
	"  cut-header     the file ends inside that sample's header\n"
	"  cut-boundary   the file ends just before that sample\n"
	"  cut-attrs      the file ends inside its attrs\n"
	"  cut-features   the file ends inside its features\n"
	"  cut-block      the last compressed record's second zstd block is cut short;\n"
	"                 needs --compress and --split none\n"
	"  terminal       each LF has become CRLF, as through ssh -t or adb shell\n"
	"  leading-text   text overwrites the first record, as the program's output does\n"
	"                 in perf record PROGRAM > perf.data\n"
	"  trailing-text  a pipe ends with perf's closing messages, as with 2>&1\n"
	"  zstd           a compressed record does not hold valid zstd data\n"
	"  data-size      COMPRESSED2 records are unpadded and have a data_size of 0, as\n"
	"                 perf record -z --aio has written them\n"
	"  overlap        the attr section overlaps the data\n"
	"  odd-ids        the size of each attr's ids is not a multiple of 8\n"
	"  sample-size    one sample is too small for its fields\n"
	"  sample-id      one sample has an id that belongs to no event\n"
	"  sample-cpu     one sample is from a CPU beyond NRCPUS\n";

static const char output_help[] =
	"\n"
	"JSON output:\n"
	"  class           valid, future (newer than any release), malformed or damaged\n"
	"  oldest          the oldest release that knows everything in the recording\n"
	"  samples         the number of samples that can be read\n"
	"  functions       the same for each function\n"
	"  hidden_samples  samples that are wrapped in an unknown record\n"
	"  lost_samples    samples that the damage has made unreadable\n"
	"  records         the number of records of each type\n"
	"  rows            the rows of perfcompat-check --history that the file uses\n"
	"  bytes           the total size; file_bytes has the size of each file\n"
	"  changes         with --from or --assemble, how the output differs from its\n"
	"                  source\n"
	"\n"
	"Limits:\n"
	"  A text for --assemble or --add is refused, with exit status 2, at the line\n"
	"  that exceeds one of these limits:\n"
	"\n"
	"  a line         2047 MiB and 5,000,000 values, nested at most 32 deep, with at\n"
	"                 most 256 keys in an object\n"
	"  a record       65,535 bytes, plus any payload that fits in its line\n"
	"  filler         bytes that a size, count or padding asks for but the text does\n"
	"                 not spell out: 64 MiB in a line, and 256 MiB over all lines\n"
	"                 that ask for more than 64 KiB\n"
	"  features       128 MiB in total\n"
	"  attrs          65,536, of up to 4,096 bytes; 32 MiB in total, with each\n"
	"                 counted at the size of the largest\n"
	"  ids            4,194,304 in total\n"
	"  text to add    64 MiB\n"
	"\n"
	"  The number of records is not limited, since they wait in a temporary file.\n"
	"  Memory holds the attrs, the features, the text of --add, and one line, which\n"
	"  takes 2.5 times its length plus up to 60 bytes for each value. A recording\n"
	"  for --from has the limits of perfcompat-check, and 64 MiB for all its\n"
	"  features.\n"
	"\n"
	"Exit status:\n"
	"  0  the recording was written\n"
	"  1  refused, for example because samples or values would be lost or altered\n"
	"  2  the job could not be done, for example because of a bad option\n";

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
	fputs(usage, stdout);
	for (size_t i = 0; i < option_table_size; i++) {
		if (option_table[i].kind == OPTION_HEADING)
			printf("\n%s:\n", option_table[i].help);
		else
			print_option(&option_table[i]);
	}
	fputs(settings_help, stdout);
	fputs(output_help, stdout);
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
		return fail(error, "unexpected argument '%s'; name the output with -o",
			    argv[optind]);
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
