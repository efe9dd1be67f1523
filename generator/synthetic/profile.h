/* The program that the synthetic recordings pretend to have profiled. */
#ifndef GENERATOR_SYNTHETIC_PROFILE_H
#define GENERATOR_SYNTHETIC_PROFILE_H

#include "format/layouts/mapping.h"
#include "support/json_stream.h"

enum {
	PROFILE_PID = 4200,
	PROFILE_THREADS = 3,
	PROFILE_CPUS = 2,
	/* Nanoseconds between samples. */
	PROFILE_PERIOD = 250000,
	IMAGE_BASE = 0x400000,
	TEXT_OFFSET = 0x1000,
	FUNCTION_SIZE = 0x100,
};

/* Every sample lands in a leaf, called by run_job, called by main. */
enum function { MAIN, RUN_JOB, HASH_BLOCK, SORT_KEYS, PARSE_LINE, WRITE_OUTPUT, FUNCTION_COUNT };

extern const char *const function_names[FUNCTION_COUNT];

struct program {
	char path[32];
	struct build_id build_id;
};

struct program profile_program(unsigned int build_id_size);
/* Adds the program's path, its build id and where each function lies in its file. */
void profile_describe_program(const struct program *program, struct json_stream *json);
/* Of every ten samples the leaves get 4, 3, 2 and 1, in an order that the seed picks. */
enum function profile_leaf(uint64_t seed, uint64_t sample);

static inline uint64_t function_address(enum function function)
{
	return IMAGE_BASE + TEXT_OFFSET + function * FUNCTION_SIZE;
}

#endif
