/* Makes up the profiled program's identity, and the function that each sample lands in. */
#include "generator/synthetic/profile.h"

#include <stdio.h>

#include "support/map.h"

const char *const function_names[FUNCTION_COUNT] = { "main",	  "run_job",	"hash_block",
						     "sort_keys", "parse_line", "write_output" };

struct program profile_program(unsigned int build_id_size)
{
	struct program program = { .path = "/opt/demo/demo", .build_id.size = build_id_size };

	if (build_id_size != BUILD_ID_MAX_SIZE)
		snprintf(program.path, sizeof(program.path), "/opt/demo/demo-id%u", build_id_size);
	for (unsigned int i = 0; i < build_id_size; i++)
		program.build_id.bytes[i] = scramble(build_id_size << 8 | i) | 1;
	return program;
}

void profile_describe_program(const struct program *program, struct json_stream *json)
{
	char build_id[2 * BUILD_ID_MAX_SIZE + 1] = "";

	for (size_t i = 0; i < program->build_id.size; i++)
		snprintf(build_id + 2 * i, 3, "%02x", program->build_id.bytes[i]);
	json_stream_printable(json, "program", program->path);
	json_stream_printable(json, "program_build_id", build_id);
	json_stream_open_array(json, "program_symbols");
	for (enum function function = 0; function < FUNCTION_COUNT; function++) {
		json_stream_open_object(json, NULL);
		json_stream_printable(json, "name", function_names[function]);
		json_stream_unsigned(json, "offset", function_address(function) - IMAGE_BASE);
		json_stream_unsigned(json, "size", FUNCTION_SIZE);
		json_stream_close(json);
	}
	json_stream_close(json);
}

enum function profile_leaf(uint64_t seed, uint64_t sample)
{
	static const enum function leaves[10] = {
		HASH_BLOCK, SORT_KEYS,	  HASH_BLOCK, PARSE_LINE, SORT_KEYS,
		HASH_BLOCK, WRITE_OUTPUT, SORT_KEYS,  HASH_BLOCK, PARSE_LINE,
	};
	/* A step with no factor in common with ten visits every slot once. */
	static const unsigned int steps[] = { 1, 3, 7, 9 };
	uint64_t choice = scramble(scramble(seed) + sample / 10);

	return leaves[(choice / 4 % 10 + sample % 10 * steps[choice % 4]) % 10];
}
