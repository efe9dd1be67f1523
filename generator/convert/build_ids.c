/*
 * Collects the build ids of mappings. If one path has several ids, each gets its own spelling of
 * the path.
 */
#include "generator/convert/steps.h"

#include <limits.h>

#include "format/layouts/mapping.h"
#include "support/scoped.h"

static uint64_t pair_key(const struct mapping *file)
{
	return scramble(mapping_path_key(file->path)) ^ build_id_key(&file->build_id);
}

static bool note_stated(struct moved_build_ids *ids, const struct mapping *file)
{
	if (file->pid != HOST_KERNEL_ID)
		return true;
	uint64_t *stated = map_insert(&ids->stated, mapping_path_key(file->path));

	if (stated)
		*stated = pair_key(file);
	return stated != NULL;
}

bool build_ids_survey(struct conversion *job, const struct record *record)
{
	struct moved_build_ids *ids = &job->build_ids;
	struct cursor entry = record->bytes;
	struct mapping file;

	if (!job->target || release_has(job->target, ROW_MMAP2_BUILD_ID))
		return true;
	if (record->type == RECORD_BUILD_ID && build_id_entry_read(&entry, &file))
		return note_stated(ids, &file);
	if (record->type != RECORD_MMAP2)
		return true;
	file = mapping_read(record->type, record->misc, record->body);
	file.path = mapping_file_name(file.path);
	if (!file.build_id.size || !file.path || map_find(&ids->spellings, pair_key(&file)))
		return true;
	file.pid = HOST_KERNEL_ID;
	build_id_entry_write(&file, job->target, &ids->entries);
	return map_insert(&ids->spellings, pair_key(&file)) && !ids->entries.failed;
}

/* Puts "./" `count` times before the last part of the path. Returns false if that cannot be. */
static bool respell(const char *path, uint64_t count, char spelled[PATH_MAX])
{
	const char *slash = strrchr(path, '/');

	if (!slash || strlen(path) + 2 * count >= PATH_MAX)
		return false;
	char *end = mempcpy(spelled, path, slash - path);

	for (; count; count--)
		end = stpcpy(end, "/.");
	memcpy(end, slash, strlen(slash) + 1);
	return true;
}

/* perf 6.12.0 to 6.12.5 wrote stray zeros after each entry, which are stepped over. */
static bool keep_sound_entries(struct conversion *job, struct buffer *sound)
{
	struct cursor entries = buffer_view(&job->description.features[FEATURE_BUILD_ID]);
	size_t size = entries.left;
	struct mapping file;

	while (entries.left) {
		struct cursor start = entries;

		if (!cursor_u64_at(entries, 0)) {
			cursor_skip(&entries, BUILD_ID_ENTRY_SIZE);
			continue;
		}
		if (!build_id_entry_read(&entries, &file))
			break;
		buffer_append(sound, cursor_take(&start, start.left - entries.left));
		if (!note_stated(&job->build_ids, &file))
			return false;
	}
	if (sound->size != size)
		change_log_add(job->changes, "kept only the valid entries of the build-id section");
	return true;
}

/* `respelled` counts the further spellings that each path has had. */
static bool add_entry(struct conversion *job, struct mapping file, struct map *respelled,
		      struct buffer *out, struct error *error)
{
	struct moved_build_ids *ids = &job->build_ids;
	uint64_t path = mapping_path_key(file.path), pair = pair_key(&file);
	const uint64_t *stated = map_find(&ids->stated, path);
	char spelled[PATH_MAX];

	if (!stated) {
		build_id_entry_write(&file, job->target, out);
		if (!note_stated(ids, &file))
			return fail_memory(error);
		return true;
	}
	if (*stated == pair)
		return true;
	uint64_t *count = map_insert(respelled, path);

	if (!count)
		return fail_memory(error);
	if (!respell(file.path, ++*count, spelled))
		return conversion_accept_loss(
			job, error, "%.100s has several build ids, and the target keeps only one",
			file.path);
	if (*count == 1)
		change_log_add(job->changes,
			       "%.100s has several build ids and the target keeps one per path, so "
			       "the second is listed as %.100s",
			       file.path, spelled);
	*map_find(&ids->spellings, pair) = *count;
	file.path = spelled;
	build_id_entry_write(&file, job->target, out);
	return true;
}

bool build_ids_describe(struct conversion *job, struct error *error)
{
	SCOPED_BUFFER section = { .big_endian = job->description.big_endian };
	SCOPED(map_free) struct map respelled = { 0 };
	struct cursor entries = buffer_view(&job->build_ids.entries);

	if (!keep_sound_entries(job, &section))
		return fail_memory(error);
	for (struct mapping file; entries.left && build_id_entry_read(&entries, &file);)
		if (!add_entry(job, file, &respelled, &section, error))
			return false;
	if (section.failed)
		return fail_memory(error);
	if (section.size || job->description.has_feature[FEATURE_BUILD_ID])
		buffer_append(description_set_feature(&job->description, FEATURE_BUILD_ID),
			      buffer_view(&section));
	return true;
}

/* Such a release also expects the kernel's own mappings as PERF_RECORD_MMAP. */
struct cursor build_ids_adapt_mapping(struct conversion *job, const struct record *record)
{
	bool is_kernel = (record->misc & MISC_CPUMODE_MASK) == MISC_KERNEL;
	size_t trailer = record->event->layout.trailer_size;
	struct mapping mapping = mapping_read(record->type, record->misc, record->body);
	const uint64_t *spelling = map_find(&job->build_ids.spellings, pair_key(&mapping));
	char spelled[PATH_MAX];

	if ((!is_kernel && !(record->misc & MISC_MMAP_BUILD_ID)) ||
	    record->body.left <
		    WIRE_OFFSET(RECORD_MMAP2, filename) + strlen(mapping.path) + 1 + trailer)
		return record->bytes;
	if (spelling && respell(mapping.path, *spelling, spelled))
		mapping.path = spelled;
	mapping_write(&mapping, is_kernel ? FORM_MMAP : FORM_MMAP2, &job->scratch);
	buffer_append(&job->scratch, cursor_from(record->body, record->body.left - trailer));
	return conversion_note(job, record, record_end(&job->scratch),
			       "build ids moved to separate build-id entries");
}
