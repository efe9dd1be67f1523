/* Completes the truth once the output is finished, and turns it into JSON. */
#include "generator/encode/truth.h"

#include "format/layouts/mode.h"
#include "format/layouts/record.h"

void truth_free(struct truth *truth)
{
	json_object_put(truth->encoding);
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

static json_object *describe_files(const struct writer *writer, enum compression compression)
{
	json_object *encoding = json_object_new_object();
	uint64_t total = 0;

	json_add_text(encoding, "mode", mode_names[writer->container.mode]);
	json_add_text(encoding, "compression", compression_names[compression]);
	json_add_text(encoding, "endian", writer->description->big_endian ? "big" : "little");
	json_object *files = json_add_array(encoding, "file_bytes");

	for (size_t i = 0; i < writer->sink_count; i++) {
		json_add_number(files, NULL, sink_stored_size(&writer->sinks[i]));
		total += sink_stored_size(&writer->sinks[i]);
	}
	json_add_number(encoding, "bytes", total);
	return encoding;
}

void truth_note_output(struct truth *truth, const struct writer *writer,
		       enum compression compression)
{
	const struct events *events = &writer->description->events;

	note_features(truth, writer);
	note_records(truth, writer);
	note_container(truth, &writer->container);
	for (size_t i = 0; i < events->count; i++)
		rows_used_add_event(&truth->used, &events->list[i]);
	if (truth->has_unknown)
		truth->used.future = true;
	truth->encoding = describe_files(writer, compression);
}

static const char *class_of(const struct truth *truth)
{
	if (truth->damaged)
		return "damaged";
	if (truth->malformed)
		return "malformed";
	return truth->used.future ? "future" : "valid";
}

static void add_content(json_object *document, const struct truth *truth)
{
	json_object *records = json_add_object(document, "records");
	json_object *functions = json_add_object(document, "functions");
	json_object *rows = json_add_array(document, "rows");

	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (truth->records[type])
			json_add_number(records, record_name(type), truth->records[type]);
	if (truth->unknown_records)
		json_add_number(records, "unknown", truth->unknown_records);
	for (size_t i = 0; i < MOST_FUNCTIONS; i++)
		if (truth->functions[i].samples)
			json_add_number(functions, truth->functions[i].name,
					truth->functions[i].samples);
	for (size_t id = 0; id < ROW_COUNT; id++)
		if (truth->used.rows[id])
			json_add_text(rows, NULL, history[id].name);
}

json_object *truth_to_json(const struct truth *truth)
{
	json_object *document = json_new_document();
	struct json_object_iter entry;

	json_add_text(document, "class", class_of(truth));
	json_add_text(document, "oldest", rows_used_oldest_release(&truth->used));
	json_add_flag(document, "has_unknown", truth->has_unknown);
	json_add_number(document, "samples", truth->samples);
	json_add_number(document, "hidden_samples", truth->hidden_samples);
	json_add_number(document, "lost_samples", truth->lost_samples);
	if (truth->encoding) {
		json_object_object_foreachC(truth->encoding, entry)
			json_object_object_add(document, entry.key, json_object_get(entry.val));
	}
	add_content(document, truth);
	return document;
}
