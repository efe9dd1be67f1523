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
	return first->last < second->first ? -1 : first->first > second->last;
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp(((const struct binary *)left)->path, ((const struct binary *)right)->path);
}

static struct binary *binary_for(struct symbols *symbols, const struct mapping *mapping)
{
	struct binary **known = tfind(&(struct binary){ .path = (char *)mapping->path },
				      &symbols->by_path, compare_paths);
	struct binary *binary = known ? *known : NULL;

	if (!binary) {
		if (!array_grow(&symbols->binaries, symbols->binary_count,
				sizeof(struct binary *)) ||
		    !(binary = calloc(1, sizeof(*binary))))
			return NULL;
		symbols->binaries[symbols->binary_count++] = binary;
		binary->path = strdup(mapping->path);
		if (!binary->path || !tsearch(binary, &symbols->by_path, compare_paths))
			return NULL;
	}
	if (mapping->build_id.size)
		binary->expected = mapping->build_id;
	return binary;
}

static bool insert_range(struct symbols *symbols, struct range range)
{
	struct range *copy = malloc(sizeof(*copy));

	if (copy)
		*copy = range;
	if (copy && tsearch(copy, &symbols->ranges, compare_ranges))
		return true;
	free(copy);
	return false;
}

/* A new mapping replaces the part of any older one that it covers. */
static bool add_mapping(struct symbols *symbols, const struct mapping *mapping)
{
	struct range new = { mapping->pid, mapping->start, mapping->start + mapping->length - 1,
			     mapping->file_offset, binary_for(symbols, mapping) };

	if (!new.binary || !mapping->length || new.last < new.first)
		return new.binary != NULL;
	for (struct range **found; (found = tfind(&new, &symbols->ranges, compare_ranges));) {
		struct range *old = *found, below = *old, above = *old;

		tdelete(old, &symbols->ranges, compare_ranges);
		free(old);
		below.last = new.first - 1;
		above.file_offset += new.last + 1 - above.first;
		above.first = new.last + 1;
		if ((below.first < new.first && !insert_range(symbols, below)) ||
		    (above.last > new.last && !insert_range(symbols, above)))
			return false;
	}
	return insert_range(symbols, new);
}

static bool add_build_ids(struct symbols *symbols, struct cursor entries)
{
	for (struct mapping file; entries.left && build_id_entry_read(&entries, &file);)
		if (!binary_for(symbols, &file))
			return false;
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
	return add_build_ids(symbols, buffer_view(&section)) || fail_memory(error);
}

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
	if (snprintf(path, sizeof(path), "%s/%s", symbols->root, binary->path) < (int)sizeof(path))
		symbols->out_of_memory |= !elf_file_load(&binary->elf, path);
}

enum build_id_check binary_check_build_id(const struct binary *binary)
{
	if (!binary->elf.found)
		return BUILD_ID_MISSING;
	if (!binary->expected.size)
		return BUILD_ID_UNSTATED;
	/* Old writers state no length and pad with zeros, as the loaded id is padded. */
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
		const uint64_t *parent = found ? NULL : map_find(&symbols->parents, pid);

		if (!parent)
			return found ? *found : NULL;
		pid = *parent;
	}
	return NULL;
}

struct function *symbols_resolve(struct symbols *symbols, uint32_t pid, uint64_t address)
{
	const struct range *range = find_range(symbols, pid, address);

	if (!range)
		return NULL;
	load(symbols, range->binary);
	if (binary_check_build_id(range->binary) == BUILD_ID_MISMATCH)
		return NULL;
	return elf_file_function_at(&range->binary->elf,
				    address - range->first + range->file_offset);
}

static void credit(struct symbols *symbols, uint32_t pid, uint64_t address)
{
	struct function *function = symbols_resolve(symbols, pid, address);

	++*(function ? &function->samples : &symbols->unresolved);
}

static bool take_sample(struct symbols *symbols, const struct record *record)
{
	struct sample sample;

	sample_split(&record->event->layout, record->body, &sample);
	uint32_t pid = sample_identity_of(&sample).pid;
	uint64_t address = sample_word(&sample, FIELD_IP);

	if ((record->misc & MISC_CPUMODE) != MISC_USER ||
	    symbols->early_count == MOST_EARLY_SAMPLES || find_range(symbols, pid, address)) {
		credit(symbols, pid, address);
		return true;
	}
	if (!array_grow(&symbols->early, symbols->early_count, sizeof(*symbols->early)))
		return false;
	symbols->early[symbols->early_count++] = (struct early_sample){ pid, address };
	return true;
}

static bool take_fork(struct symbols *symbols, struct cursor body)
{
	uint32_t pid = cursor_u32(&body), parent_pid = cursor_u32(&body);
	uint64_t *parent = pid == parent_pid ? NULL : map_insert(&symbols->parents, pid);

	if (parent)
		*parent = parent_pid;
	return parent || pid == parent_pid;
}

bool symbols_take(struct symbols *symbols, const struct record *record, struct error *error)
{
	bool ok = true;

	if (!record->whole || (record->flaw && record->flaw != CAUSE_CPU_OUT_OF_RANGE))
		return true;
	if (record->type == RECORD_SAMPLE) {
		ok = take_sample(symbols, record);
	} else if (record->type == RECORD_MMAP || record->type == RECORD_MMAP2) {
		struct mapping mapping = mapping_read(record->type, record->misc, record->body);

		ok = add_mapping(symbols, &mapping);
	} else if (record->type == RECORD_FORK) {
		ok = take_fork(symbols, record->body);
	} else if (record->type == RECORD_BUILD_ID) {
		ok = add_build_ids(symbols, record->bytes);
	}
	return ok || fail_memory(error);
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
		credit(symbols, symbols->early[i].pid, symbols->early[i].address);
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
	return !symbols->out_of_memory || fail_memory(error);
}
