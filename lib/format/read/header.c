/*
 * Reads struct perf_file_header, and the attrs and features that it points to. In perf this is
 * perf_session__read_header().
 */
#include "format/read/header.h"

#include <inttypes.h>

#include "format/read/consistency.h"
#include "format/read/limits.h"
#include "format/read/salvage.h"
#include "format/read/stream.h"
#include "support/scoped.h"

/* Where a field of the header lies, so that a finding can point at it. */
#define AT(member) WIRE_OFFSET(perf_file_header, member)

struct file_header {
	uint64_t size, attr_entry_size;
	struct section attrs, data, event_types;
	uint64_t feature_bits[FEATURE_BITS / 64];
	bool has_narrow_longs;
};

static struct section section_at(struct cursor bytes)
{
	return (struct section){ wire_get(bytes, perf_file_section, offset),
				 wire_get(bytes, perf_file_section, size) };
}

static struct section read_section(struct cursor *cursor)
{
	return section_at(cursor_take(cursor, SECTION_SIZE));
}

static bool lies_inside(const struct recording *recording, struct section section)
{
	return section.offset <= recording->input.size &&
	       section.size <= recording->input.size - section.offset;
}

static bool overlap(struct section first, struct section second)
{
	if (first.offset <= second.offset)
		return first.size > second.offset - first.offset;
	return second.size > first.offset - second.offset;
}

/*
 * An old perf inject stores its own, larger struct perf_event_attr, but keeps the attr.size of its
 * input. Where that size puts the section of the ids there are then zeros, and the section ends the
 * entry. `tail` is what follows attr.size bytes of an entry.
 */
static bool ids_end_the_entry(const struct recording *recording, struct cursor tail)
{
	if (tail.left <= SECTION_SIZE || section_at(tail).offset)
		return false;
	struct section last = section_at(cursor_from(tail, tail.left - SECTION_SIZE));

	return last.offset >= recording->header_size && lies_inside(recording, last);
}

/* Reads one struct perf_file_attr: an attr, and the section that holds its ids. */
static bool read_attr_entry(struct recording *recording, uint64_t offset, size_t entry_size,
			    struct error *error)
{
	SCOPED_BUFFER entry = { .big_endian = recording->big_endian };
	SCOPED_BUFFER id_bytes = { .big_endian = recording->big_endian };

	if (!input_load(&recording->input, offset, entry_size, &entry, error))
		return false;
	struct cursor rest = buffer_view(&entry);
	uint32_t attr_size = attr_stated_size(rest);
	struct cursor attr = cursor_take(&rest, attr_size);

	if (ids_end_the_entry(recording, rest)) {
		findings_add(&recording->findings, CAUSE_STALE_ATTR_SIZE,
			     (struct place){ 0, offset },
			     "attr.size is %" PRIu32 ", and the attr takes %zu bytes", attr_size,
			     entry_size - SECTION_SIZE);
		rest = cursor_from(rest, rest.left - SECTION_SIZE);
	}
	struct section ids = read_section(&rest);

	if (attr_size < ATTR_MIN_SIZE || rest.overrun) {
		recording_reject(recording, CAUSE_BAD_ATTR, offset,
				 "attr.size is %" PRIu32 " in an entry of %zu bytes", attr_size,
				 entry_size);
		return true;
	}
	if (!lies_inside(recording, ids)) {
		recording_reject(recording, CAUSE_CUT_FILE_HEADER, offset,
				 "expected %" PRIu64 " bytes of ids at offset %" PRIu64, ids.size,
				 ids.offset);
		return true;
	}
	if (ids.size / 8 > LIMIT_IDS) {
		recording_reject(recording, CAUSE_OVER_LIMIT, offset, "more than %d ids",
				 LIMIT_IDS);
		return true;
	}
	if (ids.size % 8)
		findings_add(&recording->findings, CAUSE_ODD_IDS, (struct place){ 0, offset },
			     "%" PRIu64 " bytes", ids.size);
	if (!input_load(&recording->input, ids.offset, ids.size / 8 * 8, &id_bytes, error))
		return false;
	return recording_add_event(recording, attr, buffer_view(&id_bytes),
				   (struct place){ 0, offset }, error);
}

static bool read_attrs(struct recording *recording, const struct file_header *header,
		       struct error *error)
{
	struct section attrs = header->attrs;
	uint64_t entry_size = header->attr_entry_size;

	if (entry_size < ATTR_MIN_SIZE + SECTION_SIZE) {
		recording_reject(recording, CAUSE_BAD_HEADER, AT(attr_size),
				 "attr_size is %" PRIu64, entry_size);
		return true;
	}
	if (entry_size > LIMIT_ATTR_SIZE + SECTION_SIZE) {
		recording_reject(recording, CAUSE_OVER_LIMIT, AT(attr_size),
				 "an attr entry has %" PRIu64 " bytes; the limit for an attr is %d",
				 entry_size, LIMIT_ATTR_SIZE);
		return true;
	}
	if (!lies_inside(recording, attrs)) {
		recording_reject(recording, CAUSE_CUT_FILE_HEADER, recording->input.size,
				 "expected %" PRIu64 " bytes of attrs at offset %" PRIu64,
				 attrs.size, attrs.offset);
		return true;
	}
	for (uint64_t i = 0; recording->has_records && i < attrs.size / entry_size; i++)
		if (!read_attr_entry(recording, attrs.offset + i * entry_size, entry_size, error))
			return false;
	return true;
}

/*
 * The table of feature sections follows the data. It has one entry for each bit that is set in the
 * header's adds_features bitmap.
 */
static bool read_features(struct recording *recording, const struct file_header *header,
			  struct error *error)
{
	SCOPED_BUFFER table_bytes = { .big_endian = recording->big_endian };
	SCOPED_BUFFER content = { 0 };

	for (unsigned int id = 0; id < FEATURE_BITS; id++)
		if (header->feature_bits[id / 64] & BIT(id % 64))
			recording->features[recording->feature_count++] =
				(struct feature){ .id = id };
	struct section table = { header->data.offset + header->data.size,
				 recording->feature_count * SECTION_SIZE };
	bool has_table = lies_inside(recording, table);

	if (has_table &&
	    !input_load(&recording->input, table.offset, table.size, &table_bytes, error))
		return false;
	struct cursor entries = buffer_view(&table_bytes);

	for (size_t i = 0; i < recording->feature_count; i++) {
		struct feature *feature = &recording->features[i];

		feature->section = has_table ? read_section(&entries) : table;
		struct place place = { 0, feature->section.offset };

		if (!lies_inside(recording, feature->section)) {
			feature->health = HEALTH_OUTSIDE;
			findings_add(&recording->findings, CAUSE_CUT_FEATURES, place,
				     "the section should have %" PRIu64
				     " bytes, in a file of %" PRIu64 " bytes",
				     feature->section.size, recording->input.size);
			continue;
		}
		if (feature_is_parsed(feature->id)) {
			if (!recording_load_feature(recording, feature, &content, error))
				return false;
			feature->health = feature_read(feature->id, buffer_view(&content),
						       &recording->facts, &recording->events);
		}
		consistency_note_feature(recording, feature, place);
	}
	return true;
}

/*
 * The bitmap is an array of longs, so a 32-bit big-endian writer has the halves of each 64-bit
 * word exchanged. Like perf_file_header__read(), this tells by where the HEADER_HOSTNAME bit is.
 */
static void order_feature_bits(struct file_header *header)
{
	uint64_t *words = header->feature_bits;

	if (words[0] & BIT(FEATURE_HOSTNAME) || !(words[0] >> 32 & BIT(FEATURE_HOSTNAME)))
		return;
	header->has_narrow_longs = true;
	for (size_t i = 0; i < FEATURE_BITS / 64; i++)
		words[i] = words[i] << 32 | words[i] >> 32;
}

static struct file_header parse_header(struct cursor *cursor)
{
	struct cursor fixed = cursor_take(cursor, FILE_HEADER_SIZE_WITHOUT_FEATURES);
	struct file_header header = {
		.size = wire_get(fixed, perf_file_header, size),
		.attr_entry_size = wire_get(fixed, perf_file_header, attr_size),
		.attrs = section_at(wire_from(fixed, perf_file_header, attrs)),
		.data = section_at(wire_from(fixed, perf_file_header, data)),
		.event_types = section_at(wire_from(fixed, perf_file_header, event_types)),
	};

	if (header.size < FILE_HEADER_SIZE)
		return header;
	for (size_t i = 0; i < COUNT_OF(header.feature_bits); i++)
		header.feature_bits[i] = cursor_u64(cursor);
	if (cursor->big_endian)
		order_feature_bits(&header);
	return header;
}

/*
 * The header has grown once, by the feature bitmap. One that has grown again is believed if the
 * sections leave it that much room.
 */
static bool has_possible_size(const struct file_header *header)
{
	if (header->size <= FILE_HEADER_SIZE)
		return header->size == FILE_HEADER_SIZE ||
		       header->size == FILE_HEADER_SIZE_WITHOUT_FEATURES;
	return header->size <= header->attrs.offset && header->size <= header->data.offset &&
	       header->size <= LIMIT_SECTION_SIZE;
}

/* Takes the places of the attrs and the data from the header, if they can be believed. */
static void accept_header(struct recording *recording, const struct file_header *header)
{
	struct section attrs = header->attrs, data = header->data;

	if (!has_possible_size(header)) {
		recording_reject(recording, CAUSE_BAD_HEADER, AT(size),
				 "the header's size is %" PRIu64, header->size);
		return;
	}
	if (data.offset > INT64_MAX || data.size > INT64_MAX) {
		recording_reject(recording, CAUSE_BAD_HEADER, AT(data),
				 "%" PRIu64 " bytes of data at offset %" PRIu64, data.size,
				 data.offset);
		return;
	}
	if (header->size > attrs.offset || header->size > data.offset || overlap(attrs, data))
		findings_add(&recording->findings, CAUSE_SECTIONS_OVERLAP,
			     (struct place){ 0, AT(attrs) },
			     "attrs at %" PRIu64 "+%" PRIu64 ", data at %" PRIu64 "+%" PRIu64,
			     attrs.offset, attrs.size, data.offset, data.size);
	/* No perf since 3.12 reads this section, so one that is out of reach is no flaw. */
	if (lies_inside(recording, header->event_types) &&
	    header->event_types.size <= LIMIT_SECTION_SIZE)
		recording->event_types = header->event_types;
	recording->header_size = header->size;
	recording->has_narrow_longs = header->has_narrow_longs;
	recording->attrs_offset = attrs.offset;
	recording->attr_entry_size = header->attr_entry_size;
	recording->data = data;
	recording->has_records = true;
}

/* try_all_file_abis() tells the byte order of PERFFILE by these, PERF_ATTR_SIZE_VER0 to VER4. */
static bool is_old_attr_size(uint64_t size)
{
	return size == 64 || size == 72 || size == 80 || size == 96 || size == 104;
}

static bool is_blank(const struct file_header *header)
{
	return !header->attr_entry_size && !header->attrs.offset && !header->data.offset;
}

/*
 * Old simpleperf has the formats of its tracepoints in a record before the first sample. Whoever
 * reads the records later will meet their flaws again, so those found here are forgotten.
 */
static bool seek_inline_tracing_data(struct recording *recording, struct error *error)
{
	SCOPED(stream_close) struct stream stream = { 0 };
	struct findings findings = recording->findings;
	struct record record;
	enum step step;

	if (!stream_open(&stream, recording, 0, error))
		return false;
	do {
		step = stream_next(&stream, &record, error);
	} while (step == STEP_RECORD && record.type != RECORD_SAMPLE && !record.has_inline_payload);
	recording->has_inline_tracing_data = step == STEP_RECORD && record.has_inline_payload;
	recording->findings = findings;
	return step != STEP_ERROR;
}

static bool read_file_header(struct recording *recording, struct error *error)
{
	SCOPED_BUFFER bytes = { .big_endian = recording->big_endian };
	uint64_t file_size = recording->input.size;

	if (!input_load(&recording->input, 0,
			file_size < FILE_HEADER_SIZE ? file_size : FILE_HEADER_SIZE, &bytes, error))
		return false;
	struct cursor cursor = buffer_view(&bytes);
	struct file_header header = parse_header(&cursor);

	if (cursor.overrun) {
		recording_reject(recording, CAUSE_CUT_FILE_HEADER, file_size,
				 "the file has %" PRIu64 " bytes", file_size);
		return true;
	}
	if (is_blank(&header))
		return salvage_blank_header(recording, error);
	accept_header(recording, &header);
	if (recording->has_records && !read_attrs(recording, &header, error))
		return false;
	if (!recording->has_records)
		return true;
	if (recording->has_old_magic && !is_old_attr_size(header.attr_entry_size - SECTION_SIZE))
		findings_add(&recording->findings, CAUSE_ANCIENT_MAGIC,
			     (struct place){ 0, AT(attr_size) }, "attr_size is %" PRIu64,
			     header.attr_entry_size);
	if (!header.data.size) {
		/*
		 * record__finish_output() fills in the size and writes the features last of all.
		 * Without them, the records reach to the end of the file.
		 */
		findings_add_bare(&recording->findings, CAUSE_UNFINISHED,
				  (struct place){ 0, AT(data.size) });
		consistency_check_tracepoints(recording, (struct place){ 0, header.attrs.offset });
		if (file_size > header.data.offset)
			recording->data.size = file_size - header.data.offset;
		return true;
	}
	if (!read_features(recording, &header, error))
		return false;
	if (events_undescribed_tracepoint(&recording->events) &&
	    !seek_inline_tracing_data(recording, error))
		return false;
	consistency_check_events(recording);
	return true;
}

bool header_read(struct recording *recording, struct error *error)
{
	if (recording->mode != MODE_PIPE)
		return read_file_header(recording, error);
	recording->data = (struct section){ PIPE_HEADER_SIZE, UINT64_MAX - PIPE_HEADER_SIZE };
	recording->has_records = true;
	return true;
}
