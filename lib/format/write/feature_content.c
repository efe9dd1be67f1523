/* Mirrors write_event_desc() and auxtrace_index__write() of tools/perf/util. */
#include "format/write/feature_content.h"

void feature_put_string(struct buffer *out, const char *text)
{
	buffer_u32(out, (strlen(text) / HEADER_STRING_ALIGNMENT + 1) * HEADER_STRING_ALIGNMENT);
	buffer_put_string(out, text, HEADER_STRING_ALIGNMENT);
}

void feature_put_event_desc(struct buffer *out, const struct events *events, uint32_t attr_size)
{
	if (!attr_size && events->count)
		attr_size = events->list[0].attr.size;
	buffer_resize(out, WIRE_OFFSET(FEATURE_EVENT_DESC, events));
	wire_set(out, 0, FEATURE_EVENT_DESC, nr, events->count);
	wire_set(out, 0, FEATURE_EVENT_DESC, attr_size, attr_size);
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->list[i];
		struct attr attr = event->attr;

		attr.size = attr_size;
		attr_write(&attr, buffer_view(&event->attr_bytes), out);
		buffer_u32(out, event->ids.size / sizeof(uint64_t));
		feature_put_string(out, event->name ? event->name : "");
		buffer_append(out, buffer_view(&event->ids));
	}
}

void feature_put_empty_auxtrace_index(struct buffer *out)
{
	buffer_fill(out, 0, WIRE_OFFSET(FEATURE_AUXTRACE, entries));
}

void feature_add_auxtrace_entry(struct buffer *index, uint64_t file_offset, uint64_t size)
{
	uint64_t count = wire_get(buffer_view(index), FEATURE_AUXTRACE, nr);
	size_t start = index->size;

	buffer_fill(index, 0, WIRE_SIZE(auxtrace_index_entry));
	wire_set(index, start, auxtrace_index_entry, file_offset, file_offset);
	wire_set(index, start, auxtrace_index_entry, sz, size);
	wire_set(index, 0, FEATURE_AUXTRACE, nr, count + 1);
}
