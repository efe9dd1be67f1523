/*
 * What the user asks of an encoding, whatever the source of the records. encoding_settle()
 * combines it with the source's own defaults.
 */
#ifndef GENERATOR_ENCODE_OPTIONS_H
#define GENERATOR_ENCODE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The value of an option that was not given, and so is left to the source. */
enum { UNSET = -1 };

enum compression {
	COMPRESS_NONE,
	/* PERF_RECORD_COMPRESSED. */
	COMPRESS_UNALIGNED,
	/* PERF_RECORD_COMPRESSED2. */
	COMPRESS_ALIGNED,
	/* Whichever of the two the release writes. */
	COMPRESS_AS_WRITER
};

/* Where one compressed record ends and the next begins, or that each has several zstd frames. */
enum split { SPLIT_BETWEEN_RECORDS, SPLIT_INSIDE_RECORD, SPLIT_INSIDE_BLOCK, SPLIT_INTO_FRAMES };
enum endian { ENDIAN_LITTLE, ENDIAN_BIG };
/* Where among the samples an unknown record goes. */
enum position { AT_FIRST, AT_MIDDLE, AT_LAST, AT_SPREAD };

enum damage {
	DAMAGE_NONE,
	/* These happen to a file that was being written correctly. */
	DAMAGE_UNFINISHED,
	DAMAGE_CUT_RECORD,
	DAMAGE_CUT_HEADER,
	DAMAGE_CUT_BOUNDARY,
	DAMAGE_CUT_FEATURES,
	DAMAGE_TRAILING_TEXT,
	DAMAGE_ZSTD,
	DAMAGE_BLANK_HEADER,
	DAMAGE_LEADING_TEXT,
	DAMAGE_CUT_ATTRS,
	DAMAGE_CUT_BLOCK,
	DAMAGE_TERMINAL,
	/* From here on they are mistakes of the writer. */
	DAMAGE_OVERLAP,
	DAMAGE_ODD_IDS,
	DAMAGE_DATA_SIZE,
	/* From here on the source of the samples makes them, not the encoder. */
	DAMAGE_SAMPLE_SIZE,
	DAMAGE_SAMPLE_ID,
	DAMAGE_SAMPLE_CPU,
};

/* Each is indexed by its enum, and ends with NULL. */
extern const char *const compression_names[];
extern const char *const split_names[];
extern const char *const endian_names[];
extern const char *const damage_names[];

/* One --unknown option: records of a type that no release knows. */
struct unknown_request {
	uint32_t type;
	uint16_t size;
	int position; /* enum position */
	uint64_t count;
	/* Each further record takes the next type. */
	bool distinct;
	/* It goes inside a compressed record. */
	bool inside;
	/* The number of samples to hide in it; UINT64_MAX for all that follow. */
	uint64_t wrap;
	/* The number of bytes that follow it beyond its header.size. */
	uint64_t beyond;
};

struct encoding_options {
	/* A path, or "-" for standard output. */
	const char *output;
	/* Where to state all that is written, or NULL. */
	const char *truth_to;
	/* Each is a value of the enum of that name, or UNSET. */
	int mode, compression, split, endian;
	int damage;
	uint64_t level;
	/* Zero for no limit. */
	uint64_t max_size;
	/* Each may be UNSET. */
	int64_t data_files, directory_version, end_marker;
	bool attrs_last;
	struct unknown_request *unknowns;
	size_t unknown_count;
};

/* The options of a user who has asked for nothing. */
struct encoding_options encoding_options_default(void);
void encoding_options_free(struct encoding_options *options);

#endif
