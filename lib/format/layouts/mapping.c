/* Reads and writes the records that name a file, by the field names of the description. */
#include "format/layouts/mapping.h"

#include <limits.h>
#include <sys/mman.h>

#include "support/map.h"

static struct build_id read_build_id(struct cursor bytes, uint64_t size)
{
	struct build_id id = { .size = size < BUILD_ID_MAX_SIZE ? size : BUILD_ID_MAX_SIZE,
			       .is_too_long = size > BUILD_ID_MAX_SIZE };

	cursor_copy(&bytes, BUILD_ID_MAX_SIZE, id.bytes);
	return id;
}

struct mapping mapping_read(uint32_t type, uint16_t misc, struct cursor body)
{
	struct mapping mapping = {
		.misc = misc,
		.pid = wire_get(body, mapping, thread.pid),
		.tid = wire_get(body, mapping, thread.tid),
		.start = wire_get(body, mapping, start),
		.length = wire_get(body, mapping, len),
		.file_offset = wire_get(body, mapping, pgoff),
	};

	if (type == RECORD_MMAP) {
		mapping.path = cursor_string(wire_from(body, RECORD_MMAP, filename));
		return mapping;
	}
	if (misc & MISC_MMAP_BUILD_ID) {
		struct cursor identity = wire_from(body, RECORD_MMAP2, identity);

		mapping.build_id = read_build_id(wire_from(identity, mmap2_build_id, build_id),
						 wire_get(identity, mmap2_build_id, build_id_size));
	}
	mapping.protection = wire_get(body, RECORD_MMAP2, prot);
	mapping.flags = wire_get(body, RECORD_MMAP2, flags);
	mapping.path = cursor_string(wire_from(body, RECORD_MMAP2, filename));
	return mapping;
}

void mapping_write(const struct mapping *mapping, enum mapping_form form, struct buffer *out)
{
	size_t body = RECORD_HEADER_SIZE, identity = body + WIRE_OFFSET(RECORD_MMAP2, identity);
	uint16_t misc = mapping->misc & ~MISC_MMAP_BUILD_ID;

	if (form == FORM_MMAP2_BUILD_ID)
		misc |= MISC_MMAP_BUILD_ID;
	record_begin(out, form == FORM_MMAP ? RECORD_MMAP : RECORD_MMAP2, misc);
	buffer_fill(out, 0, WIRE_SIZE(mapping));
	wire_set(out, body, mapping, thread.pid, mapping->pid);
	wire_set(out, body, mapping, thread.tid, mapping->tid);
	wire_set(out, body, mapping, start, mapping->start);
	wire_set(out, body, mapping, len, mapping->length);
	wire_set(out, body, mapping, pgoff, mapping->file_offset);
	if (form == FORM_MMAP2_BUILD_ID) {
		buffer_resize(out, identity + WIRE_OFFSET(mmap2_build_id, build_id));
		buffer_put(out, mapping->build_id.bytes, BUILD_ID_MAX_SIZE);
		wire_set(out, identity, mmap2_build_id, build_id_size, mapping->build_id.size);
	}
	if (form != FORM_MMAP) {
		buffer_resize(out, body + WIRE_OFFSET(RECORD_MMAP2, filename));
		wire_set(out, body, RECORD_MMAP2, prot, mapping->protection);
		wire_set(out, body, RECORD_MMAP2, flags, mapping->flags);
	}
	buffer_put_string(out, mapping->path, 8);
}

/* The names are those of is_anon_memory() and is_no_dso_memory(). */
bool mapping_may_hold_jit_code(const struct mapping *mapping)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage",
						"[stack", "/SYSV",     "[heap]" };

	for (size_t i = 0; mapping->protection & PROT_EXEC && i < COUNT_OF(prefixes); i++)
		if (strncmp(mapping->path, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	return false;
}

const char *mapping_file_name(const char *path)
{
	static const char kernel[] = "[kernel.kallsyms]";

	/* The kernel's mapping has the name of a symbol appended, such as _text. */
	if (strncmp(path, kernel, strlen(kernel)) == 0)
		return kernel;
	return *path == '[' || strlen(path) >= PATH_MAX ? NULL : path;
}

uint64_t mapping_path_key(const char *path)
{
	uint64_t key = 0;

	for (; *path; path++)
		key = scramble(key + (unsigned char)*path);
	return key;
}

uint64_t build_id_key(const struct build_id *id)
{
	uint64_t key = 0;

	/* Zeros at the end leave the key zero. */
	for (size_t i = id->size; i > 0; i--)
		key = scramble(key + id->bytes[i - 1]);
	return key;
}

bool build_id_entry_read(struct cursor *entries, struct mapping *file)
{
	struct cursor entry = cursor_take(entries, wire_get(*entries, build_id_entry, size));
	struct cursor id = wire_from(entry, build_id_entry, body.id);
	uint16_t misc = wire_get(entry, build_id_entry, misc);
	uint64_t id_size = BUILD_ID_MAX_SIZE;

	if (misc & MISC_BUILD_ID_SIZE)
		id_size = wire_get(id, build_id_sized, build_id_size);
	*file = (struct mapping){
		.misc = misc,
		.pid = wire_get(entry, build_id_entry, body.pid),
		.build_id = read_build_id(id, id_size),
		.path = cursor_string(wire_from(entry, build_id_entry, body.filename)),
	};
	return file->path != NULL;
}

bool build_id_entries_lack_pid(struct cursor entries)
{
	struct mapping file;

	while (entries.left && build_id_entry_read(&entries, &file))
		if (!strcmp(file.path, "nel.kallsyms]"))
			return true;
	return false;
}

/* `type` is zero in the build-id section. */
static void put_entry(const struct mapping *file, uint32_t type, bool sized, size_t name_alignment,
		      struct buffer *out)
{
	size_t start = out->size, id = start + WIRE_OFFSET(build_id_entry, body.id);
	uint16_t misc = file->misc & MISC_CPUMODE_MASK;

	buffer_resize(out, id);
	buffer_put(out, file->build_id.bytes, BUILD_ID_MAX_SIZE);
	buffer_resize(out, start + BUILD_ID_ENTRY_SIZE);
	buffer_put_string(out, file->path, name_alignment);
	if (sized) {
		misc |= MISC_BUILD_ID_SIZE;
		wire_set(out, id, build_id_sized, build_id_size, file->build_id.size);
	}
	wire_set(out, start, build_id_entry, type, type);
	wire_set(out, start, build_id_entry, misc, misc);
	wire_set(out, start, build_id_entry, size, out->size - start);
	wire_set(out, start, build_id_entry, body.pid, file->pid);
}

void build_id_entry_write(const struct mapping *file, const struct release *writer,
			  struct buffer *out)
{
	bool sized =
		release_has(writer, ROW_BUILD_ID_SIZE) || file->build_id.size < BUILD_ID_MAX_SIZE;

	put_entry(file, 0, sized, release_has(writer, ROW_BUILD_ID_PAD8) ? 8 : 64, out);
}

struct cursor build_id_record_write(const struct mapping *file, bool aligned, struct buffer *out)
{
	out->size = 0;
	put_entry(file, RECORD_BUILD_ID, aligned || file->build_id.size < BUILD_ID_MAX_SIZE,
		  aligned ? 1 : 64, out);
	if (aligned)
		buffer_align(out, 8);
	return record_end(out);
}
