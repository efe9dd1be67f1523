/*
 * Splits a jitdump into records and checks them, as perf does in jit_open() and
 * jit_get_next_entry().
 */
#include "format/read/jitdump.h"

#include <inttypes.h>

#include "format/layouts/field_reader.h"
#include "format/read/limits.h"

static const struct layout_context no_context;

static uint32_t magic_of(const struct recording *recording)
{
	struct cursor start = recording->head.unread;

	start.big_endian = false;
	return wire_get(start, jitheader, magic);
}

bool recording_is_jitdump(const struct recording *recording)
{
	if (recording->findings.worst != CAUSE_BAD_MAGIC || recording->mode == MODE_DIR)
		return false;
	return magic_of(recording) == JITDUMP_MAGIC ||
	       magic_of(recording) == __builtin_bswap32(JITDUMP_MAGIC);
}

static void PRINTF_LIKE(4) note(struct jitdump *jitdump, struct jitdump_part *part,
				enum cause cause, const char *detail, ...)
{
	va_list arguments;

	va_start(arguments, detail);
	findings_vadd(&jitdump->file->findings, cause, (struct place){ .offset = part->offset },
		      detail, arguments);
	va_end(arguments);
	part->flaw = cause;
}

/* Makes the part `size` bytes long, or as long as the file allows. */
static bool extend(struct jitdump *jitdump, struct jitdump_part *part, size_t size,
		   struct error *error)
{
	struct window *window = &jitdump->file->head;
	struct buffer *bytes = &jitdump->bytes;

	while (bytes->size < size) {
		size_t missing = size - bytes->size;

		if (!window_fill(window, &jitdump->file->input, 1, UINT64_MAX, error))
			return false;
		size_t left = window->unread.left;

		if (!left)
			break;
		buffer_append(bytes, cursor_take(&window->unread, missing < left ? missing : left));
		if (bytes->failed)
			return fail_memory(error);
	}
	part->bytes = buffer_view(bytes);
	jitdump->size = window_offset(window);
	return true;
}

/* Reads up to the size that the part states. If that cannot be done, the framing is lost. */
static bool complete(struct jitdump *jitdump, struct jitdump_part *part, uint64_t size,
		     enum cause cut, struct error *error)
{
	if (!extend(jitdump, part, size < LIMIT_SECTION_SIZE ? size : LIMIT_SECTION_SIZE, error))
		return false;
	jitdump->is_lost = part->bytes.left < size;
	if (jitdump->is_lost && part->bytes.left == LIMIT_SECTION_SIZE)
		note(jitdump, part, CAUSE_OVER_LIMIT, "total_size is more than %d MiB",
		     LIMIT_SECTION_SIZE >> 20);
	else if (jitdump->is_lost)
		note(jitdump, part, cut, "only %zu of %" PRIu64 " bytes are present",
		     part->bytes.left, size);
	return true;
}

static bool read_header(struct jitdump *jitdump, struct jitdump_part *part, struct error *error)
{
	struct recording *file = jitdump->file;

	file->findings = (struct findings){ 0 };
	file->big_endian = magic_of(file) != JITDUMP_MAGIC;
	jitdump->bytes.big_endian = file->big_endian;
	if (!complete(jitdump, part, WIRE_SIZE(jitheader), CAUSE_CUT_JIT_HEADER, error))
		return false;
	if (jitdump->is_lost)
		return true;
	part->layout = &layout_jitheader;
	jitdump->has_header = true;
	jitdump->version = wire_get(part->bytes, jitheader, version);
	jitdump->header_size = wire_get(part->bytes, jitheader, total_size);
	jitdump->elf_mach = wire_get(part->bytes, jitheader, elf_mach);
	jitdump->pid = wire_get(part->bytes, jitheader, pid);
	jitdump->flags = wire_get(part->bytes, jitheader, flags);
	uint64_t stray = jitdump->flags & ~(uint64_t)JITDUMP_FLAGS_ARCH_TIMESTAMP;

	if (jitdump->version > JITDUMP_VERSION)
		note(jitdump, part, CAUSE_JIT_VERSION, "version %" PRIu64, jitdump->version);
	if (stray)
		note(jitdump, part, CAUSE_JIT_FLAGS, "bits %#" PRIx64, stray);
	if (jitdump->header_size < WIRE_SIZE(jitheader))
		note(jitdump, part, CAUSE_BAD_HEADER, "total_size is %" PRIu64 ", less than %zu",
		     jitdump->header_size, WIRE_SIZE(jitheader));
	return complete(jitdump, part, jitdump->header_size, CAUSE_CUT_JIT_HEADER, error);
}

/* perf names a function's ELF file by these two numbers. */
static uint64_t function_key(uint32_t pid, uint64_t code_index)
{
	return scramble(pid) ^ code_index;
}

static bool inspect_load(struct jitdump *jitdump, struct jitdump_part *part, struct error *error)
{
	uint64_t index = wire_get(part->bytes, jr_code_load, code_index);
	uint64_t address = wire_get(part->bytes, jr_code_load, code_addr);
	uint64_t *loads = map_insert(&jitdump->functions,
				     function_key(wire_get(part->bytes, jr_code_load, pid), index));

	if (!loads)
		return fail_memory(error);
	if (++*loads > 1)
		note(jitdump, part, CAUSE_JIT_INDEX_REUSED, "code_index %" PRIu64, index);
	if (jitdump->has_lines && jitdump->address_of_lines != address)
		note(jitdump, part, CAUSE_JIT_STRAY_LINES,
		     "the lines are for %#" PRIx64 " and the code is at %#" PRIx64,
		     jitdump->address_of_lines, address);
	jitdump->has_lines = false;
	jitdump->code_bytes += wire_get(part->bytes, jr_code_load, code_size);
	return true;
}

static void inspect_move(struct jitdump *jitdump, struct jitdump_part *part)
{
	uint64_t index = wire_get(part->bytes, jr_code_move, code_index);

	if (!map_find(&jitdump->functions,
		      function_key(wire_get(part->bytes, jr_code_move, pid), index)))
		note(jitdump, part, CAUSE_JIT_MOVE_WITHOUT_LOAD, "code_index %" PRIu64, index);
}

static void inspect_lines(struct jitdump *jitdump, struct cursor bytes)
{
	jitdump->has_lines = true;
	jitdump->address_of_lines = wire_get(bytes, jr_code_debug_info, code_addr);
	jitdump->source_lines += wire_get(bytes, jr_code_debug_info, nr_entry);
}

static void inspect_unwinding(struct jitdump *jitdump, struct jitdump_part *part)
{
	uint64_t size = wire_get(part->bytes, jr_code_unwinding_info, unwinding_size);
	uint64_t header_size = wire_get(part->bytes, jr_code_unwinding_info, eh_frame_hdr_size);

	if (header_size > size)
		note(jitdump, part, CAUSE_JIT_UNWINDING_SIZE, "%" PRIu64 " of %" PRIu64 " bytes",
		     header_size, size);
}

static bool inspect(struct jitdump *jitdump, struct jitdump_part *part, struct error *error)
{
	uint32_t id = wire_get(part->bytes, jr_prefix, id);

	if (jitdump->records[JIT_CODE_CLOSE])
		note(jitdump, part, CAUSE_JIT_AFTER_CLOSE, "%s", "");
	++*(id < JIT_RECORD_END ? &jitdump->records[id] : &jitdump->unknown_records);
	part->layout = jit_record_layout(id);
	if (!layout_fits(part->layout, part->bytes, &no_context)) {
		part->layout = &layout_jr_prefix;
		note(jitdump, part, CAUSE_SHORT_RECORD, "%s of %zu bytes", jit_record_name(id),
		     part->bytes.left);
	} else if (id == JIT_CODE_LOAD) {
		return inspect_load(jitdump, part, error);
	} else if (id == JIT_CODE_MOVE) {
		inspect_move(jitdump, part);
	} else if (id == JIT_CODE_DEBUG_INFO) {
		inspect_lines(jitdump, part->bytes);
	} else if (id == JIT_CODE_UNWINDING_INFO) {
		inspect_unwinding(jitdump, part);
	}
	return true;
}

static bool read_record(struct jitdump *jitdump, struct jitdump_part *part, struct error *error)
{
	if (!extend(jitdump, part, 1, error))
		return false;
	if (!part->bytes.left)
		return true;
	if (!complete(jitdump, part, WIRE_SIZE(jr_prefix), CAUSE_CUT_RECORD_HEADER, error))
		return false;
	if (jitdump->is_lost)
		return true;
	uint64_t size = wire_get(part->bytes, jr_prefix, total_size);

	if (size < WIRE_SIZE(jr_prefix)) {
		note(jitdump, part, CAUSE_BAD_RECORD_SIZE, "total_size is %" PRIu64, size);
		jitdump->is_lost = true;
		return true;
	}
	if (!complete(jitdump, part, size, CAUSE_CUT_RECORD, error))
		return false;
	return jitdump->is_lost || inspect(jitdump, part, error);
}

bool jitdump_next(struct jitdump *jitdump, struct jitdump_part *part, struct error *error)
{
	*part = (struct jitdump_part){ .offset = jitdump->size };
	jitdump->bytes.size = 0;
	if (!part->offset)
		return read_header(jitdump, part, error);
	if (jitdump->is_lost)
		return extend(jitdump, part, WINDOW_SIZE, error);
	return read_record(jitdump, part, error);
}

bool jitdump_read_all(struct jitdump *jitdump, struct error *error)
{
	struct jitdump_part part;

	do {
		if (!jitdump_next(jitdump, &part, error))
			return false;
	} while (part.bytes.left);
	return true;
}

void jitdump_free(struct jitdump *jitdump)
{
	buffer_free(&jitdump->bytes);
	map_free(&jitdump->functions);
}
