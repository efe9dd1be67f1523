/*
 * Reads a jitdump, part by part. recording_open() reports a jitdump as a file that is not a
 * recording. This continues from there with the same input, and adds the jitdump's flaws to the
 * recording's findings.
 */
#ifndef FORMAT_READ_JITDUMP_H
#define FORMAT_READ_JITDUMP_H

#include "format/layouts/jit_record.h"
#include "format/read/recording.h"

/* The header, a record, or leftover bytes. Together the parts cover every byte of the file. */
struct jitdump_part {
	/* The header is at 0. */
	uint64_t offset;
	/* Empty at the end of the file, and valid until the next part is read. */
	struct cursor bytes;
	/*
	 * The layout that fits these bytes: jr_prefix for a record that is unknown or does not fit
	 * its own layout, and NULL for bytes that are not a whole record.
	 */
	const struct layout *layout;
	enum cause flaw;
};

/* Set `file`, and leave the other members zero. They describe the parts read so far. */
struct jitdump {
	struct recording *file;
	bool has_header;
	uint64_t version, header_size, elf_mach, pid, flags;
	uint64_t size, records[JIT_RECORD_END], unknown_records, code_bytes, source_lines;

	struct buffer bytes;
	/* The file is damaged so that the next record cannot be found. */
	bool is_lost;
	/* A CODE_DEBUG_INFO waits for its function. */
	bool has_lines;
	uint64_t address_of_lines;
	/* The pid and code_index of each CODE_LOAD. */
	struct map functions;
};

bool recording_is_jitdump(const struct recording *recording);
/* Damage is not an error: it goes to the findings. */
bool jitdump_next(struct jitdump *jitdump, struct jitdump_part *part, struct error *error);
bool jitdump_read_all(struct jitdump *jitdump, struct error *error);
void jitdump_free(struct jitdump *jitdump);

#endif
