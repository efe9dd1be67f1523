/* Builds each line, and decides whether it becomes a record or a part of the description. */
#include "generator/assemble/lines.h"

#include <inttypes.h>

#include "format/layouts/record.h"
#include "format/read/limits.h"
#include "generator/assemble/header_line.h"
#include "generator/assemble/limits.h"
#include "support/scoped.h"

/* One line, and the buffers that it is built in. */
struct line {
	struct assembly *assembly;
	struct text_object object;
	struct placement placement;
	struct buffer record, content, extra;
};

static void line_free(struct line *line)
{
	buffer_free(&line->record);
	buffer_free(&line->content);
	buffer_free(&line->extra);
}

/* The keys `file` and `inside` hold only as long as no option asks for another encoding. */
static bool take_placement(struct line *line, struct error *error)
{
	struct assembly *assembly = line->assembly;
	struct text_value file = text_object_take(&line->object, "file");
	struct text_value inside = text_object_take(&line->object, "inside");
	uint64_t index = 0, wrapper = 0;

	if (file.json && assembly->text_files <= 0)
		return fail_at(&file, error,
			       "this key is allowed only if the header line has \"mode\": \"dir\" "
			       "and \"files\"");
	if (!text_value_in_range(&file, 0, assembly->text_files - 1, &index, error) ||
	    !text_value_in_range(&inside, 0, UINT32_MAX, &wrapper, error))
		return false;
	if (inside.json && !record_is_compressed(wrapper))
		return fail_at(&inside, error, "expected %d or %d, a type of compressed record",
			       RECORD_COMPRESSED, RECORD_COMPRESSED2);
	if (!assembly->wrapper)
		assembly->wrapper = wrapper;

	line->placement = PLACEMENT_USUAL;
	if (assembly->text_files == (int64_t)assembly->encoding.container.data_files)
		line->placement.sink = file.json ? (int)index + 1 : 0;
	if (assembly->options->compression == UNSET)
		line->placement.compressed = wrapper != 0;
	return true;
}

static bool spool_record(struct line *line, struct cursor payload, struct error *error)
{
	struct assembly *assembly = line->assembly;
	struct cursor record = buffer_view(&line->record);
	uint32_t type = record_type_of(record);

	if (payload.left && (line->placement.sink > 0 || line->placement.compressed > 0))
		return fail_at(
			&line->object.value, error,
			"a record with a payload cannot have the key \"file\" or \"inside\"");
	if (payload.left)
		line->placement = (struct placement){ .sink = 0, .compressed = false };
	if (record_kind(type))
		assembly->records[type]++;
	rows_used_add_content(&assembly->truth->used, type,
			      cursor_from(record, RECORD_HEADER_SIZE));
	truth_judge_record(assembly->truth, &assembly->events, record);
	return spool_put(&assembly->spool, record, payload, line->placement, error);
}

/* Takes the keys that say whether an attr or a feature is a record, and begins it if so. */
static bool begin_as_record(struct line *line, uint32_t type, bool *is_record, struct error *error)
{
	struct text_value as_record = text_object_take(&line->object, "as_record");
	struct text_value misc = text_object_take(&line->object, "misc");
	uint64_t misc_bits = 0;

	*is_record = line->assembly->keeps_pipe_order;
	if (!text_value_flag(&as_record, is_record, error) ||
	    !text_value_in_range(&misc, 0, UINT16_MAX, &misc_bits, error))
		return false;
	record_begin(&line->record, type, misc_bits);
	return true;
}

static bool end_as_record(struct line *line, struct error *error)
{
	if (record_end(&line->record).overrun)
		return fail_at(&line->object.value, error,
			       "as a record this takes %zu bytes; expected at most %d",
			       line->record.size, RECORD_MAX_SIZE);
	return spool_record(line, cursor_over(NULL, 0, false), error);
}

static bool learn_event(struct line *line, struct cursor attr, struct cursor ids,
			struct error *error)
{
	struct assembly *assembly = line->assembly;
	struct events *events = &assembly->events;

	if (!limits_admit_event(events, attr, ids, &assembly->largest_attr, &line->object.value,
				error))
		return false;
	if (!events_add(events, attr, ids))
		return fail_memory(error);
	rows_used_add_event(&assembly->truth->used, &events->list[events->count - 1]);
	return true;
}

/* A line can also spell an attr as the record that holds it. A reader takes it if it is sound. */
static bool learn_event_of_record(struct line *line, struct error *error)
{
	struct cursor ids = cursor_from(buffer_view(&line->record), RECORD_HEADER_SIZE);
	struct cursor attr = cursor_take(&ids, attr_stated_size(ids));

	if (attr.left < ATTR_MIN_SIZE || attr.left % 8 || attr.left > LIMIT_ATTR_SIZE)
		return true;
	return learn_event(line, attr, ids, error);
}

static bool take_attr(struct line *line, struct error *error)
{
	struct assembly *assembly = line->assembly;
	bool is_record;

	if (!begin_as_record(line, RECORD_ATTR, &is_record, error) ||
	    !line_build_attr(&assembly->builder, &line->object, &line->content, &line->extra,
			     error))
		return false;
	struct cursor attr = buffer_view(&line->content), ids = buffer_view(&line->extra);

	if (!learn_event(line, attr, ids, error))
		return false;
	if (is_record) {
		buffer_append(&line->record, attr);
		buffer_append(&line->record, ids);
		return end_as_record(line, error);
	}
	if (!events_add(&assembly->description.events, attr, ids))
		return fail_memory(error);
	return true;
}

static bool describe_feature(struct line *line, uint64_t id, struct error *error)
{
	struct assembly *assembly = line->assembly;

	if (id >= FEATURE_BITS)
		return fail_at(&line->object.value, error,
			       "expected an id from 0 to %d, since the feature bitmap of a file "
			       "has no more bits",
			       FEATURE_BITS - 1);
	/* A pipe can repeat a feature, and perf then keeps the last. */
	if (assembly->description.has_feature[id] && assembly->text_mode != MODE_PIPE)
		return fail_at(&line->object.value, error,
			       "this feature was already given on an earlier line");
	return limits_keep_feature(&assembly->description, id, &line->content, &line->object.value,
				   error);
}

static bool take_feature(struct line *line, struct error *error)
{
	struct assembly *assembly = line->assembly;
	bool is_record;
	uint64_t id;

	if (!line_take_feature_id(&line->object, &id, error) ||
	    !begin_as_record(line, RECORD_FEATURE, &is_record, error))
		return false;
	/* The writer makes the index of AUXTRACE records, unless the line says anything of it. */
	if (id == FEATURE_AUXTRACE && !is_record && !text_object_is_used_up(&line->object))
		assembly->encoding.container.has_own_auxtrace_index = true;
	if (!line_build_feature(&assembly->builder, &line->object, id, &line->content, error))
		return false;
	truth_judge_feature(assembly->truth, id, buffer_view(&line->content), &assembly->facts);
	if (!is_record)
		return describe_feature(line, id, error);
	rows_used_add_feature(&assembly->truth->used, id);
	if (!feature_kind(id))
		assembly->truth->has_unknown = true;
	buffer_u64(&line->record, id);
	buffer_append(&line->record, buffer_view(&line->content));
	return end_as_record(line, error);
}

/* A text that has samples but no attr gets a cpu-clock event with the first sample's fields. */
static bool imply_event(struct assembly *assembly, const struct text_object *sample,
			struct error *error)
{
	struct attr attr = { .type = EVENT_SOFTWARE, .size = ATTR_MIN_SIZE, .period = 1 };
	SCOPED_BUFFER bytes = { .big_endian = assembly->description.big_endian };
	struct cursor nothing = cursor_over(NULL, 0, bytes.big_endian);

	for (enum sample_field field = 0; field < FIELD_COUNT; field++)
		if (text_object_peek(sample, sample_field_name(field)).json)
			attr.bits.sample_type |= BIT(field);
	if (text_object_peek(sample, "pid").json)
		attr.bits.sample_type |= BIT(FIELD_TID);
	attr_write(&attr, nothing, &bytes);
	if (!events_add(&assembly->events, buffer_view(&bytes), nothing) ||
	    !events_add(&assembly->description.events, buffer_view(&bytes), nothing))
		return fail_memory(error);
	return true;
}

/* The writer makes a pipe's end marker and its TRACING_DATA record from the description. */
static bool moves_to_description(struct line *line, uint32_t type)
{
	struct assembly *assembly = line->assembly;
	struct container *container = &assembly->encoding.container;
	struct cursor body = cursor_from(buffer_view(&line->record), RECORD_HEADER_SIZE);

	if (type == RECORD_TRACING_DATA)
		container->short_tracing_record = body.left < WIRE_SIZE(RECORD_TRACING_DATA);
	if (assembly->keeps_pipe_order || assembly->text_mode == MODE_FILE ||
	    assembly->text_mode == MODE_DIR)
		return false;
	if (type == RECORD_FEATURE && body.left == WIRE_SIZE(RECORD_FEATURE)) {
		container->end_marker = wire_get(body, RECORD_FEATURE, feat_id);
		return true;
	}
	return type == RECORD_TRACING_DATA;
}

static bool take_record(struct line *line, struct error *error)
{
	struct assembly *assembly = line->assembly;
	uint32_t type;

	if (!line_take_record_type(&line->object, &type, error))
		return false;
	bool is_raw = text_object_peek(&line->object, "layout").json != NULL;

	if (type == RECORD_SAMPLE && !assembly->events.count && !is_raw &&
	    !imply_event(assembly, &line->object, error))
		return false;
	if (!line_build_record(&assembly->builder, &line->object, type, &line->record, &line->extra,
			       error))
		return false;
	if (type == RECORD_ATTR && !learn_event_of_record(line, error))
		return false;
	if (moves_to_description(line, type))
		return type != RECORD_TRACING_DATA ||
		       limits_keep_feature(&assembly->description, FEATURE_TRACING_DATA,
					   &line->extra, &line->object.value, error);
	/* The rounds of one file say nothing about the others, so they go when files are joined. */
	if (type == RECORD_FINISHED_ROUND && assembly->text_files > 0 &&
	    line->placement.sink == UNSET)
		return true;
	return spool_record(line, buffer_view(&line->extra), error);
}

static bool take_line(struct line *line, const struct json_value *json, bool is_first,
		      struct error *error)
{
	struct assembly *assembly = line->assembly;
	struct text_object no_header = { 0 };
	enum line_kind kind;

	if (!line_open(&line->object, json, &kind, error))
		return false;
	if (kind == LINE_HEADER && !is_first)
		return fail(error, "expected the header line before all others, and only once");
	if (kind == LINE_HEADER) {
		assembly->has_header = true;
		assembly->builder.digit_paddings = &assembly->digit_paddings;
		return header_line_take(assembly, &line->object, error);
	}
	if (is_first && !header_line_take(assembly, &no_header, error))
		return false;

	line->record.big_endian = assembly->description.big_endian;
	line->content.big_endian = assembly->description.big_endian;
	line->extra.big_endian = assembly->description.big_endian;
	if (!take_placement(line, error))
		return false;
	if (kind == LINE_ATTR)
		return take_attr(line, error);
	return kind == LINE_FEATURE ? take_feature(line, error) : take_record(line, error);
}

bool lines_read(struct assembly *assembly, struct json_input *input, struct error *error)
{
	SCOPED(line_free) struct line line = { .assembly = assembly };
	struct text_object no_sample = { 0 };

	for (bool is_first = true; input->object; is_first = false) {
		if (!take_line(&line, input->object, is_first, error))
			return json_blame_line(input->name, input->line_number, error);
		if (assembly->builder.opaque_lines && !assembly->first_opaque_line)
			assembly->first_opaque_line = input->line_number;
		if (!json_input_next(input, error))
			return false;
	}
	/* perf refuses a file without events, which only a text with a header can ask for. */
	if (!assembly->events.count && !assembly->has_header)
		return imply_event(assembly, &no_sample, error);
	return true;
}
