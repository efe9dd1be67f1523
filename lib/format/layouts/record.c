/* Validates a record's body by its layout, and frames one that is being written. */
#include "format/layouts/record.h"

#include "format/layouts/cpumap.h"
#include "format/layouts/field_reader.h"

const char *record_name(uint32_t type)
{
	if (record_kind(type))
		return record_kind(type)->name;
	return record_is_simpleperf(type) ? "simpleperf" : "unknown";
}

bool record_is_complete(uint32_t type, struct cursor body, const struct layout_context *context)
{
	/* An attr whose size contradicts its record is a flaw of its own, with other results. */
	if (type == RECORD_ATTR)
		return body.left >= ATTR_MIN_SIZE;
	if (type == RECORD_CPU_MAP && !cpumap_has_valid_word_size(body))
		return false;
	return layout_fits(record_kind(type)->body, body, context);
}

bool record_may_be_unaligned(uint32_t type)
{
	if (record_kind(type))
		return record_kind(type)->may_be_unaligned;
	return record_is_simpleperf(type);
}

uint64_t record_payload_size(uint32_t type, struct cursor body)
{
	const struct record_kind *kind = record_kind(type);

	if (!kind || !kind->payload)
		return 0;
	for (const struct field *field = kind->body->fields; field->name; field++) {
		if (field->role == ROLE_PAYLOAD_SIZE)
			return cursor_number(&body, field->width);
		cursor_skip(&body, field->width);
	}
	return 0;
}

struct cursor record_without_inflation(uint32_t type, struct cursor body, size_t trailer_size)
{
	struct layout_context context = { 0 };
	struct cursor after = body;

	if (type != RECORD_KSYMBOL && type != RECORD_BPF_EVENT && type != RECORD_TEXT_POKE)
		return body;
	if (!trailer_size || !layout_read(record_kind(type)->body, &after, &context, NULL, NULL))
		return body;
	size_t size = (body.left - after.left + 7) / 8 * 8 + trailer_size;

	return size < body.left ? cursor_take(&body, size) : body;
}

void record_begin(struct buffer *out, uint32_t type, uint16_t misc)
{
	out->size = 0;
	buffer_fill(out, 0, RECORD_HEADER_SIZE);
	wire_set(out, 0, perf_event_header, type, type);
	wire_set(out, 0, perf_event_header, misc, misc);
}

struct cursor record_end(struct buffer *out)
{
	struct cursor bytes = buffer_view(out);

	wire_set(out, 0, perf_event_header, size, out->size);
	if (out->size > RECORD_MAX_SIZE)
		cursor_fail(&bytes);
	return bytes;
}

uint64_t record_ring_buffer_count(struct cursor id_index)
{
	struct cursor entries = wire_from(id_index, RECORD_ID_INDEX, entries);
	uint64_t count = 0;

	for (uint64_t left = wire_get(id_index, RECORD_ID_INDEX, nr); left && entries.left;
	     left--) {
		struct cursor entry = cursor_take(&entries, WIRE_SIZE(id_index_entry));
		/* An id without a ring buffer has the index -1, which counts as none here. */
		uint64_t end = wire_get(entry, id_index_entry, idx) + 1;

		if (end > count)
			count = end;
	}
	return count;
}
