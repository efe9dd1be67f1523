/*
 * An added line is built as the assembler would build it, but with the events of the synthetic
 * recording. Fields that it leaves out default to the thread, id and time of the latest sample.
 */
#include "generator/synthetic/additions.h"

#include <stdlib.h>

#include "format/text/line_builder.h"
#include "format/write/destination.h"
#include "generator/assemble/limits.h"
#include "support/json_input.h"
#include "support/scoped.h"

/* The lines stay in memory, since each is written at its own place among the samples. */
enum { MOST_ADDED_TEXT = 64 << 20 };

static bool blame(const struct synthetic *synthetic, const struct addition *addition,
		  struct error *error)
{
	return json_blame_line(synthetic->recipe->added_text, addition->line_number, error);
}

static bool keep_line(struct synthetic *synthetic, const struct json_input *input,
		      struct error *error)
{
	struct text_object line;
	enum line_kind kind;

	if (!line_open(&line, input->object, &kind, error))
		return false;
	if (kind == LINE_HEADER || kind == LINE_ATTR)
		return fail(
			error,
			"kind: expected feature or record, since --add cannot change the header or "
			"the events; use --assemble to write a whole recording from text");
	if (input->text.left > MOST_ADDED_TEXT - synthetic->added_text.size)
		return fail(error,
			    "expected at most %d MiB of text for --add; use --assemble for more",
			    MOST_ADDED_TEXT >> 20);
	if (!array_grow(&synthetic->additions, synthetic->addition_count, sizeof(struct addition)))
		return fail_memory(error);
	synthetic->additions[synthetic->addition_count++] = (struct addition){
		.offset = synthetic->added_text.size,
		.length = input->text.left,
		.line_number = input->line_number,
		.is_feature = kind == LINE_FEATURE,
	};
	buffer_append(&synthetic->added_text, input->text);
	return !synthetic->added_text.failed || fail_memory(error);
}

/* The caller frees `json`, even if this fails. */
static bool open_line(const struct synthetic *synthetic, const struct addition *addition,
		      struct json_document *json, struct text_object *line, struct error *error)
{
	struct cursor text = cursor_from(buffer_view(&synthetic->added_text), addition->offset);
	enum line_kind kind;

	return json_parse_object(cursor_take(&text, addition->length), json, error) &&
	       line_open(line, json->values, &kind, error);
}

bool additions_load(struct synthetic *synthetic, struct error *error)
{
	const char *path = synthetic->recipe->added_text;
	SCOPED(json_input_close) struct json_input input = { 0 };

	if (!path)
		return true;
	if (!destination_spares_input(synthetic->recipe->encoding.output, path, error) ||
	    !json_input_open(&input, path, synthetic->progress, error))
		return false;
	input.longest_line = MOST_ADDED_TEXT;
	for (;;) {
		if (!json_input_next(&input, error))
			return false;
		if (!input.object)
			break;
		if (!keep_line(synthetic, &input, error))
			return json_blame_line(path, input.line_number, error);
	}
	if (!synthetic->addition_count)
		return fail(error, "%s is empty; expected lines of JSON, as --dump prints them",
			    input.name);
	return true;
}

void additions_free(struct synthetic *synthetic)
{
	buffer_free(&synthetic->added_text);
	free(synthetic->additions);
}

bool additions_have_features(const struct synthetic *synthetic)
{
	for (size_t i = 0; i < synthetic->addition_count; i++)
		if (synthetic->additions[i].is_feature)
			return true;
	return false;
}

static bool add_feature(struct synthetic *synthetic, const struct addition *addition,
			struct feature_facts *facts, uint64_t *made_up, struct error *error)
{
	struct description *description = &synthetic->description;
	struct synthetic_defaults defaults = synthetic_defaults(synthetic);
	SCOPED(json_document_free) struct json_document json = { 0 };
	SCOPED_BUFFER content = { .big_endian = description->big_endian };
	struct line_builder builder = { &description->events, defaults.list + SAMPLE_ONLY_DEFAULTS,
					.made_up = *made_up };
	struct text_object line;
	uint64_t id;

	builder.context.values[CONTEXT_VALUE_CPUS_AVAIL] = facts->cpus_available;
	builder.context.values[CONTEXT_VALUE_CPUS_ONLINE] = facts->cpus_online;
	if (!open_line(synthetic, addition, &json, &line, error) ||
	    !line_take_feature_id(&line, &id, error))
		return false;
	if (id >= FEATURE_BITS)
		return fail_at(&line.value, error, "expected an id from 0 to %d", FEATURE_BITS - 1);
	if (!line_build_feature(&builder, &line, id, &content, error))
		return false;
	*made_up = builder.made_up;
	truth_judge_feature(synthetic->truth, id, buffer_view(&content), facts);
	if (!limits_keep_feature(description, id, &content, &line.value, error))
		return false;
	if (synthetic->encoding.container.mode == MODE_PIPE && id != FEATURE_TRACING_DATA &&
	    !writer_can_pipe_feature(description, id))
		return fail_at(&line.value, error,
			       "a pipe cannot carry this feature: it is empty, too large, or of a "
			       "kind that only a file has");
	return true;
}

/* perf's own types describe what follows, so they go first. All others go among the samples. */
static bool take_position(struct text_object *line, uint32_t type, int *position,
			  struct error *error)
{
	static const char *const positions[] = { "first", "middle", "last", NULL };
	struct text_value value = text_object_take(line, "at");

	*position = record_kind(type) && type >= RECORD_FIRST_USER ? AT_FIRST : AT_MIDDLE;
	return text_value_choice(&value, positions, position, error);
}

/* Leaves the record in `synthetic->record`. */
static bool build_record(struct synthetic *synthetic, struct addition *addition,
			 struct buffer *payload, uint64_t *made_up, struct error *error)
{
	struct synthetic_defaults defaults = synthetic_defaults(synthetic);
	SCOPED(json_document_free) struct json_document json = { 0 };
	struct line_builder builder = { &synthetic->description.events, defaults.list,
					.made_up = *made_up };
	struct text_object line;
	uint32_t type;

	payload->big_endian = synthetic->description.big_endian;
	if (!open_line(synthetic, addition, &json, &line, error) ||
	    !line_take_record_type(&line, &type, error) ||
	    !take_position(&line, type, &addition->position, error) ||
	    !line_build_record(&builder, &line, type, &synthetic->record, payload, error))
		return false;
	*made_up = builder.made_up;
	addition->size = synthetic->record.size + payload->size;
	return true;
}

bool additions_describe(struct synthetic *synthetic, struct error *error)
{
	struct feature_facts facts = { 0 };
	SCOPED_BUFFER payload = { 0 };
	uint64_t made_up = 0;

	if (synthetic->description.has_feature[FEATURE_NRCPUS]) {
		facts.cpus_available = PROFILE_CPUS;
		facts.cpus_online = PROFILE_CPUS;
	}
	for (size_t i = 0; i < synthetic->addition_count; i++) {
		struct addition *addition = &synthetic->additions[i];

		if (addition->is_feature
			    ? !add_feature(synthetic, addition, &facts, &made_up, error)
			    : !build_record(synthetic, addition, &payload, &made_up, error))
			return blame(synthetic, addition, error);
	}
	return true;
}

static bool put_record(struct synthetic *synthetic, struct addition *addition, struct error *error)
{
	struct placement placement = PLACEMENT_USUAL;
	SCOPED_BUFFER payload = { 0 };
	uint64_t made_up = 0;

	if (!build_record(synthetic, addition, &payload, &made_up, error))
		return blame(synthetic, addition, error);
	struct cursor record = buffer_view(&synthetic->record);

	truth_judge_record(synthetic->truth, &synthetic->description.events, record);
	/* A payload follows its record in the main file, and is never compressed. */
	if (payload.size)
		placement = (struct placement){ .sink = 0, .compressed = false };
	if (!encoder_put_at(&synthetic->encoder, record, placement, error))
		return false;
	return encoder_put_payload(&synthetic->encoder, buffer_view(&payload), error);
}

static bool goes_to(const struct addition *addition, enum position position)
{
	return !addition->is_feature && addition->position == (int)position;
}

bool additions_put(struct synthetic *synthetic, enum position position, struct error *error)
{
	for (size_t i = 0; i < synthetic->addition_count; i++)
		if (goes_to(&synthetic->additions[i], position) &&
		    !put_record(synthetic, &synthetic->additions[i], error))
			return false;
	return true;
}

uint64_t additions_size(const struct synthetic *synthetic, enum position position)
{
	uint64_t size = 0;

	for (size_t i = 0; i < synthetic->addition_count; i++)
		if (goes_to(&synthetic->additions[i], position))
			size += synthetic->additions[i].size;
	return size;
}
