/*
 * The state that the parts of a synthetic recording share. synthetic.c calls the parts in order,
 * and none of them calls back.
 */
#ifndef GENERATOR_SYNTHETIC_STATE_H
#define GENERATOR_SYNTHETIC_STATE_H

#include "format/text/builder_state.h"
#include "generator/encode/encoder.h"
#include "generator/recipe.h"
#include "generator/synthetic/profile.h"

/* Each event has a counter, with its own id, for every thread on every CPU. */
enum { FIRST_ID = 100, IDS_PER_EVENT = PROFILE_THREADS * PROFILE_CPUS };
#define START_TIME UINT64_C(1000000000000)

/* One line of --add. */
struct addition {
	/* Where it lies in `added_text`. Parsed, it would take up to 300 times the room. */
	size_t offset, length;
	uint64_t line_number;
	bool is_feature;
	/* Of a record: where it goes, as an enum position, and its bytes with their payload. */
	int position;
	uint64_t size;
};

struct synthetic {
	const struct recipe *recipe;
	struct truth *truth;
	struct progress *progress;
	struct program program;
	struct description description;
	struct encoding encoding;
	struct encoder encoder;
	enum mapping_form mapping_form;
	/* The output of --samples-to, or NULL. */
	struct json_stream *listing;
	struct buffer record;
	/* Of the latest sample, and all zeros before the first. */
	struct sample_identity now;
	/* Samples taken on each counter, by id. */
	struct map ticks;
	/* The lines of --add. */
	struct buffer added_text;
	struct addition *additions;
	size_t addition_count;
};

/* The time of the latest sample, or of the first if there has been none. */
uint64_t synthetic_time(const struct synthetic *synthetic);
/* How many counters each sample reads. */
uint64_t synthetic_group_size(const struct synthetic *synthetic);
/*
 * The values, by field name, that a specimen or an added line gets if it leaves them out: the
 * thread, id and time of the latest sample, and so on.
 */
struct synthetic_defaults {
	struct field_default list[20];
};

/* The list begins with `id`, which means something else in a feature than in a sample. */
enum { SAMPLE_ONLY_DEFAULTS = 1 };

struct synthetic_defaults synthetic_defaults(const struct synthetic *synthetic);
struct mapping synthetic_program_mapping(const struct synthetic *synthetic);
/* The same file, as a build-id entry names it. */
struct mapping synthetic_program_identity(const struct synthetic *synthetic);

#endif
