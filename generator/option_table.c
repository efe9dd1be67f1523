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
	{ "json", NULL,
	  "print a summary of what was written, as JSON; on\nstandard error with -o -",
	  OPTION_SWITCH, AT(json) },
	{ "list", NULL, "list what --record and --feature accept", OPTION_SWITCH, AT(list) },
	{ "help", NULL, "(-h) print this help", OPTION_SWITCH, AT(help) },
	{ "version", NULL, "print the version", OPTION_SWITCH, AT(version) },

	{ .help = "Additional outputs" },
	{ "truth-to", "FILE",
	  "write every attr, feature and record to FILE, in\nthe text form that perfcompat dump "
	  "prints",
	  OPTION_PATH, AT(encoding.truth_to) },
	{ "symfs", "DIR", "write the profiled ELF file under DIR", OPTION_PATH, AT(symfs) },

	{ .help = "Encoding" },
	{ "writer", "RELEASE", "write as this perf release does (4.4 or later)", OPTION_RELEASE,
	  AT(writer), .companion = AT(has_writer) },
	{ "mode", "MODE", "file, pipe or dir", OPTION_CHOICE, AT(encoding.mode),
	  .choices = mode_names },
	{ "compress", "KIND",
	  "none, unaligned (record type 81), aligned (83),\nor auto for the kind that --writer "
	  "uses",
	  OPTION_CHOICE, AT(encoding.compression), .choices = compression_names },
	{ "level", "N", "the zstd level (1)", OPTION_NUMBER, AT(encoding.level), 1, 22 },
	{ "split", "WHERE",
	  "none, record (end compressed records inside a\nrecord), block (inside a zstd block), or "
	  "frame\n(two zstd frames in each: valid, though perf\nnever writes that)",
	  OPTION_CHOICE, AT(encoding.split), .choices = split_names },
	{ "endian", "ORDER", "little or big", OPTION_CHOICE, AT(encoding.endian),
	  .choices = endian_names },
	{ "files", "N",
	  "the number of data.N files in a directory (3);\nwith 0, the file named data holds "
	  "everything",
	  OPTION_NUMBER, AT(encoding.data_files), 0, LIMIT_DIRECTORY_FILES },
	{ "dir-version", "N", "the version in DIR_FORMAT (1)", OPTION_NUMBER,
	  AT(encoding.directory_version), 1, 255 },
	{ "end-marker", "ID",
	  "the id of the empty feature record that ends a\npipe's features, or none",
	  OPTION_NUMBER_OR_NONE, AT(encoding.end_marker), 1, INT32_MAX - 1 },
	{ "attrs-last", NULL, "put the attrs after the data", OPTION_SWITCH,
	  AT(encoding.attrs_last) },
	{ "max-size", "SIZE", "stop early, so that all files fit in SIZE bytes", OPTION_SIZE,
	  AT(encoding.max_size) },
	{ "unknown", "TYPE[:SIZE]",
	  "add a record of a type that no release knows;\nsee Unknown records", OPTION_UNKNOWN,
	  AT(encoding.unknowns) },
	{ "damage", "KIND", "damage the recording; see Kinds of damage", OPTION_CHOICE,
	  AT(encoding.damage), .choices = damage_names },

	{ .help = "Records from a recording" },
	{ "from", "RECORDING", "re-encode this file, directory or pipe (-)", OPTION_PATH,
	  AT(convert.from) },
	{ "for", "MODEL",
	  "convert it so that this release can read it,\nfor example 5.10 or 5.10,-zstd",
	  OPTION_RELEASE, AT(convert.target), .companion = AT(convert.has_target) },
	{ "formats-from", "PATH",
	  "take missing tracepoint formats from this\nrecording or tracefs directory", OPTION_PATH,
	  AT(convert.formats_from) },
	{ "allow-loss", NULL,
	  "continue even if values are lost or altered;\nalso works with --assemble", OPTION_SWITCH,
	  AT(convert.allow_loss) },

	{ .help = "Records from text" },
	{ "assemble", "TEXT",
	  "build the recording from this text, in the form\nthat perfcompat dump prints; - is "
	  "standard input",
	  OPTION_PATH, AT(assemble) },

	{ .help = "Synthetic records" },
	{ "samples", "N", "how many samples (100)", OPTION_NUMBER, AT(samples), 0,
	  UINT64_C(1) << 40 },
	{ "seed", "N", "vary the order and values of the samples (1)", OPTION_NUMBER, AT(seed), 0,
	  UINT64_MAX },
	{ "samples-to", "FILE",
	  "write every sample to FILE, as lines of JSON;\ncannot be used with --add", OPTION_PATH,
	  AT(samples_to) },
	{ "events", "N", "the number of events, sampled in turn (1)", OPTION_NUMBER, AT(events), 1,
	  LIMIT_EVENTS },
	{ "group", NULL,
	  "group the events: only the first one samples,\nand each sample reads all their counters",
	  OPTION_SWITCH, AT(group) },
	{ "sample-type", "BITS",
	  "add sample_type bits, by name or number and\nseparated by commas; -NAME removes one",
	  OPTION_BITS, AT(sample_type), NAMES(sample_field_names) },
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
	{ "desc-attr-size", "N", "a different size for the attr in EVENT_DESC", OPTION_NUMBER,
	  AT(described_attr_size), ATTR_MIN_SIZE, LIMIT_ATTR_SIZE },
	{ "attr-tail", NULL,
	  "put a non-zero value in the attr's last word (in\nthe larger copy, with "
	  "--desc-attr-size)",
	  OPTION_SWITCH, AT(attr_tail) },
	{ "deferred", NULL, "write user call chains as deferred records", OPTION_SWITCH,
	  AT(deferred) },
	{ "simd", NULL, "sample SIMD registers", OPTION_SWITCH, AT(simd) },
	{ "mmap", "FORM", "mmap, mmap2, or build-id (MMAP2 with a build id)", OPTION_CHOICE,
	  AT(mapping_form), .choices = mapping_forms },
	{ "maps", "N", "mappings in addition to the program's (1)", OPTION_NUMBER, AT(maps), 0,
	  1 << 24 },
	{ "build-id-size", "N", "bytes in the program's build id (20)", OPTION_NUMBER,
	  AT(build_id_size), 4, BUILD_ID_MAX_SIZE },
	{ "tracepoint", "12|16",
	  "sample a tracepoint, and make the TRACING_DATA\nrecord of a pipe 12 or 16 bytes long",
	  OPTION_CHOICE, AT(tracing_record), .choices = tracing_sizes },
	{ "auxtrace", NULL, "add AUXTRACE records with their payloads", OPTION_SWITCH,
	  AT(auxtrace) },
	{ "aux-overwrite", "HOW",
	  "add AUX records that report two gaps; HOW says\nwhether those with only the OVERWRITE "
	  "flag are\npresent or suppressed",
	  OPTION_CHOICE, AT(aux_records), .choices = aux_choices },
	{ "record", "NAME[:LAYOUT]", "add a known record; ,size=N forces its size", OPTION_ITEM,
	  AT(records), .companion = AT(record_count) },
	{ "grow", "BYTES", "append BYTES to each sample and added record", OPTION_NUMBER, AT(grow),
	  0, 1024 },
	{ "feature", "NAME[:LAYOUT]",
	  "add a feature, by name or id; the layouts :empty\nand :short truncate its content",
	  OPTION_ITEM, AT(features), .companion = AT(feature_count) },
	{ "no-feature", "NAME", "leave a feature out", OPTION_ITEM, AT(dropped_features),
	  .companion = AT(dropped_feature_count) },
	{ "add", "TEXT", "add the records and features in the file TEXT,\nwritten in the text form",
	  OPTION_PATH, AT(added_text) },
};

const size_t option_table_size = COUNT_OF(option_table);
