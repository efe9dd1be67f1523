/*
 * Keeps each process's address space from PERF_RECORD_MMAP, PERF_RECORD_MMAP2 and
 * PERF_RECORD_FORK, and counts the samples of each function. An ELF file is loaded only when it is
 * needed.
 */
#include "checker/symbols/symbols.h"

#include <errno.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_EARLY_SAMPLES = 1 << 16, MOST_ANCESTORS = 64 };

const char *const build_id_check_names[] = { "match", "mismatch", "missing", "unstated" };

struct range {
	uint32_t pid;
	uint64_t first, last, file_offset;
	struct binary *binary;
};

/* Ranges in the tree never overlap, so overlapping can stand for being equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct range *first = left, *second = right;

	if (first->pid != second->pid)
		return first->pid < second->pid ? -1 : 1;
	if (first->last < second->first)
		return -1;
	return first->first > second->last ? 1 : 0;
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp(((const struct binary *)left)->path, ((const struct binary *)right)->path);
}

static struct binary *add_binary(struct symbols *symbols, const char *path)
{
	if (!array_grow(&symbols->binaries, symbols->binary_count, sizeof(struct binary *)))
		return NULL;
	struct binary *binary = calloc(1, sizeof(*binary));

	if (!binary)
		return NULL;
	symbols->binaries[symbols->binary_count++] = binary;
	binary->path = strdup(path);
	if (!binary->path || !tsearch(binary, &symbols->by_path, compare_paths))
		return NULL;
	return binary;
}

/* Finds or adds the mapping's file, and notes its build id. Returns NULL when out of memory. */
static struct binary *binary_for(struct symbols *symbols, const struct mapping *mapping)
{
	struct binary key = { .path = (char *)mapping->path };
	struct binary **known = tfind(&key, &symbols->by_path, compare_paths);
	struct binary *binary = known ? *known : add_binary(symbols, mapping->path);

	if (binary && mapping->build_id.size)
		binary->expected = mapping->build_id;
	return binary;
}

static bool insert_range(struct symbols *symbols, struct range range, struct error *error)
{
	struct range *copy = malloc(sizeof(*copy));

	if (!copy)
		return fail_memory(error);
	*copy = range;
	if (!tsearch(copy, &symbols->ranges, compare_ranges)) {
		free(copy);
		return fail_memory(error);
	}
	return true;
}

/* A new mapping replaces the part of any older one that it covers. */
static bool take_mapping(struct symbols *symbols, const struct record *record, struct error *error)
{
	struct mapping mapping = mapping_read(record->type, record->misc, record->body);
	struct range new = {
		.pid = mapping.pid,
		.first = mapping.start,
		.last = mapping.start + mapping.length - 1,
		.file_offset = mapping.file_offset,
		.binary = binary_for(symbols, &mapping),
	};

	if (!new.binary)
		return fail_memory(error);
	if (!new.binary->pid)
		new.binary->pid = mapping.pid;
	if (strncmp(mapping.path, "[kernel.kallsyms]", strlen("[kernel.kallsyms]")) == 0)
		symbols->kernel_is_hidden = !mapping.file_offset;
	if (!mapping.length || new.last < new.first)
		return true;
	for (struct range **found; (found = tfind(&new, &symbols->ranges, compare_ranges));) {
		struct range *old = *found;
		struct range below = *old, above = *old;

		tdelete(old, &symbols->ranges, compare_ranges);
		free(old);
		below.last = new.first - 1;
		above.file_offset += new.last + 1 - above.first;
		above.first = new.last + 1;
		if (below.first < new.first && !insert_range(symbols, below, error))
			return false;
		if (above.last > new.last && !insert_range(symbols, above, error))
			return false;
	}
	return insert_range(symbols, new, error);
}

static bool add_build_ids(struct symbols *symbols, struct cursor entries, struct error *error)
{
	for (struct mapping file; entries.left && build_id_entry_read(&entries, &file);)
		if (!binary_for(symbols, &file))
			return fail_memory(error);
	return true;
}

bool symbols_open(struct symbols *symbols, const char *root, struct recording *recording,
		  struct error *error)
{
	SCOPED_BUFFER section = { 0 };
	struct stat status;

	*symbols = (struct symbols){ .root = root };
	if (stat(root, &status) != 0)
		return fail_errno(error, "--symfs %s", root);
	if (!S_ISDIR(status.st_mode))
		return fail(error, "--symfs %s: not a directory", root);
	for (size_t i = 0; i < recording->feature_count; i++) {
		const struct feature *feature = &recording->features[i];

		if (feature->id == FEATURE_BUILD_ID && feature->health != HEALTH_OUTSIDE &&
		    !recording_load_feature(recording, feature, &section, error))
			return false;
	}
	return add_build_ids(symbols, buffer_view(&section), error);
}

/* The tree of paths does not own its binaries. */
static void keep(void *node)
{
	(void)node;
}

void symbols_free(struct symbols *symbols)
{
	tdestroy(symbols->by_path, keep);
	tdestroy(symbols->ranges, free);
	for (size_t i = 0; i < symbols->binary_count; i++) {
		elf_file_free(&symbols->binaries[i]->elf);
		free(symbols->binaries[i]->path);
		free(symbols->binaries[i]);
	}
	free(symbols->binaries);
	free(symbols->hot);
	free(symbols->early);
	map_free(&symbols->parents);
}

static void load(struct symbols *symbols, struct binary *binary)
{
	char path[PATH_MAX];

	if (binary->loaded)
		return;
	binary->loaded = true;
	if (snprintf(path, sizeof(path), "%s/%s", symbols->root, binary->path) >= (int)sizeof(path))
		return;
	if (!elf_file_load(&binary->elf, path))
		symbols->out_of_memory = true;
}

enum build_id_check binary_check_build_id(const struct binary *binary)
{
	if (!binary->elf.found)
		return BUILD_ID_MISSING;
	if (!binary->expected.size)
		return BUILD_ID_UNSTATED;
	/*
	 * An old writer states no length and pads a short id with zeros. The loaded id is padded
	 * in the same way, so the two compare equal.
	 */
	bool same = binary->expected.size >= binary->elf.build_id.size &&
		    memcmp(binary->expected.bytes, binary->elf.build_id.bytes,
			   binary->expected.size) == 0;

	return same ? BUILD_ID_MATCH : BUILD_ID_MISMATCH;
}

struct build_id_text build_id_text(const struct build_id *id)
{
	struct build_id_text out = { "" };

	for (size_t i = 0; i < id->size; i++)
		snprintf(out.text + 2 * i, 3, "%02x", id->bytes[i]);
	return out;
}

/* A child that has not mapped the address itself has it from an ancestor. */
static const struct range *find_range(const struct symbols *symbols, uint32_t pid, uint64_t address)
{
	for (int generation = 0; generation < MOST_ANCESTORS; generation++) {
		struct range **found =
			tfind(&(struct range){ .pid = pid, .first = address, .last = address },
			      &symbols->ranges, compare_ranges);

		if (found)
			return *found;
		const uint64_t *parent = map_find(&symbols->parents, pid);

		if (!parent)
			return NULL;
		pid = *parent;
	}
	return NULL;
}

static struct function *function_in(struct symbols *symbols, const struct range *range,
				    uint64_t address)
{
	if (!range)
		return NULL;
	load(symbols, range->binary);
	if (binary_check_build_id(range->binary) == BUILD_ID_MISMATCH)
		return NULL;
	return elf_file_function_at(&range->binary->elf,
				    address - range->first + range->file_offset);
}

struct function *symbols_resolve(struct symbols *symbols, uint32_t pid, uint64_t address)
{
	return function_in(symbols, find_range(symbols, pid, address), address);
}

static void count_sample(struct symbols *symbols, uint32_t pid, uint64_t address)
{
	const struct range *range = find_range(symbols, pid, address);
	struct function *function = function_in(symbols, range, address);

	if (range)
		range->binary->samples++;
	if (function)
		function->samples++;
	else
		symbols->unresolved++;
}

/* A user-space sample without a mapping waits until the end, in case the mapping comes later. */
static bool take_sample(struct symbols *symbols, const struct record *record, struct error *error)
{
	struct sample sample;

	sample_split(&record->event->layout, record->body, &sample);
	uint32_t pid = sample_identity_of(&sample).pid;
	uint64_t address = sample_word(&sample, FIELD_IP);

	if ((record->misc & MISC_CPUMODE_MASK) == MISC_KERNEL)
		symbols->kernel_samples++;
	if ((record->misc & MISC_CPUMODE_MASK) != MISC_USER ||
	    symbols->early_count == MOST_EARLY_SAMPLES || find_range(symbols, pid, address)) {
		count_sample(symbols, pid, address);
		return true;
	}
	if (!array_grow(&symbols->early, symbols->early_count, sizeof(*symbols->early)))
		return fail_memory(error);
	symbols->early[symbols->early_count++] = (struct early_sample){ pid, address };
	return true;
}

static bool take_fork(struct symbols *symbols, struct cursor body, struct error *error)
{
	uint32_t pid = wire_get(body, perf_record_fork, pid);
	uint32_t parent_pid = wire_get(body, perf_record_fork, ppid);

	/* A new thread shares the address space of its process. */
	if (pid == parent_pid)
		return true;
	uint64_t *parent = map_insert(&symbols->parents, pid);

	if (!parent)
		return fail_memory(error);
	*parent = parent_pid;
	return true;
}

bool symbols_take(struct symbols *symbols, const struct record *record, struct error *error)
{
	if (!record_is_readable(record))
		return true;
	switch (record->type) {
	case RECORD_SAMPLE:
		return take_sample(symbols, record, error);
	case RECORD_MMAP:
	case RECORD_MMAP2:
		return take_mapping(symbols, record, error);
	case RECORD_FORK:
		return take_fork(symbols, record->body, error);
	case RECORD_BUILD_ID:
		return add_build_ids(symbols, record->bytes, error);
	default:
		return true;
	}
}

static int compare_heat(const void *left, const void *right)
{
	const struct function *first = ((const struct hot_function *)left)->function;
	const struct function *second = ((const struct hot_function *)right)->function;

	if (first->samples != second->samples)
		return first->samples > second->samples ? -1 : 1;
	return strcmp(first->name, second->name);
}

bool symbols_finish(struct symbols *symbols, struct error *error)
{
	for (size_t i = 0; i < symbols->early_count; i++)
		count_sample(symbols, symbols->early[i].pid, symbols->early[i].address);
	for (size_t i = 0; i < symbols->binary_count; i++) {
		struct binary *binary = symbols->binaries[i];

		if (binary->expected.size)
			load(symbols, binary);
		for (size_t j = 0; j < binary->elf.function_count; j++) {
			if (!binary->elf.functions[j].samples)
				continue;
			if (!array_grow(&symbols->hot, symbols->hot_count, sizeof(*symbols->hot)))
				return fail_memory(error);
			symbols->hot[symbols->hot_count++] =
				(struct hot_function){ binary, &binary->elf.functions[j] };
		}
	}
	if (symbols->hot_count)
		qsort(symbols->hot, symbols->hot_count, sizeof(*symbols->hot), compare_heat);
	if (symbols->out_of_memory)
		return fail_memory(error);
	return true;
}

const char *symbols_name_at(struct symbols *symbols, uint32_t pid, uint64_t address)
{
	const struct function *function = symbols_resolve(symbols, pid, address);

	return function ? function->name : "[unknown]";
}
