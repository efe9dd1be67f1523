/* The values that the records and features of a synthetic recording have in common. */
#include "generator/synthetic/state.h"

#include <elf.h>
#include <sys/mman.h>

uint64_t synthetic_time(const struct synthetic *synthetic)
{
	return synthetic->now.time ? synthetic->now.time : START_TIME;
}

uint64_t synthetic_group_size(const struct synthetic *synthetic)
{
	return synthetic->recipe->group ? synthetic->description.events.count : 1;
}

struct synthetic_defaults synthetic_defaults(const struct synthetic *synthetic)
{
	const struct sample_identity *now = &synthetic->now;
	uint64_t tid = now->time ? now->tid : PROFILE_PID, id = now->time ? now->id : FIRST_ID;

	return (struct synthetic_defaults){ {
		{ "id", id },
		{ "pid", PROFILE_PID },
		{ "ppid", PROFILE_PID },
		{ "tid", tid },
		{ "ptid", tid },
		{ "cpu", now->cpu },
		{ "identifier", id },
		{ "stream_id", id },
		{ "time", synthetic_time(synthetic) },
		{ "timestamp", synthetic_time(synthetic) },
		{ "period", PROFILE_PERIOD },
		{ "first_sample_time", START_TIME },
		{ "last_sample_time", synthetic_time(synthetic) },
		{ "clockid_ns", START_TIME },
		{ "nr_members", synthetic_group_size(synthetic) },
		{ "e_machine", synthetic->description.big_endian ? EM_S390 : EM_X86_64 },
	} };
}

struct mapping synthetic_program_mapping(const struct synthetic *synthetic)
{
	return (struct mapping){
		.misc = MISC_USER,
		.pid = PROFILE_PID,
		.tid = PROFILE_PID,
		.start = function_address(MAIN),
		.length = TEXT_OFFSET,
		.file_offset = TEXT_OFFSET,
		.protection = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
		.build_id = synthetic->program.build_id,
		.path = synthetic->program.path,
	};
}

struct mapping synthetic_program_identity(const struct synthetic *synthetic)
{
	struct mapping file = synthetic_program_mapping(synthetic);

	/* This is HOST_KERNEL_ID, which stands for the host as opposed to a guest. */
	file.pid = UINT32_MAX;
	return file;
}
