/* Everything that the command line can ask of the generator. */
#ifndef GENERATOR_RECIPE_H
#define GENERATOR_RECIPE_H

#include "format/history/history.h"

/* For a choice that was left to the writer, the source or the target. */
enum { UNSET = -1 };

enum compression { COMPRESS_NONE, COMPRESS_UNALIGNED, COMPRESS_ALIGNED, COMPRESS_AS_WRITER };
/* Where one compressed record ends and the next begins. */
enum split { SPLIT_BETWEEN_RECORDS, SPLIT_INSIDE_RECORD, SPLIT_INSIDE_BLOCK };
enum position { AT_FIRST, AT_MIDDLE, AT_LAST, AT_SPREAD };
enum aux_records { AUX_RECORDS_NONE, AUX_OVERWRITE_PRESENT, AUX_OVERWRITE_SUPPRESSED };

enum damage {
	DAMAGE_NONE,
	DAMAGE_UNFINISHED,
	DAMAGE_CUT_RECORD,
	DAMAGE_CUT_HEADER,
	DAMAGE_CUT_BOUNDARY,
	DAMAGE_CUT_FEATURES,
	DAMAGE_TRAILING_TEXT,
	DAMAGE_ZSTD,
	/* From here on the writer is at fault, not what befell the file. */
	DAMAGE_OVERLAP,
	DAMAGE_SAMPLE_SIZE,
	DAMAGE_SAMPLE_ID,
	DAMAGE_SAMPLE_CPU,
};

extern const char *const compression_names[];

struct unknown_request {
	uint32_t type;
	uint16_t size;
	int position;
	uint64_t count;
	/* Each further record takes the next type. */
	bool distinct;
	bool inside;
	/* Samples to hide in it; UINT64_MAX for all that follow. */
	uint64_t wrap;
	uint64_t beyond;
};

/* A record or feature by name: "cpu_map:range". */
struct item_request {
	char name[32], layout[32];
	/* For a record, a header.size to force; zero for its own. */
	uint16_t size;
};

struct bit_changes {
	uint64_t set, clear;
};

struct recipe {
	const char *output, *from, *symfs, *samples_to;
	bool json, help, version, list;

	/* The encoding. */
	int mode, compression, split, endian, damage;
	uint64_t level, max_size;
	int64_t data_files, directory_version, end_marker;
	bool attrs_last;
	struct unknown_request *unknowns;
	size_t unknown_count;

	/* `writer` is always valid: without --writer it is the oldest series. */
	bool has_writer, has_target, allow_loss;
	struct release writer, target;

	/* The synthetic content, and the first option that asked for any. */
	const char *content_option;
	uint64_t samples, seed, events, maps;
	uint64_t attr_size, described_attr_size, aux_action, build_id_size, grow;
	bool attr_tail, group, deferred, simd, auxtrace;
	struct bit_changes flags, sample_type, read_format, branch_type;
	int mapping_form, aux_records, tracing_record;
	struct item_request *records, *features, *dropped_features;
	size_t record_count, feature_count, dropped_feature_count;
};

/* On failure too, the recipe must be freed. */
bool recipe_parse(int argc, char **argv, struct recipe *recipe, struct error *error);
void recipe_free(struct recipe *recipe);
void recipe_print_usage(void);

#endif
