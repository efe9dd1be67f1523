/* Fills in the rest of `struct truth` once the output is finished, and prints it as JSON. */
#include "generator/encode/truth.h"

#include <stdlib.h>

#include "format/layouts/auxtrace_info.h"
#include "format/layouts/record.h"

void truth_free(struct truth *truth)
{
	free(truth->file_sizes);
}

void truth_count_record(struct truth *truth, uint32_t type)
{
	if (record_kind(type))
		truth->records[type]++;
	else
		truth->unknown_records++;
}

static bool is_well_formed(const struct events *events, struct cursor body)
{
	struct record_header header = record_header_read(&body);
	const struct event *event = NULL;

	if (header.size < RECORD_HEADER_SIZE ||
	    (header.size % 8 && !record_may_be_unaligned(header.type)))
		return false;
	if (!record_kind(header.type))
		return true;
	if (header.type == RECORD_SAMPLE) {
		event = events_for_sample(events, body);
		return event && (event->layout_uncertain || sample_fits(&event->layout, body));
	}
	if (header.type < RECORD_FIRST_USER) {
		event = events_for_trailer(events, body);
		if (!event)
			return false;
	}
	if (header.type == RECORD_AUXTRACE_INFO && auxtrace_info_is_short(body))
		return false;
	struct layout_context context = event_context(event, header.misc);

	return record_is_complete(header.type, body, &context);
}

void truth_judge_record(struct truth *truth, const struct events *events, struct cursor record)
{
	if (!is_well_formed(events, record))
		truth->malformed = true;
}

void truth_judge_feature(struct truth *truth, uint64_t id, struct cursor content,
			 struct feature_facts *facts)
{
	struct events no_events = { 0 };
	enum feature_health health = feature_read(id, content, facts, &no_events);

	if (health == HEALTH_BROKEN || health == HEALTH_IMPOSSIBLE)
		truth->malformed = true;
	if (health == HEALTH_NEWER)
		truth->used.future = true;
	if (id < FEATURE_BITS)
		facts->seen[id] = true;
}

static void note_features(struct truth *truth, const struct writer *writer)
{
	const struct description *description = writer->description;
	uint32_t end_marker = writer->container.end_marker;
	bool is_pipe = writer->container.mode == MODE_PIPE;

	for (unsigned int id = 0; id < FEATURE_BITS; id++) {
		if (!description->has_feature[id] ||
		    (is_pipe && !writer_can_pipe_feature(description, id)))
			continue;
		rows_used_add_feature(&truth->used, id);
		if (!feature_name(id))
			truth->has_unknown = true;
		if (is_pipe)
			truth->records[RECORD_FEATURE]++;
	}
	if (end_marker)
		truth->records[RECORD_FEATURE]++;
	/* The marker is HEADER_LAST_FEATURE, so it shows that the writer knew the id before it. */
	if (end_marker > 1)
		rows_used_add_feature(&truth->used, end_marker - 1);
}

static void note_records(struct truth *truth, const struct writer *writer)
{
	const struct description *description = writer->description;

	if (writer->container.mode == MODE_PIPE) {
		truth->records[RECORD_ATTR] += description->events.count;
		if (description->has_feature[FEATURE_TRACING_DATA])
			truth->records[RECORD_TRACING_DATA]++;
	}
	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (truth->records[type])
			rows_used_add_record(&truth->used, type);
	if (truth->unknown_records)
		truth->has_unknown = true;
}

static void note_container(struct truth *truth, const struct container *container)
{
	if (truth->records[RECORD_TRACING_DATA] && !container->short_tracing_record)
		truth_uses(truth, ROW_TRACING_DATA_16);
	if (container->mode == MODE_DIR)
		truth_uses(truth, ROW_DIR_DATA_FILE);
	if (container->data_files)
		truth_uses(truth, ROW_DIRECTORY);
	if (container->attrs_last)
		truth_uses(truth, ROW_ATTRS_LAST);
	if (container->unfinished || container->overwritten || container->cut_attrs ||
	    container->through_terminal)
		truth->damaged = true;
	if (container->overlap || container->odd_ids)
		truth->malformed = true;
}

static bool note_files(struct truth *truth, const struct writer *writer, struct error *error)
{
	truth->mode = writer->container.mode;
	truth->big_endian = writer->description->big_endian;
	truth->file_sizes = calloc(writer->sink_count, sizeof(*truth->file_sizes));
	if (!truth->file_sizes)
		return fail_memory(error);
	truth->file_count = writer->sink_count;
	for (size_t i = 0; i < writer->sink_count; i++)
		truth->file_sizes[i] = sink_stored_size(&writer->sinks[i]);
	return true;
}

bool truth_note_output(struct truth *truth, const struct writer *writer,
		       enum compression compression, struct error *error)
{
	const struct events *events = &writer->description->events;

	note_features(truth, writer);
	note_records(truth, writer);
	note_container(truth, &writer->container);
	for (size_t i = 0; i < events->count; i++)
		rows_used_add_event(&truth->used, &events->list[i]);
	if (truth->has_unknown)
		truth->used.future = true;
	truth->compression = compression;
	return note_files(truth, writer, error);
}

static const char *class_of(const struct truth *truth)
{
	if (truth->damaged)
		return "damaged";
	if (truth->malformed)
		return "malformed";
	return truth->used.future ? "future" : "valid";
}

static void add_files(struct json_stream *json, const struct truth *truth)
{
	uint64_t total = 0;

	json_stream_printable(json, "mode", mode_names[truth->mode]);
	json_stream_printable(json, "compression", compression_names[truth->compression]);
	json_stream_printable(json, "endian", truth->big_endian ? "big" : "little");
	json_stream_open_array(json, "file_bytes");
	for (size_t i = 0; i < truth->file_count; i++) {
		json_stream_unsigned(json, NULL, truth->file_sizes[i]);
		total += truth->file_sizes[i];
	}
	json_stream_close(json);
	json_stream_unsigned(json, "bytes", total);
}

static void add_content(struct json_stream *json, const struct truth *truth)
{
	json_stream_open_object(json, "records");
	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (truth->records[type])
			json_stream_unsigned(json, record_name(type), truth->records[type]);
	if (truth->unknown_records)
		json_stream_unsigned(json, "unknown", truth->unknown_records);
	json_stream_close(json);
	json_stream_open_object(json, "functions");
	for (size_t i = 0; i < MOST_FUNCTIONS; i++)
		if (truth->functions[i].samples)
			json_stream_unsigned(json, truth->functions[i].name,
					     truth->functions[i].samples);
	json_stream_close(json);
	json_stream_open_array(json, "rows");
	for (size_t id = 0; id < ROW_COUNT; id++)
		if (truth->used.rows[id])
			json_stream_printable(json, NULL, history[id].name);
	json_stream_close(json);
}

void truth_add_to_json(const struct truth *truth, struct json_stream *json)
{
	if (truth->is_jitdump) {
		json_stream_printable(json, "format", "jitdump");
		json_stream_printable(json, "endian", truth->big_endian ? "big" : "little");
		return;
	}
	json_stream_printable(json, "class", class_of(truth));
	json_stream_printable(json, "oldest", rows_used_oldest_release(&truth->used));
	json_stream_flag(json, "has_unknown", truth->has_unknown);
	json_stream_unsigned(json, "samples", truth->samples);
	json_stream_unsigned(json, "hidden_samples", truth->hidden_samples);
	json_stream_unsigned(json, "lost_samples", truth->lost_samples);
	add_files(json, truth);
	add_content(json, truth);
}
