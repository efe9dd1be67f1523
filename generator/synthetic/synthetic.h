/* A made-up recording: its description, its samples, and the records around them. */
#ifndef GENERATOR_SYNTHETIC_SYNTHETIC_H
#define GENERATOR_SYNTHETIC_SYNTHETIC_H

#include "generator/encode/encoder.h"
#include "generator/recipe.h"
#include "generator/synthetic/profile.h"
#include "generator/synthetic/template.h"

/* Each event has a counter, with its own id, for every thread on every CPU. */
enum { FIRST_ID = 100, IDS_PER_EVENT = PROFILE_THREADS * PROFILE_CPUS };
#define START_TIME UINT64_C(1000000000000)

struct synthetic {
	const struct recipe *recipe;
	struct truth *truth;
	struct progress *progress;
	struct program program;
	struct description description;
	struct encoding encoding;
	struct encoder encoder;
	enum mapping_form mapping_form;
	/* Where each sample is stated, if anywhere. */
	FILE *listing;
	struct buffer record;
	/* Of the latest sample, and all zeros before the first. */
	struct sample_identity now;
	/* Samples taken on each counter, by id. */
	uint64_t *ticks;
};

bool synthetic_write(const struct recipe *recipe, struct truth *truth, struct progress *progress,
		     struct error *error);

bool synthetic_describe_events(struct synthetic *synthetic, struct error *error);
bool synthetic_describe_features(struct synthetic *synthetic, struct error *error);
/* Restates the times in SAMPLE_TIME, once the last is known. */
void synthetic_close_features(struct synthetic *synthetic);
/* The most bytes that one sample takes, with the records that follow from it. */
size_t synthetic_sample_size(struct synthetic *synthetic);
bool synthetic_put_sample(struct synthetic *synthetic, uint64_t index, struct error *error);

static inline struct variables synthetic_variables(const struct synthetic *synthetic)
{
	const struct sample_identity *now = &synthetic->now;

	return (struct variables){
		.pid = PROFILE_PID,
		.tid = now->time ? now->tid : PROFILE_PID,
		.id = now->time ? now->id : FIRST_ID,
		.time = now->time ? now->time : START_TIME,
		.start = START_TIME,
		.members = synthetic->recipe->group ? synthetic->description.events.count : 1,
		/* EM_S390 or EM_X86_64. */
		.machine = synthetic->description.big_endian ? 22 : 62,
	};
}

static inline struct mapping synthetic_program_mapping(const struct synthetic *synthetic)
{
	/* Readable, executable and private. */
	return (struct mapping){
		.misc = MISC_USER,
		.pid = PROFILE_PID,
		.tid = PROFILE_PID,
		.start = function_address(MAIN),
		.length = TEXT_OFFSET,
		.file_offset = TEXT_OFFSET,
		.protection = 5,
		.flags = 2,
		.build_id = synthetic->program.build_id,
		.path = synthetic->program.path,
	};
}

/* Build ids name the host by this pid. */
static inline struct mapping synthetic_program_identity(const struct synthetic *synthetic)
{
	struct mapping file = synthetic_program_mapping(synthetic);

	file.pid = UINT32_MAX;
	return file;
}

#endif
