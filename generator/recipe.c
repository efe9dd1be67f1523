#include "generator/recipe.h"

#include <getopt.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/layouts/mode.h"
#include "format/layouts/sample.h"
#include "format/read/limits.h"
#include "generator/option_values.h"
#include "support/argument.h"

enum value_kind {
	HEADING,
	SWITCH,
	PATH,
	NUMBER,
	NUMBER_OR_NONE,
	SIZE,
	CHOICE,
	BITS,
	RELEASE,
	UNKNOWN,
	ITEM,
};

struct option_row {
	const char *name, *value, *help;
	enum value_kind kind;
	size_t field;
	uint64_t least, most;
	const char *const *choices;
	struct bit_names bits;
	/* For RELEASE, the flag that says it was given; for ITEM, the length of the list. */
	size_t companion;
};

const char *const compression_names[] = { "none", "unaligned", "aligned", "auto", NULL };
static const char *const endians[] = { "little", "big", NULL };
static const char *const splits[] = { "none", "record", "block", NULL };
static const char *const mapping_forms[] = { "mmap", "mmap2", "build-id", NULL };
static const char *const aux_choices[] = { "none", "present", "suppressed", NULL };
static const char *const tracing_sizes[] = { "12", "16", NULL };
static const char *const damages[] = {
	"none",		"unfinished",	 "cut-record", "cut-header", "cut-boundary",
	"cut-features", "trailing-text", "zstd",       "overlap",    "sample-size",
	"sample-id",	"sample-cpu",	 NULL,
};
static const char *const read_names[] = { "time_enabled", "time_running", "id", "group", "lost" };
static const char *const branch_names[] = {
	[17] = "hw_index", [18] = "priv_save", [19] = "counters"
};

#define AT(member) offsetof(struct recipe, member)
#define NAMES(array) .bits = { array, COUNT_OF(array) }

/* The last group is what --from replaces. */
static const struct option_row rows[] = {
	{ .help = "Output" },
	{ "output", "PATH", "(-o) the file or directory to write; - is a pipe", PATH, AT(output) },
	{ "json", NULL, "state what was written; on standard error with -o -", SWITCH, AT(json) },
	{ "list", NULL, "list the records and features that can be asked for", SWITCH, AT(list) },
	{ "help", NULL, "(-h) print this help", SWITCH, AT(help) },
	{ "version", NULL, "print the version", SWITCH, AT(version) },

	{ .help = "Encoding" },
	{ "writer", "RELEASE", "write as this perf release does, from 4.4", RELEASE, AT(writer),
	  .companion = AT(has_writer) },
	{ "mode", "MODE", "file, pipe or dir", CHOICE, AT(mode), .choices = mode_names },
	{ "compress", "KIND",
	  "none, unaligned (type 81), aligned (83), or auto\nfor the writer's own", CHOICE,
	  AT(compression), .choices = compression_names },
	{ "level", "N", "the zstd level (1)", NUMBER, AT(level), 1, 22 },
	{ "split", "WHERE",
	  "end compressed records inside a record, inside a\nzstd block, or neither: record, block "
	  "or none",
	  CHOICE, AT(split), .choices = splits },
	{ "endian", "ORDER", "little or big", CHOICE, AT(endian), .choices = endians },
	{ "files", "N", "data.N files of a directory (3); 0 is its\nsingle-file form", NUMBER,
	  AT(data_files), 0, LIMIT_DIRECTORY_FILES },
	{ "dir-version", "N", "the version in DIR_FORMAT (1)", NUMBER, AT(directory_version), 1,
	  255 },
	{ "end-marker", "ID", "close a pipe's features with this id, or none", NUMBER_OR_NONE,
	  AT(end_marker), 1, INT32_MAX - 1 },
	{ "attrs-last", NULL, "put the attrs after the data", SWITCH, AT(attrs_last) },
	{ "max-size", "SIZE", "end early, with all files together within SIZE", SIZE,
	  AT(max_size) },
	{ "unknown", "TYPE[:SIZE]",
	  "add a record of a future type. After commas:\nat=first|middle|last|spread, count=N, "
	  "distinct,\ninside (compressed), wrap[=SAMPLES], beyond=BYTES",
	  UNKNOWN, AT(unknowns) },
	{ "damage", "KIND",
	  "unfinished, cut-record, cut-header, cut-boundary,\ncut-features, trailing-text, zstd, "
	  "overlap,\nsample-size, sample-id or sample-cpu",
	  CHOICE, AT(damage), .choices = damages },

	{ .help = "Records from a recording" },
	{ "from", "RECORDING", "re-encode this file, directory or pipe (-)", PATH, AT(from) },
	{ "for", "MODEL", "change whatever this release would not read", RELEASE, AT(target),
	  .companion = AT(has_target) },
	{ "allow-loss", NULL, "go on even if samples are lost or altered", SWITCH, AT(allow_loss) },

	{ .help = "Synthetic records" },
	{ "samples", "N", "how many samples (100)", NUMBER, AT(samples), 0, UINT64_C(1) << 40 },
	{ "seed", "N", "another order and other values (1)", NUMBER, AT(seed), 0, UINT64_MAX },
	{ "symfs", "DIR", "write the profiled ELF file under DIR", PATH, AT(symfs) },
	{ "samples-to", "FILE", "state every sample, as lines of JSON", PATH, AT(samples_to) },
	{ "events", "N", "events that take turns (1)", NUMBER, AT(events), 1, LIMIT_EVENTS },
	{ "group", NULL, "the first event samples, and reads them all", SWITCH, AT(group) },
	{ "sample-type", "BITS", "add names or bit numbers; -NAME removes", BITS, AT(sample_type),
	  NAMES(sample_field_names) },
	{ "read-format", "BITS", "the same for read_format", BITS, AT(read_format),
	  NAMES(read_names) },
	{ "branch-type", "BITS", "the same for branch_sample_type", BITS, AT(branch_type),
	  NAMES(branch_names) },
	{ "attr-flags", "BITS", "the same for the attr's flags, by number", BITS, AT(flags) },
	{ "aux-action", "N", "the attr's aux_action word", NUMBER, AT(aux_action), 0, UINT32_MAX },
	{ "attr-size", "N", "the attr's size in bytes", NUMBER, AT(attr_size), ATTR_MIN_SIZE,
	  LIMIT_ATTR_SIZE },
	{ "desc-attr-size", "N", "another size for its copy in EVENT_DESC", NUMBER,
	  AT(described_attr_size), ATTR_MIN_SIZE, LIMIT_ATTR_SIZE },
	{ "attr-tail", NULL, "use the last word of the larger of the two", SWITCH, AT(attr_tail) },
	{ "deferred", NULL, "defer call chains to records of their own", SWITCH, AT(deferred) },
	{ "simd", NULL, "sample SIMD registers", SWITCH, AT(simd) },
	{ "mmap", "FORM", "mmap, mmap2, or build-id (MMAP2 that holds one)", CHOICE,
	  AT(mapping_form), .choices = mapping_forms },
	{ "maps", "N", "further mappings (1)", NUMBER, AT(maps), 0, 1 << 24 },
	{ "build-id-size", "N", "bytes in the program's build id (20)", NUMBER, AT(build_id_size),
	  4, BUILD_ID_MAX_SIZE },
	{ "tracepoint", "12|16", "sample a tracepoint; the size of TRACING_DATA", CHOICE,
	  AT(tracing_record), .choices = tracing_sizes },
	{ "auxtrace", NULL, "add AUXTRACE records with their payloads", SWITCH, AT(auxtrace) },
	{ "aux-overwrite", "HOW",
	  "add AUX records with two gaps, and those that are\nOVERWRITE-only: present or "
	  "suppressed",
	  CHOICE, AT(aux_records), .choices = aux_choices },
	{ "record", "NAME[:LAYOUT]", "add a known record; ,size=N forces its size", ITEM,
	  AT(records), .companion = AT(record_count) },
	{ "grow", "BYTES", "lengthen the samples and added records", NUMBER, AT(grow), 0, 1024 },
	{ "feature", "NAME[:LAYOUT]", "add a feature, by name or id; any can be :empty\nor :short",
	  ITEM, AT(features), .companion = AT(feature_count) },
	{ "no-feature", "NAME", "leave a feature out", ITEM, AT(dropped_features),
	  .companion = AT(dropped_feature_count) },
};

/* getopt's value for a row, clear of every character. */
enum { FIRST_ROW_VALUE = 256, HELP_COLUMN = 27 };

void recipe_print_usage(void)
{
	puts("Usage: perfcompat-gen [OPTION]... -o PATH|-\n\n"
	     "Write one variant of a perf.data recording. The same arguments give the same\n"
	     "bytes. Without options it is a file that every release reads without a warning.");
	for (const struct option_row *row = rows; row < rows + COUNT_OF(rows); row++) {
		if (row->kind == HEADING) {
			printf("\n%s:\n", row->help);
			continue;
		}
		int column = printf("  --%s %s", row->name, row->value ? row->value : "");

		for (const char *line = row->help; *line; column = 0) {
			int length = (int)strcspn(line, "\n");

			printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
			line += length + (line[length] != '\0');
		}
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

static bool take_item(struct recipe *recipe, const struct option_row *row, const char *text,
		      const char *what, struct error *error)
{
	struct item_request **list = field_at(recipe, row->field);
	size_t *count = field_at(recipe, row->companion);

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
	case SWITCH:
		*(bool *)field = true;
		return true;
	case PATH:
		*(const char **)field = text;
		return *text || fail(error, "%s: the path is empty", what);
	case NUMBER_OR_NONE:
		*(uint64_t *)field = 0;
		return strcmp(text, "none") == 0 ||
		       argument_number(text, what, row->least, row->most, field, error);
	case NUMBER:
		return argument_number(text, what, row->least, row->most, field, error);
	case SIZE:
		return option_parse_size(text, what, field, error);
	case CHOICE:
		return argument_choice(text, what, row->choices, field, error);
	case BITS:
		return option_parse_bits(text, what, row->bits, field, error);
	case RELEASE:
		*(bool *)field_at(recipe, row->companion) = true;
		return release_parse(text, field, error) &&
		       (!release_is_before(field, history_series[0]) ||
			fail(error, "%s %s: the oldest release covered is %s", what, text,
			     history_series[0]));
	case UNKNOWN:
		if (!array_grow(&recipe->unknowns, recipe->unknown_count,
				sizeof(*recipe->unknowns)))
			return fail_memory(error);
		return option_parse_unknown(text, &recipe->unknowns[recipe->unknown_count++],
					    error);
	default:
		return take_item(recipe, row, text, what, error);
	}
}

static bool is_content(const struct option_row *row)
{
	while (++row < rows + COUNT_OF(rows))
		if (row->kind == HEADING)
			return false;
	return true;
}

static bool read_options(int argc, char **argv, struct recipe *recipe, struct error *error)
{
	struct option options[COUNT_OF(rows) + 1] = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(rows); i++)
		if (rows[i].kind != HEADING)
			options[count++] = (struct option){ rows[i].name, rows[i].value != NULL,
							    NULL, FIRST_ROW_VALUE + (int)i };
	optind = 0;
	for (int option; (option = getopt_long(argc, argv, ":ho:", options, NULL)) != -1;) {
		if (option == 'h' || option == 'o') {
			recipe->help |= option == 'h';
			recipe->output = option == 'o' ? optarg : recipe->output;
			continue;
		}
		if (option < FIRST_ROW_VALUE)
			return argument_bad_option(option, argv, error);
		const struct option_row *row = &rows[option - FIRST_ROW_VALUE];

		if (!take_option(recipe, row, optarg, error))
			return false;
		if (is_content(row) && !recipe->content_option)
			recipe->content_option = row->name;
	}
	return optind == argc ||
	       fail(error, "did not expect '%s'; the output follows -o", argv[optind]);
}

static bool check_combination(struct recipe *recipe, struct error *error)
{
	if (!recipe->output || !*recipe->output)
		return fail(error, "say where to write, with -o PATH or -o -; see --help");
	if (strcmp(recipe->output, "-") == 0) {
		if (recipe->mode != UNSET && recipe->mode != MODE_PIPE)
			return fail(error, "-o - is a pipe, which --mode %s cannot be written to",
				    mode_names[recipe->mode]);
		recipe->mode = MODE_PIPE;
	}
	if (recipe->from && recipe->content_option)
		return fail(error,
			    "--%s describes synthetic records, but --from supplies real ones",
			    recipe->content_option);
	if (recipe->from && recipe->damage >= DAMAGE_SAMPLE_SIZE)
		return fail(error, "--damage %s works on synthetic samples only",
			    damages[recipe->damage]);
	if (!recipe->from && (recipe->has_target || recipe->allow_loss))
		return fail(error, "--for and --allow-loss need --from RECORDING");
	if (recipe->has_writer && recipe->has_target)
		return fail(error, "give --writer or --for, not both");
	if (recipe->has_writer && release_is_beyond_history(&recipe->writer))
		return fail(error, "--writer %s: newer than the history table",
			    recipe->writer.name);
	if (recipe->attr_size % 8 || recipe->described_attr_size % 8 || recipe->grow % 8)
		return fail(error, "--attr-size, --desc-attr-size and --grow take multiples of 8");
	/* To write a recording as a release does is to convert it for that release. */
	if (recipe->from && recipe->has_writer) {
		recipe->target = recipe->writer;
		recipe->has_target = true;
	}
	return true;
}

bool recipe_parse(int argc, char **argv, struct recipe *recipe, struct error *error)
{
	*recipe = (struct recipe){
		.mode = UNSET,
		.compression = UNSET,
		.split = UNSET,
		.endian = UNSET,
		.data_files = UNSET,
		.directory_version = UNSET,
		.end_marker = UNSET,
		.mapping_form = UNSET,
		.tracing_record = UNSET,
		.level = 1,
		.samples = 100,
		.seed = 1,
		.maps = 1,
		.build_id_size = BUILD_ID_MAX_SIZE,
	};
	if (!release_parse(history_series[0], &recipe->writer, error) ||
	    !read_options(argc, argv, recipe, error))
		return false;
	return recipe->help || recipe->version || recipe->list || check_combination(recipe, error);
}

void recipe_free(struct recipe *recipe)
{
	free(recipe->unknowns);
	free(recipe->records);
	free(recipe->features);
	free(recipe->dropped_features);
}
