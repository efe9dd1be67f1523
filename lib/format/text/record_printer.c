/* Finds a record's event, and so where its fields end and its sample_id begins. */
#include "format/text/record_printer.h"

#include "format/layouts/field_reader.h"
#include "format/layouts/mapping.h"

/* These need no escaping, and json_stream_string() would show on every sample. */
static void begin_line(struct json_stream *json, const char *quoted_kind)
{
	json_stream_begin_line(json);
	json_stream_literal(json, "kind", quoted_kind);
}

void print_attr_line(struct json_stream *json, const struct event *event)
{
	struct layout_context context = { 0 };
	struct cursor ids = buffer_view(&event->ids);

	begin_line(json, "\"attr\"");
	print_fields(json, &layout_perf_event_attr, buffer_view(&event->attr_bytes), &context,
		     NOT_ALIGNED);
	json_stream_open_array(json, "ids");
	while (ids.left)
		json_stream_unsigned(json, NULL, cursor_u64(&ids));
	json_stream_close(json);
}

static void begin_feature_line(struct json_stream *json, uint64_t id)
{
	begin_line(json, "\"feature\"");
	json_stream_string(json, "name", feature_kind(id) ? feature_kind(id)->name : "unknown");
	if (!feature_kind(id))
		json_stream_unsigned(json, "id", id);
}

void print_feature_line(struct json_stream *json, uint64_t id, struct cursor content,
			struct layout_context *context)
{
	begin_feature_line(json, id);
	if (id == FEATURE_BUILD_ID && build_id_entries_lack_pid(content)) {
		json_stream_literal(json, "layout", "false");
		print_opaque(json, content, NOT_ALIGNED);
	} else if (feature_kind(id)) {
		print_fields_or_opaque(json, feature_kind(id)->content, content, context,
				       NOT_ALIGNED);
	} else {
		print_opaque(json, content, NOT_ALIGNED);
	}
}

void auxtrace_tally_add(struct auxtrace_tally *tally, uint64_t offset, uint64_t size)
{
	tally->count++;
	tally->hash = scramble(scramble(tally->hash + offset) + size);
}

static bool index_matches(struct cursor index, const struct auxtrace_tally *tally)
{
	struct cursor entries = wire_from(index, FEATURE_AUXTRACE, entries);
	struct auxtrace_tally listed = { 0 };

	if (entries.overrun || wire_get(index, FEATURE_AUXTRACE, nr) != tally->count ||
	    entries.left != tally->count * WIRE_SIZE(auxtrace_index_entry))
		return false;
	while (entries.left) {
		struct cursor entry = cursor_take(&entries, WIRE_SIZE(auxtrace_index_entry));

		auxtrace_tally_add(&listed, wire_get(entry, auxtrace_index_entry, file_offset),
				   wire_get(entry, auxtrace_index_entry, sz));
	}
	return listed.hash == tally->hash;
}

/* The assembler writes an index of the AUXTRACE records itself, so only a different one is printed.
 */
void print_feature_section(struct json_stream *json, uint64_t id, struct cursor content,
			   struct layout_context *context, const struct auxtrace_tally *tally)
{
	if (id == FEATURE_AUXTRACE && index_matches(content, tally))
		begin_feature_line(json, id);
	else
		print_feature_line(json, id, content, context);
}

/* A record whose id names no event is shown with the first event's layout, if that fits. */
static const struct event *event_of(const struct events *events, const struct record *record,
				    const struct record_kind *kind)
{
	const struct event *event = record->event;

	if (record->type >= RECORD_FIRST_USER && !(kind && kind->may_have_trailer))
		return NULL;
	if (!event && record->type != RECORD_SAMPLE)
		event = events_for_trailer(events, record->body);
	if (!event && events->count)
		event = events->list;
	return event;
}

/*
 * perf_event__synthesize_build_id() adds a trailer whether or not sample_id_all is set, and older
 * writers add none. It is there if it accounts for all that follows the padded file name.
 */
static size_t optional_trailer_size(const struct record_kind *kind, struct cursor body,
				    struct layout_context context)
{
	size_t size = layout_offset_of(&layout_sample_id, &context, NULL);

	if (body.left % 8 || !layout_read(kind->body, &body, &context, NULL, NULL))
		return 0;
	return body.left / 8 * 8 == size ? size : 0;
}

static size_t trailer_size_of(const struct record *record, const struct record_kind *kind,
			      const struct event *event, const struct layout_context *context)
{
	if (!event || record->type == RECORD_SAMPLE)
		return 0;
	if (kind && kind->may_have_trailer)
		return optional_trailer_size(kind, record->body, *context);
	return event->layout.trailer_size;
}

/*
 * A read_format or branch_sample_type bit that no release knows may add a word in mid-sample. Bytes
 * that are left over are the only sign of that, and the later fields would come out wrong.
 */
static bool has_unknown_field(const struct record *record, const struct event *event)
{
	struct sample sample;

	return record->type == RECORD_SAMPLE && event->layout_uncertain &&
	       (!sample_split(&event->layout, record->body, &sample) || sample.leftover);
}

static void print_body(struct json_stream *json, const struct record *record,
		       const struct record_kind *kind, const struct event *event)
{
	struct layout_context context = event_context(event, record->misc);
	struct cursor trailer = record->body;

	/* inspect_record() has seen that this sample fits. */
	if (record->type == RECORD_SAMPLE && !record->flaw && !event->layout_uncertain) {
		print_fields(json, &layout_RECORD_SAMPLE, record->body, &context, ALIGNED_TO_8);
		return;
	}
	size_t trailer_size = trailer_size_of(record, kind, event, &context);
	struct cursor fields = cursor_take(&trailer, trailer.left - trailer_size);

	if (fields.overrun || (kind && !layout_fits(kind->body, fields, &context))) {
		/* Some writers leave the trailer out of the records that they make up. */
		if (trailer_size)
			json_stream_literal(json, "sample_id", "false");
		fields = record->body;
		trailer_size = 0;
	}
	if (kind)
		print_fields_or_opaque(json, kind->body, fields, &context, ALIGNED_TO_8);
	else
		print_opaque(json, fields, ALIGNED_TO_8);
	if (trailer_size) {
		json_stream_open_object(json, "sample_id");
		print_fields(json, &layout_sample_id, trailer, &context, NOT_ALIGNED);
		json_stream_close(json);
	}
}

void print_record_line(struct json_stream *json, const struct events *events,
		       const struct record *record)
{
	const struct record_kind *kind = record_kind(record->type);
	const struct event *event = event_of(events, record, kind);

	begin_line(json, "\"record\"");
	json_stream_string(json, "name", record_name(record->type));
	if (!kind)
		json_stream_unsigned(json, "type", record->type);
	json_stream_hex(json, "misc", record->misc);
	if (event && events->count > 1)
		json_stream_unsigned(json, "event", events_index_of(events, event));
	/* Without an attr, nothing says where a kernel record's fields end. */
	if (event ? has_unknown_field(record, event) : record->type < RECORD_FIRST_USER) {
		json_stream_literal(json, "layout", "false");
		print_opaque(json, record->body, ALIGNED_TO_8);
	} else {
		print_body(json, record, kind, event);
	}
}
