#include "format/layouts/mapping.h"

/* Device and inode, or a build id; in a build-id entry, the id and its length. */
enum { IDENTITY_SIZE = 24 };

static void limit_size(struct build_id *id)
{
	if (id->size > BUILD_ID_MAX_SIZE)
		id->size = BUILD_ID_MAX_SIZE;
}

struct mapping mapping_read(uint32_t type, uint16_t misc, struct cursor body)
{
	struct mapping mapping = { .misc = misc };

	mapping.pid = cursor_u32(&body);
	mapping.tid = cursor_u32(&body);
	mapping.start = cursor_u64(&body);
	mapping.length = cursor_u64(&body);
	mapping.file_offset = cursor_u64(&body);
	if (type == RECORD_MMAP2) {
		struct cursor identity = cursor_take(&body, IDENTITY_SIZE);

		if (misc & MISC_MMAP_BUILD_ID) {
			mapping.build_id.size = cursor_u8(&identity);
			cursor_skip(&identity, 3);
			cursor_copy(&identity, BUILD_ID_MAX_SIZE, mapping.build_id.bytes);
			limit_size(&mapping.build_id);
		}
		mapping.protection = cursor_u32(&body);
		mapping.flags = cursor_u32(&body);
	}
	mapping.path = cursor_string(body);
	return mapping;
}

void mapping_write(const struct mapping *mapping, enum mapping_form form, struct buffer *out)
{
	uint16_t misc = mapping->misc & ~MISC_MMAP_BUILD_ID;

	record_begin(out, form == FORM_MMAP ? RECORD_MMAP : RECORD_MMAP2,
		     form == FORM_MMAP2_BUILD_ID ? misc | MISC_MMAP_BUILD_ID : misc);
	buffer_u32(out, mapping->pid);
	buffer_u32(out, mapping->tid);
	buffer_u64(out, mapping->start);
	buffer_u64(out, mapping->length);
	buffer_u64(out, mapping->file_offset);
	if (form == FORM_MMAP2_BUILD_ID) {
		buffer_put_number(out, 1, mapping->build_id.size);
		buffer_fill(out, 0, 3);
		buffer_put(out, mapping->build_id.bytes, BUILD_ID_MAX_SIZE);
	} else if (form == FORM_MMAP2) {
		buffer_fill(out, 0, IDENTITY_SIZE);
	}
	if (form != FORM_MMAP) {
		buffer_u32(out, mapping->protection);
		buffer_u32(out, mapping->flags);
	}
	buffer_put_string(out, mapping->path, 8);
}

bool build_id_entry_read(struct cursor *entries, struct mapping *file)
{
	struct record_header header = record_header_read(entries);

	if (header.size <= BUILD_ID_ENTRY_SIZE)
		return false;
	struct cursor entry = cursor_take(entries, header.size - RECORD_HEADER_SIZE);

	*file = (struct mapping){ .misc = header.misc, .pid = cursor_u32(&entry) };
	cursor_copy(&entry, BUILD_ID_MAX_SIZE, file->build_id.bytes);
	file->build_id.size = cursor_u8(&entry);
	if (!(header.misc & MISC_BUILD_ID_SIZE))
		file->build_id.size = BUILD_ID_MAX_SIZE;
	limit_size(&file->build_id);
	file->path = cursor_string(cursor_from(entry, 3));
	return file->path != NULL;
}

static void put_entry(const struct mapping *file, uint32_t type, bool sized, size_t name_alignment,
		      struct buffer *out)
{
	size_t start = out->size;

	buffer_u32(out, type);
	buffer_u16(out, (file->misc & MISC_CPUMODE) | (sized ? MISC_BUILD_ID_SIZE : 0));
	buffer_u16(out, 0);
	buffer_u32(out, file->pid);
	buffer_put(out, file->build_id.bytes, BUILD_ID_MAX_SIZE);
	buffer_put_number(out, 1, sized ? file->build_id.size : 0);
	buffer_fill(out, 0, 3);
	buffer_put_string(out, file->path, name_alignment);
	buffer_set_number(out, start + 6, 2, out->size - start);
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
