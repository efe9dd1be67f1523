/*
 * Prints with the same functions as the dump, so that the output of --truth-to and a dump can be
 * compared line by line.
 */
#include "generator/encode/statement.h"

#include "format/layouts/mode.h"

static bool begin_attr_line(struct statement *statement, struct cursor attr, struct cursor ids,
			    struct error *error)
{
	struct events *events = &statement->events;

	if (!events_add(events, attr, ids))
		return fail_memory(error);
	print_attr_line(statement->json, &events->list[events->count - 1]);
	return true;
}

/* The groups decide which samples have branch counters. */
static void note_groups(struct statement *statement, struct cursor content)
{
	struct feature_facts facts = { 0 };

	feature_read(FEATURE_GROUP_DESC, content, &facts, &statement->events);
}

static bool is_written(const struct writer *writer, unsigned int id)
{
	if (!writer->description->has_feature[id])
		return false;
	if (writer->container.mode != MODE_PIPE || id == FEATURE_TRACING_DATA)
		return true;
	return writer_can_pipe_feature(writer->description, id);
}

static void add_features(struct statement *statement)
{
	const struct writer *writer = statement->writer;

	for (unsigned int id = 0; id < FEATURE_BITS; id++) {
		if (!is_written(writer, id))
			continue;
		print_feature_section(statement->json, id,
				      buffer_view(&writer->description->features[id]),
				      &statement->feature_context, &statement->auxtrace);
		json_stream_end_line(statement->json);
	}
}

bool statement_open(struct statement *statement, const char *path, const struct writer *writer,
		    struct error *error)
{
	const struct description *description = writer->description;

	if (!path)
		return true;
	if (!text_output_begin(&statement->output, path, "the output of --truth-to", error))
		return false;
	struct json_stream *json = statement->output.json;

	statement->json = json;
	statement->writer = writer;
	statement->payload.big_endian = description->big_endian;

	json_stream_begin_line(json);
	json_stream_string(json, "kind", "header");
	json_stream_unsigned(json, "schema", TEXT_SCHEMA);
	json_stream_string(json, "mode", mode_names[writer->container.mode]);
	json_stream_string(json, "endian", description->big_endian ? "big" : "little");
	json_stream_end_line(json);
	for (size_t i = 0; i < description->events.count; i++) {
		const struct event *event = &description->events.list[i];

		if (!begin_attr_line(statement, buffer_view(&event->attr_bytes),
				     buffer_view(&event->ids), error))
			return false;
		json_stream_end_line(json);
	}
	if (description->has_feature[FEATURE_GROUP_DESC])
		note_groups(statement, buffer_view(&description->features[FEATURE_GROUP_DESC]));
	if (writer->container.mode == MODE_PIPE)
		add_features(statement);
	return true;
}

void statement_close(struct statement *statement)
{
	events_free(&statement->events);
	buffer_free(&statement->payload);
	buffer_free(&statement->meant);
	text_output_end(&statement->output);
}

static bool end_line(struct statement *statement, struct error *error)
{
	struct json_stream *json = statement->json;

	if (!statement->line_is_open)
		return true;
	if (statement->payload.failed)
		return fail_memory(error);
	if (statement->payload_layout) {
		json_stream_open_object(json, "payload");
		print_fields_or_opaque(json, statement->payload_layout,
				       buffer_view(&statement->payload),
				       &statement->feature_context, ALIGNED_TO_8);
		json_stream_close(json);
	}
	json_stream_end_line(json);
	statement->line_is_open = false;
	statement->payload_layout = NULL;
	statement->payload.size = 0;
	return true;
}

static void begin_record_line(struct statement *statement, struct record_header header,
			      struct cursor body)
{
	const struct events *events = &statement->events;
	const struct record_kind *kind = record_kind(header.type);
	struct record record = { .type = header.type, .misc = header.misc, .body = body };

	if (header.type == RECORD_SAMPLE) {
		record.event = events_for_sample(events, body);
		if (!record.event || !sample_fits(&record.event->layout, body))
			record.flaw = CAUSE_SHORT_RECORD;
	}
	print_record_line(statement->json, events, &record);
	statement->payload_layout = kind ? kind->payload : NULL;
}

/* An attr or a feature gets a line of its own kind, even if a record holds it. */
static bool begin_line(struct statement *statement, struct cursor bytes, struct error *error)
{
	struct record_header header = record_header_read(&bytes);

	if (header.type == RECORD_ATTR) {
		struct cursor ids = bytes;
		struct cursor attr = cursor_take(&ids, attr_stated_size(ids));

		if (attr.left >= ATTR_MIN_SIZE && attr.left % 8 == 0)
			return begin_attr_line(statement, attr, ids, error);
	}
	if (header.type == RECORD_FEATURE && bytes.left > WIRE_SIZE(RECORD_FEATURE)) {
		uint64_t id = wire_get(bytes, RECORD_FEATURE, feat_id);
		struct cursor content = cursor_from(bytes, WIRE_SIZE(RECORD_FEATURE));

		if (id == FEATURE_GROUP_DESC)
			note_groups(statement, content);
		print_feature_line(statement->json, id, content, &statement->feature_context);
		return true;
	}
	begin_record_line(statement, header, bytes);
	return true;
}

bool statement_add_record(struct statement *statement, struct cursor bytes, uint32_t wrapper,
			  struct error *error)
{
	/* A record that could not be built is reported by the writer. */
	if (!statement->json || bytes.overrun)
		return true;
	if (!end_line(statement, error))
		return false;
	if (!begin_line(statement, statement->meant.size ? buffer_view(&statement->meant) : bytes,
			error))
		return false;
	buffer_resize(&statement->meant, 0);
	statement->line_is_open = true;
	if (wrapper)
		json_stream_unsigned(statement->json, "inside", wrapper);
	return true;
}

void statement_note_stored(struct statement *statement, struct cursor record, uint64_t offset)
{
	if (record_type_of(record) == RECORD_AUXTRACE)
		auxtrace_tally_add(&statement->auxtrace, offset, record.left);
}

void statement_add_payload(struct statement *statement, struct cursor bytes)
{
	if (statement->json)
		buffer_append(&statement->payload, bytes);
}

bool statement_finish(struct statement *statement, struct error *error)
{
	if (!statement->json)
		return true;
	if (!end_line(statement, error))
		return false;
	/* A file's features are written last, and SAMPLE_TIME and AUXTRACE are not final before
	 * then. */
	if (statement->writer->container.mode != MODE_PIPE)
		add_features(statement);
	return text_output_commit(&statement->output, error);
}
