/* A file has its attrs twice, before the data and among the features. Either may have survived. */
#include "format/read/lost_events.h"

#include "format/layouts/field_reader.h"
#include "format/read/limits.h"

static bool is_attr_size(uint64_t size)
{
	return size >= ATTR_MIN_SIZE && size <= LIMIT_ATTR_SIZE && size % 8 == 0;
}

/* Takes one entry of HEADER_EVENT_DESC. Returns false if it cannot be one. */
static bool take_described_event(struct cursor *entries, uint32_t room, struct cursor *attr,
				 struct cursor *ids)
{
	struct cursor stored = cursor_take(entries, room);
	uint32_t size = wire_get(stored, perf_event_attr, size);
	uint32_t id_count = cursor_u32(entries);
	struct cursor name = cursor_take(entries, cursor_u32(entries));

	*attr = cursor_take(&stored, size);
	*ids = cursor_take(entries, (uint64_t)id_count * 8);
	if (entries->overrun || attr->overrun || !is_attr_size(size))
		return false;
	return name.left % 8 == 0 && cursor_string(name) && *cursor_string(name) > ' ';
}

/* The size of the HEADER_EVENT_DESC that `bytes` begins with, or zero if it begins with none. */
static size_t description_size(struct cursor bytes)
{
	struct cursor rest = bytes, attr, ids;
	uint32_t count = cursor_u32(&rest);
	uint32_t room = cursor_u32(&rest);

	if (!count || count > LIMIT_EVENTS || !is_attr_size(room))
		return 0;
	for (uint32_t i = 0; i < count; i++)
		if (!take_described_event(&rest, room, &attr, &ids))
			return 0;
	return bytes.left - rest.left;
}

static bool take_description(struct recording *recording, struct cursor content, uint64_t offset,
			     struct error *error)
{
	struct cursor rest = content, attr, ids;
	uint32_t count = cursor_u32(&rest);
	uint32_t room = cursor_u32(&rest);

	for (uint32_t i = 0; i < count && take_described_event(&rest, room, &attr, &ids); i++)
		if (!recording_add_event(recording, attr, ids, (struct place){ 0, offset }, error))
			return false;
	recording->features[recording->feature_count++] = (struct feature){
		.id = FEATURE_EVENT_DESC,
		.section = { offset, content.left },
		.health = feature_read(FEATURE_EVENT_DESC, content, &recording->facts,
				       &recording->events),
	};
	recording->facts.seen[FEATURE_EVENT_DESC] = true;
	return true;
}

bool lost_events_find_description(struct recording *recording, struct excerpt excerpt,
				  struct error *error)
{
	for (; excerpt.bytes.left; cursor_skip(&excerpt.bytes, 1), excerpt.offset++) {
		size_t size = description_size(excerpt.bytes);

		if (size)
			return take_description(recording, cursor_take(&excerpt.bytes, size),
						excerpt.offset, error);
	}
	return true;
}

static struct section take_ids_section(struct cursor *entries)
{
	struct cursor bytes = cursor_take(entries, SECTION_SIZE);

	return (struct section){ wire_get(bytes, perf_file_section, offset),
				 wire_get(bytes, perf_file_section, size) };
}

/*
 * perf_session__write_header() writes the ids of each event in turn behind the header, and then
 * the attrs. Returns how many attrs `table` begins with, if their ids fill that space exactly.
 */
static size_t count_attrs(struct excerpt table)
{
	uint32_t size = wire_get(table.bytes, perf_event_attr, size);
	uint64_t next_ids = FILE_HEADER_SIZE;
	size_t count = 0;

	while (is_attr_size(size) && wire_get(table.bytes, perf_event_attr, size) == size) {
		cursor_skip(&table.bytes, size);
		struct section ids = take_ids_section(&table.bytes);

		if (ids.offset != next_ids || ids.size % 8 || ids.size > (uint64_t)LIMIT_IDS * 8)
			break;
		next_ids += ids.size;
		count++;
	}
	return next_ids == table.offset ? count : 0;
}

static bool take_attrs(struct recording *recording, struct excerpt table, size_t count,
		       struct error *error)
{
	SCOPED_BUFFER ids = { .big_endian = recording->big_endian };

	recording->attrs_offset = table.offset;
	for (size_t i = 0; i < count; i++) {
		struct cursor attr = cursor_take(&table.bytes, attr_stated_size(table.bytes));
		struct section section = take_ids_section(&table.bytes);

		if (!input_load(&recording->input, section.offset, section.size, &ids, error) ||
		    !recording_add_event(recording, attr, buffer_view(&ids),
					 (struct place){ 0, table.offset }, error))
			return false;
	}
	return true;
}

bool lost_events_find_attrs(struct recording *recording, struct excerpt excerpt,
			    struct error *error)
{
	for (; excerpt.bytes.left; cursor_skip(&excerpt.bytes, 8), excerpt.offset += 8) {
		size_t count = count_attrs(excerpt);

		if (count)
			return take_attrs(recording, excerpt, count, error);
	}
	return true;
}

/* What perf record asks of a single event, with and without -c and -g. */
#define USUAL_FIELDS (BIT(FIELD_IP) | BIT(FIELD_TID) | BIT(FIELD_TIME))
static const struct usual_layout {
	uint64_t sample_type;
	const char *names;
} usual_layouts[] = {
	{ USUAL_FIELDS | BIT(FIELD_PERIOD), "ip, tid, time and period" },
	{ USUAL_FIELDS | BIT(FIELD_PERIOD) | BIT(FIELD_CALLCHAIN),
	  "ip, tid, time, period and callchain" },
	{ USUAL_FIELDS | BIT(FIELD_CALLCHAIN), "ip, tid, time and callchain" },
	{ USUAL_FIELDS, "ip, tid and time" },
};

/* Whether exactly a sample_id of `size` bytes follows the content of a kernel record. */
static bool has_trailer_of(struct record_header header, struct cursor body, size_t size)
{
	struct layout_context context = event_context(NULL, header.misc);

	return layout_read(record_kind(header.type)->body, &body, &context, NULL, NULL) &&
	       body.left / 8 * 8 == size;
}

/*
 * Whether the records have exactly the sizes that the layout gives them. The samples show how many
 * fields there are. The sample_id of other records shows that no CPU or id is among those.
 */
static bool explains(const struct sample_layout *layout, struct cursor records)
{
	bool has_sample = false, has_trailer = false;

	for (;;) {
		struct record_header header = record_header_read(&records);
		struct sample sample;

		if (header.size < RECORD_HEADER_SIZE || !record_kind(header.type))
			break;
		struct cursor body = cursor_take(&records, header.size - RECORD_HEADER_SIZE);

		if (body.overrun)
			break;
		cursor_skip(&records, record_payload_size(header.type, body));
		if (header.type == RECORD_SAMPLE) {
			if (!sample_split(layout, body, &sample) || sample.leftover)
				return false;
			has_sample = true;
		} else if (header.type == RECORD_EXIT || header.type == RECORD_COMM) {
			if (has_trailer_of(header, body, layout->trailer_size))
				has_trailer = true;
		}
	}
	return has_sample && has_trailer;
}

bool lost_events_guess(struct recording *recording, struct excerpt records, struct error *error)
{
	SCOPED_BUFFER bytes = { .big_endian = recording->big_endian };
	struct cursor nothing = cursor_over(NULL, 0, recording->big_endian);
	struct place place = { 0, records.offset };
	/* perf calls this event "raw 0x0", which claims nothing. */
	struct attr attr = { .type = EVENT_RAW,
			     .size = ATTR_MIN_SIZE,
			     .period = 1,
			     .bits.flags = ATTR_FLAG(sample_id_all) };

	for (size_t i = 0; i < COUNT_OF(usual_layouts); i++) {
		attr.bits.sample_type = usual_layouts[i].sample_type;
		struct sample_layout layout = sample_layout_of(&attr, release_reference());

		if (!explains(&layout, records.bytes))
			continue;
		attr_write(&attr, nothing, &bytes);
		if (bytes.failed)
			return fail_memory(error);
		findings_add(&recording->findings, CAUSE_GUESSED_EVENT, place, "assumed to be %s",
			     usual_layouts[i].names);
		return recording_add_event(recording, buffer_view(&bytes), nothing, place, error);
	}
	return true;
}
