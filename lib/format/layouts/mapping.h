/* Mapped files and their build ids: MMAP, MMAP2, BUILD_ID records and the build-id section. */
#ifndef FORMAT_LAYOUTS_MAPPING_H
#define FORMAT_LAYOUTS_MAPPING_H

#include "format/history/history.h"
#include "format/layouts/record.h"

struct build_id {
	uint8_t bytes[BUILD_ID_MAX_SIZE];
	uint8_t size;
	/* The file states a size above BUILD_ID_MAX_SIZE, to which `size` has been cut. */
	bool is_too_long;
};

struct mapping {
	uint16_t misc;
	uint32_t pid, tid;
	uint64_t start, length, file_offset;
	uint32_t protection, flags;
	/* Empty unless the record holds one. */
	struct build_id build_id;
	const char *path;
};

/* The pid of a build-id entry for the host, as opposed to a guest. */
#define HOST_KERNEL_ID UINT32_MAX

enum mapping_form { FORM_MMAP, FORM_MMAP2, FORM_MMAP2_BUILD_ID };

/* The record must be complete. */
struct mapping mapping_read(uint32_t type, uint16_t misc, struct cursor body);
/* Begins a record and writes all but its trailer. */
void mapping_write(const struct mapping *mapping, enum mapping_form form, struct buffer *out);

/*
 * The name under which HEADER_BUILD_ID lists the file of a mapping. It is NULL for [vdso] and the
 * like: perf finds those by itself, but with a build id it would look for a file.
 */
const char *mapping_file_name(const char *path);
/* Whether perf takes the symbols of this MMAP2 from /tmp/perf-PID.map. */
bool mapping_may_hold_jit_code(const struct mapping *mapping);
/* Each is a hash, for use as the key of a map. An id is the same with or without its padding. */
uint64_t mapping_path_key(const char *path);
uint64_t build_id_key(const struct build_id *id);

/* Takes one entry from `entries`, filling in misc, pid, build id and path. */
bool build_id_entry_read(struct cursor *entries, struct mapping *file);
/*
 * Whether the entries are from before 2.6.35, and have no pid. As in perf, that shows when today's
 * layout takes the first 4 bytes of "[kernel.kallsyms]" for part of the build id.
 */
bool build_id_entries_lack_pid(struct cursor entries);
/* Appends an entry for the build-id section, as `writer` lays it out. */
void build_id_entry_write(const struct mapping *file, const struct release *writer,
			  struct buffer *out);
/* The same as a whole BUILD_ID record, in an emptied buffer. */
struct cursor build_id_record_write(const struct mapping *file, bool aligned, struct buffer *out);

#endif
