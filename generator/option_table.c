/* One row for each option of perfcompat-gen. Both the parser and --help follow from it. */
#include "generator/option_table.h"

#include "format/layouts/mode.h"
#include "format/layouts/sample.h"
#include "format/read/limits.h"

static const char *const mapping_forms[] = { "mmap", "mmap2", "build-id", NULL };
static const char *const aux_choices[] = { "none", "present", "suppressed", NULL };
static const char *const tracing_sizes[] = { "12", "16", NULL };
static const char *const read_names[] = { "time_enabled", "time_running", "id", "group", "lost" };
static const char *const branch_names[] = {
	[17] = "hw_index", [18] = "priv_save", [19] = "counters"
};

/* clang-format off */
static const char *const sample_field_names[FIELD_COUNT] = {
#define CONSTANTS(list, kind, about, ...) __VA_ARGS__
#define CONSTANT(...)
#define SAMPLE_TYPE_BIT(name, ...) [FIELD_##name] = #name,
#include "format/layouts/description/all.def"
};
/* clang-format on */

#define AT(member) offsetof(struct recipe, member)
#define NAMES(array) .bits = { array, COUNT_OF(array) }

/* The options under the last heading describe synthetic records, and go with no other source. */
const struct option_row option_table[] = {
	{ .help = "Output" },
	{ "output", "PATH", "(-o) the file or directory to write; - is a pipe", OPTION_PATH,
	  AT(encoding.output) },
	{ "json", NULL, "state what was written; on standard error with -o -", OPTION_SWITCH,
	  AT(json) },
	{ "list", NULL, "list the records and features that can be asked for", OPTION_SWITCH,
	  AT(list) },
	{ "help", NULL, "(-h) print this help", OPTION_SWITCH, AT(help) },
	{ "version", NULL, "print the version", OPTION_SWITCH, AT(version) },

	{ .help = "Beside the recording" },
	{ "truth-to", "FILE", "state every attr, feature and record, in the\ntext form",
	  OPTION_PATH, AT(encoding.truth_to) },
	{ "symfs", "DIR", "write the profiled ELF file under DIR", OPTION_PATH, AT(symfs) },

	{ .help = "Encoding" },
	{ "writer", "RELEASE", "write as this perf release does, from 4.4", OPTION_RELEASE,
	  AT(writer), .companion = AT(has_writer) },
	{ "mode", "MODE", "file, pipe or dir", OPTION_CHOICE, AT(encoding.mode),
	  .choices = mode_names },
	{ "compress", "KIND",
	  "none, unaligned (type 81), aligned (83), or auto\nfor the writer's own", OPTION_CHOICE,
	  AT(encoding.compression), .choices = compression_names },
	{ "level", "N", "the zstd level (1)", OPTION_NUMBER, AT(encoding.level), 1, 22 },
	{ "split", "WHERE",
	  "end compressed records inside a record or a zstd\nblock, or give each two frames: "
	  "record, block,\nframe or none",
	  OPTION_CHOICE, AT(encoding.split), .choices = split_names },
	{ "endian", "ORDER", "little or big", OPTION_CHOICE, AT(encoding.endian),
	  .choices = endian_names },
	{ "files", "N", "data.N files of a directory (3); 0 is its\nsingle-file form",
	  OPTION_NUMBER, AT(encoding.data_files), 0, LIMIT_DIRECTORY_FILES },
	{ "dir-version", "N", "the version in DIR_FORMAT (1)", OPTION_NUMBER,
	  AT(encoding.directory_version), 1, 255 },
	{ "end-marker", "ID", "close a pipe's features with this id, or none",
	  OPTION_NUMBER_OR_NONE, AT(encoding.end_marker), 1, INT32_MAX - 1 },
	{ "attrs-last", NULL, "put the attrs after the data", OPTION_SWITCH,
	  AT(encoding.attrs_last) },
	{ "max-size", "SIZE", "end early, with all files together within SIZE", OPTION_SIZE,
	  AT(encoding.max_size) },
	{ "unknown", "TYPE[:SIZE]",
	  "add a record of a future type. After commas:\nat=first|middle|last|spread, count=N, "
	  "distinct,\ninside (compressed), wrap[=SAMPLES], beyond=BYTES",
	  OPTION_UNKNOWN, AT(encoding.unknowns) },
	{ "damage", "KIND",
	  "unfinished, cut-record, cut-header, cut-boundary,\ncut-features, trailing-text, zstd, "
	  "overlap,\nblank-header, leading-text, cut-attrs, cut-block,\nterminal, odd-ids, "
	  "data-size, sample-size,\nsample-id or sample-cpu",
	  OPTION_CHOICE, AT(encoding.damage), .choices = damage_names },

	{ .help = "Records from a recording" },
	{ "from", "RECORDING", "re-encode this file, directory or pipe (-)", OPTION_PATH,
	  AT(convert.from) },
	{ "for", "MODEL", "change whatever this release would not read", OPTION_RELEASE,
	  AT(convert.target), .companion = AT(convert.has_target) },
	{ "formats-from", "PATH",
	  "take the formats that its tracepoints lack from\nthis recording or tracefs", OPTION_PATH,
	  AT(convert.formats_from) },
	{ "allow-loss", NULL,
	  "go on even if values are lost or altered;\nit also goes with --assemble", OPTION_SWITCH,
	  AT(convert.allow_loss) },

	{ .help = "Records from text" },
	{ "assemble", "TEXT",
	  "write these lines of the text form, as\nperfcompat dump prints them; - is standard "
	  "input",
	  OPTION_PATH, AT(assemble) },

	{ .help = "Synthetic records" },
	{ "samples", "N", "how many samples (100)", OPTION_NUMBER, AT(samples), 0,
	  UINT64_C(1) << 40 },
	{ "seed", "N", "another order and other values (1)", OPTION_NUMBER, AT(seed), 0,
	  UINT64_MAX },
	{ "samples-to", "FILE", "state every sample, as lines of JSON", OPTION_PATH,
	  AT(samples_to) },
	{ "events", "N", "events that take turns (1)", OPTION_NUMBER, AT(events), 1, LIMIT_EVENTS },
	{ "group", NULL, "the first event samples, and reads them all", OPTION_SWITCH, AT(group) },
	{ "sample-type", "BITS", "add names or bit numbers; -NAME removes", OPTION_BITS,
	  AT(sample_type), NAMES(sample_field_names) },
	{ "read-format", "BITS", "the same for read_format", OPTION_BITS, AT(read_format),
	  NAMES(read_names) },
	{ "branch-type", "BITS", "the same for branch_sample_type", OPTION_BITS, AT(branch_type),
	  NAMES(branch_names) },
	{ "attr-flags", "BITS", "the same for the attr's flags, by number", OPTION_BITS,
	  AT(flags) },
	{ "aux-action", "N", "the attr's aux_action word", OPTION_NUMBER, AT(aux_action), 0,
	  UINT32_MAX },
	{ "attr-size", "N", "the attr's size in bytes", OPTION_NUMBER, AT(attr_size), ATTR_MIN_SIZE,
	  LIMIT_ATTR_SIZE },
	{ "desc-attr-size", "N", "another size for its copy in EVENT_DESC", OPTION_NUMBER,
	  AT(described_attr_size), ATTR_MIN_SIZE, LIMIT_ATTR_SIZE },
	{ "attr-tail", NULL, "use the last word of the larger of the two", OPTION_SWITCH,
	  AT(attr_tail) },
	{ "deferred", NULL, "defer call chains to records of their own", OPTION_SWITCH,
	  AT(deferred) },
	{ "simd", NULL, "sample SIMD registers", OPTION_SWITCH, AT(simd) },
	{ "mmap", "FORM", "mmap, mmap2, or build-id (MMAP2 that holds one)", OPTION_CHOICE,
	  AT(mapping_form), .choices = mapping_forms },
	{ "maps", "N", "further mappings (1)", OPTION_NUMBER, AT(maps), 0, 1 << 24 },
	{ "build-id-size", "N", "bytes in the program's build id (20)", OPTION_NUMBER,
	  AT(build_id_size), 4, BUILD_ID_MAX_SIZE },
	{ "tracepoint", "12|16", "sample a tracepoint; the size of TRACING_DATA", OPTION_CHOICE,
	  AT(tracing_record), .choices = tracing_sizes },
	{ "auxtrace", NULL, "add AUXTRACE records with their payloads", OPTION_SWITCH,
	  AT(auxtrace) },
	{ "aux-overwrite", "HOW",
	  "add AUX records with two gaps, and those that are\nOVERWRITE-only: present or "
	  "suppressed",
	  OPTION_CHOICE, AT(aux_records), .choices = aux_choices },
	{ "record", "NAME[:LAYOUT]", "add a known record; ,size=N forces its size", OPTION_ITEM,
	  AT(records), .companion = AT(record_count) },
	{ "grow", "BYTES", "lengthen the samples and added records", OPTION_NUMBER, AT(grow), 0,
	  1024 },
	{ "feature", "NAME[:LAYOUT]", "add a feature, by name or id; any can be :empty\nor :short",
	  OPTION_ITEM, AT(features), .companion = AT(feature_count) },
	{ "no-feature", "NAME", "leave a feature out", OPTION_ITEM, AT(dropped_features),
	  .companion = AT(dropped_feature_count) },
	{ "add", "TEXT", "add the records and features in these lines of\nthe text form",
	  OPTION_PATH, AT(added_text) },
};

const size_t option_table_size = COUNT_OF(option_table);
