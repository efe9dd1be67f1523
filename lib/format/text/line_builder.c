/* Adds what surrounds a layout's fields in a record: the header, the sample_id and the payload. */
#include "format/text/line_builder.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "format/layouts/record.h"
#include "format/text/field_builder.h"

/* As much as the largest section that perfcompat reads. */
enum { MOST_FEATURE_SIZE = 64 << 20 };
/* Without this, a text of some kilobytes could fill a disk. */
enum { MOST_MADE_UP_IN_A_TEXT = 256 << 20 };

bool line_open(struct text_object *line, const struct json_value *json, enum line_kind *kind,
	       struct error *error)
{
	static const char *const kinds[] = { "header", "attr", "feature", "record", NULL };
	int index = 0;

	if (!text_object_open(line, (struct text_value){ json }, error))
		return false;
	struct text_value value = text_object_take(line, "kind");

	if (!value.json && !text_object_refuse_null(line, error))
		return false;
	if (!value.json)
		return fail_at(&value, error, "missing; expected header, attr, feature or record");
	if (!text_value_choice(&value, kinds, &index, error))
		return false;
	*kind = index;
	/* The dump says here what is wrong with a line's bytes, which changes none of them. */
	text_object_take(line, "flaw");
	/* Nor does the offset at which they lay. A word such as "first" is left for --add. */
	if (json_is(text_object_peek(line, "at").json, JSON_NUMBER))
		text_object_take(line, "at");
	if (*kind == LINE_FEATURE || *kind == LINE_RECORD)
		return true;
	line->value.key = kinds[index];
	return text_object_refuse_null(line, error);
}

static const char *without_prefix(const char *name, const char *prefix)
{
	size_t length = strlen(prefix);

	if (toupper((unsigned char)*name) != *prefix || strncasecmp(name, prefix, length) != 0)
		return name;
	return name + length;
}

/* Records and features are named alike, but for these. */
struct naming {
	const char *what, *number_key;
	uint64_t known_end, most;
	/* NULL for a number that no release knows. */
	const char *(*name_of)(uint64_t number);
	/* For a known number. NULL if it has no content. */
	const struct layout *(*layout_of)(uint64_t number);
};

static const char *known_record_name(uint64_t type)
{
	const struct record_kind *kind = record_kind(type);

	return kind ? kind->name : NULL;
}

static const char *known_feature_name(uint64_t id)
{
	return feature_kind(id) ? feature_kind(id)->name : NULL;
}

static const struct layout *known_record_layout(uint64_t type)
{
	return record_kind(type)->body;
}

static const struct layout *known_feature_layout(uint64_t id)
{
	return feature_kind(id)->content;
}

static bool find_by_name(const struct naming *naming, const char *name, uint64_t *number)
{
	name = without_prefix(without_prefix(name, "PERF_RECORD_"), "HEADER_");
	int initial = toupper((unsigned char)*name);

	for (*number = 0; *number < naming->known_end; ++*number) {
		const char *known = naming->name_of(*number);

		if (known && *known == initial && strcasecmp(name, known) == 0)
			return true;
	}
	return false;
}

/*
 * Whether the line defines a patch's type by its number and typed fields. Such a line must keep
 * its meaning after we have learnt a type of that name, which is `known`.
 */
static bool defines_own_type(const struct text_object *line, const struct naming *naming,
			     uint64_t known)
{
	/* In a record such as CPU_MAP, "type" is not the record's number but one of its fields. */
	return text_object_peek(line, "fields").json &&
	       text_object_peek(line, naming->number_key).json &&
	       !text_layout_has_key(naming->layout_of(known), naming->number_key);
}

static bool take_number(struct text_object *line, const struct naming *naming, uint64_t *number,
			struct error *error)
{
	static const struct json_value no_layout = { "layout", "false", .type = JSON_BOOLEAN };
	struct text_value name = text_object_take(line, "name");
	const char *given = text_value_spelling(&name);

	if (given && find_by_name(naming, given, number)) {
		if (!defines_own_type(line, naming, *number)) {
			line->value.key = naming->name_of(*number);
			return text_object_refuse_null(line, error);
		}
		line->supplied = &no_layout;
	}
	if (!text_object_refuse_null(line, error))
		return false;
	struct text_value value = text_object_take(line, naming->number_key);

	if (!value.json && !given)
		return fail_at(&name, error, "missing; expected the name of a %s, or else its %s",
			       naming->what, naming->number_key);
	if (!value.json)
		return fail_at(&name, error,
			       "no %s is named '%.80s'; expected a name that 'perfcompat-check "
			       "--layouts' lists, or a new name together with its number in \"%s\"",
			       naming->what, given, naming->number_key);
	if (!text_value_in_range(&value, 0, naming->most, number, error))
		return false;
	line->value.key = given ? given : naming->name_of(*number);
	return true;
}

bool line_take_record_type(struct text_object *line, uint32_t *type, struct error *error)
{
	static const struct naming naming = { "record type",	 "type",
					      RECORD_TYPE_END,	 UINT32_MAX,
					      known_record_name, known_record_layout };
	uint64_t number;

	if (!take_number(line, &naming, &number, error))
		return false;
	*type = number;
	return true;
}

bool line_take_feature_id(struct text_object *line, uint64_t *id, struct error *error)
{
	static const struct naming naming = { "feature",	  "id",
					      FEATURE_ID_END,	  UINT64_MAX,
					      known_feature_name, known_feature_layout };

	return take_number(line, &naming, id, error);
}

static struct field_builder fields_into(const struct line_builder *builder, struct buffer *out,
					struct layout_context *context, struct error *error)
{
	out->size = 0;
	return (struct field_builder){ out, context, builder->defaults, error,
				       builder->digit_paddings };
}

/* Adds what one part of a line has done to the totals of the text. */
static bool account_for(struct line_builder *builder, const struct field_builder *fields,
			const struct text_object *line)
{
	if (fields->made_up > RECORD_MAX_SIZE)
		builder->made_up += fields->made_up;
	if (builder->made_up > MOST_MADE_UP_IN_A_TEXT)
		return fail_at(
			&line->value, fields->error,
			"sizes, counts and paddings need too many bytes of filler that the text "
			"does not spell out; expected at most %d MiB in all lines together",
			MOST_MADE_UP_IN_A_TEXT >> 20);
	return true;
}

bool line_build_attr(struct line_builder *builder, struct text_object *line, struct buffer *attr,
		     struct buffer *ids, struct error *error)
{
	struct field_builder fields = fields_into(builder, attr, &builder->context, error);
	struct text_value list = text_object_take(line, "ids");
	uint64_t count = 0;

	ids->size = 0;
	if (!text_value_length(&list, &count, error))
		return false;
	for (struct text_value element = text_value_first(&list); element.index < count;
	     text_value_advance(&element)) {
		uint64_t id = 0;

		if (!text_value_in_range(&element, 0, UINT64_MAX, &id, error))
			return false;
		buffer_u64(ids, id);
	}
	if (ids->failed)
		return fail_memory(error);
	if (!field_builder_put_struct(&fields, layout_RECORD_ATTR.fields, line, "ids"))
		return false;
	if (fields.wrote_opaque_bytes)
		builder->opaque_lines++;
	return account_for(builder, &fields, line);
}

bool line_build_feature(struct line_builder *builder, struct text_object *line, uint64_t id,
			struct buffer *content, struct error *error)
{
	struct field_builder fields = fields_into(builder, content, &builder->context, error);
	const struct layout *layout = feature_kind(id) ? feature_kind(id)->content : NULL;

	if (!field_builder_put(&fields, layout, line, NOT_ALIGNED))
		return false;
	struct text_value forced = text_object_take(line, "size");
	uint64_t size = content->size;

	if (!text_value_in_range(&forced, 0, MOST_FEATURE_SIZE, &size, error))
		return false;
	if (size > content->size)
		fields.made_up += size - content->size;
	if (!account_for(builder, &fields, line))
		return false;
	buffer_resize(content, size);
	if (content->failed)
		return fail_memory(error);
	if (fields.wrote_opaque_bytes)
		builder->opaque_lines++;
	return text_object_close(line, layout, "fields, rest, padding, size", error);
}

bool line_build_jitdump_part(struct line_builder *builder, struct text_object *line,
			     const struct layout *layout, struct buffer *out, struct error *error)
{
	struct field_builder fields = fields_into(builder, out, &builder->context, error);

	if (!field_builder_put(&fields, layout, line, NOT_ALIGNED) ||
	    !text_object_close(line, layout, "fields, rest, padding", error) ||
	    !builder_size_struct(&fields, NULL, builder_find_binding(&fields, "total_size"), 0,
				 &line->value))
		return false;
	if (fields.wrote_opaque_bytes)
		builder->opaque_lines++;
	return account_for(builder, &fields, line);
}

/* A record while it is being built. */
struct record_draft {
	struct text_object *line;
	uint32_t type;
	/* Both are NULL for a type that no release knows. */
	const struct record_kind *kind;
	const struct layout *layout;
	/* NULL if there is none yet. */
	const struct event *event;
	struct text_object trailer;
	bool has_trailer;
	/* See supply_id(). */
	struct json_value id;
};

/* The object that holds the record's id. */
static struct text_object *id_holder(struct record_draft *draft)
{
	return draft->type == RECORD_SAMPLE ? draft->line : &draft->trailer;
}

/* Whether the line says false for this key. A value of another kind is left for later. */
static bool says_false(const struct text_object *line, const char *key)
{
	struct text_value value = text_object_peek(line, key);
	struct error ignored;
	bool flag = true;

	return text_value_flag(&value, &flag, &ignored) && !flag;
}

static bool open_trailer(struct record_draft *draft, struct error *error)
{
	bool is_usual = draft->type < RECORD_FIRST_USER && draft->type != RECORD_SAMPLE;
	bool is_declined = says_false(draft->line, "sample_id");
	struct text_value value = { .parent = &draft->line->value };

	if (is_usual || (draft->kind && draft->kind->may_have_trailer))
		value = text_object_take(draft->line, "sample_id");
	if (is_declined)
		value.json = NULL;
	draft->has_trailer =
		value.json || (is_usual && !is_declined && !says_false(draft->line, "layout"));
	return text_object_open(&draft->trailer, value, error);
}

/* Without an id, a record that names its event by index would seem to belong to the first. */
static void supply_id(struct record_draft *draft)
{
	const struct event *event = draft->event;
	uint64_t id = cursor_u64_at(buffer_view(&event->ids), 0);
	enum sample_field field =
		sample_has(&event->layout, FIELD_IDENTIFIER) ? FIELD_IDENTIFIER : FIELD_ID;

	draft->id = (struct json_value){ .key = sample_field_name(field),
					 .text = "(the event's id)",
					 .type = JSON_NUMBER,
					 .is_integer = true,
					 .magnitude = id };
	if (id_holder(draft)->value.json)
		id_holder(draft)->supplied = &draft->id;
}

/* The event is the one at the index `event`, or the one with the record's id, or the first. */
static bool choose_event(const struct events *events, struct record_draft *draft,
			 struct error *error)
{
	struct text_value index = text_object_take(draft->line, "event");
	struct text_value id = text_object_peek(id_holder(draft), "identifier");
	uint64_t number = 0;

	if (!events->count && index.json)
		return fail_at(&index, error, "expected an attr line before this one");
	if (index.json) {
		if (!text_value_in_range(&index, 0, events->count - 1, &number, error))
			return false;
		draft->event = &events->list[number];
		if (!says_false(draft->line, "layout"))
			supply_id(draft);
		return true;
	}
	if (!id.json)
		id = text_object_peek(id_holder(draft), "id");
	if (!text_value_in_range(&id, 0, UINT64_MAX, &number, error))
		return false;
	draft->event = events_by_id(events, number);
	if (!draft->event && events->count)
		draft->event = events->list;
	return true;
}

static bool put_trailer(struct field_builder *fields, struct record_draft *draft)
{
	bool is_given = draft->trailer.value.json != NULL;
	bool is_asked_for = draft->event && draft->event->layout.trailer_size;

	if (!draft->has_trailer || (!is_given && !is_asked_for))
		return true;
	if (!draft->event || (!is_asked_for && draft->type < RECORD_FIRST_USER))
		return fail_at(
			&draft->trailer.value, fields->error,
			"this field is allowed only if an earlier attr line has sample_id_all, and "
			"TID, TIME, ID, STREAM_ID, CPU or IDENTIFIER in its sample_type");
	if (!field_builder_put(fields, &layout_sample_id, &draft->trailer, NOT_ALIGNED))
		return false;
	return text_object_close(&draft->trailer, &layout_sample_id, "", fields->error);
}

static bool build_payload(struct line_builder *builder, const struct record_draft *draft,
			  struct layout_context *context, struct buffer *out, bool *is_opaque,
			  struct error *error)
{
	const struct layout *layout = draft->kind ? draft->kind->payload : NULL;
	struct text_value value = text_object_take(draft->line, "payload");
	struct text_object payload;

	out->size = 0;
	if (!value.json && (!layout || says_false(draft->line, "layout")))
		return true;
	struct field_builder fields = fields_into(builder, out, context, error);

	if (!text_object_open(&payload, value, error) ||
	    !field_builder_put(&fields, layout, &payload, ALIGNED_TO_8))
		return false;
	context->values[CONTEXT_VALUE_PAYLOAD_SIZE] = out->size;
	*is_opaque = fields.wrote_opaque_bytes;
	return text_object_close(&payload, layout, "fields, padding", error) &&
	       account_for(builder, &fields, draft->line);
}

/* A forced size cuts or pads the finished record, but never takes away its header. */
static bool put_size(struct buffer *record, struct text_object *line, struct error *error)
{
	struct text_value forced = text_object_take(line, "size");
	uint64_t size = record->size;

	if (!text_value_in_range(&forced, 0, RECORD_MAX_SIZE, &size, error))
		return false;
	if (size > RECORD_MAX_SIZE)
		return fail_at(&line->value, error,
			       "the record takes %" PRIu64
			       " bytes; expected at most %d, the most that fits in header.size",
			       size, RECORD_MAX_SIZE);
	buffer_resize(record, size < RECORD_HEADER_SIZE ? RECORD_HEADER_SIZE : size);
	wire_set(record, 0, perf_event_header, size, size);
	return true;
}

static bool take_misc(struct record_draft *draft, uint64_t *misc, struct error *error)
{
	static const struct field field = { "misc", .constants = &constants_misc };
	struct text_value value = text_object_take(draft->line, "misc");

	*misc = draft->kind ? draft->kind->misc : 0;
	if (draft->type == RECORD_MMAP2 && text_object_peek(draft->line, "build_id").json)
		*misc |= MISC_MMAP_BUILD_ID;
	return text_value_number(&value, &field, 16, misc, error);
}

static bool has_branch_counters(const struct text_object *line)
{
	return json_member(text_object_peek(line, "branch_stack").json, "counters") != NULL;
}

/*
 * A sample has branch counters if any event of its group asks for them. A file's text gives the
 * groups after the samples, so here it is enough that some event does.
 */
static uint64_t group_branch_counters(const struct events *events)
{
	uint64_t branch_type = 0;

	for (size_t i = 0; i < events->count; i++)
		branch_type |= events->list[i].attr.bits.branch_type;
	return branch_type & BRANCH_COUNTERS;
}

bool line_build_record(struct line_builder *builder, struct text_object *line, uint32_t type,
		       struct buffer *record, struct buffer *payload, struct error *error)
{
	struct record_draft draft = { .line = line, .type = type, .kind = record_kind(type) };
	bool has_opaque_payload = false;
	uint64_t misc;

	draft.layout = draft.kind ? draft.kind->body : NULL;
	if (!take_misc(&draft, &misc, error) || !open_trailer(&draft, error) ||
	    !choose_event(builder->events, &draft, error))
		return false;
	struct layout_context context = event_context(draft.event, misc);

	if (has_branch_counters(line))
		context.values[CONTEXT_VALUE_BRANCH_TYPE] |= group_branch_counters(builder->events);
	/* The payload is built first, since the record states its size. */
	if (!build_payload(builder, &draft, &context, payload, &has_opaque_payload, error))
		return false;
	struct field_builder fields = fields_into(builder, record, &context, error);

	record_begin(record, type, misc);
	if (!field_builder_put(&fields, draft.layout, line, ALIGNED_TO_8) ||
	    !put_trailer(&fields, &draft) || !put_size(record, line, error) ||
	    !account_for(builder, &fields, line))
		return false;
	if (record->failed)
		return fail_memory(error);
	if (fields.wrote_opaque_bytes || has_opaque_payload)
		builder->opaque_lines++;
	return text_object_close(line, draft.layout,
				 draft.has_trailer ? "sample_id, misc, fields, rest, padding, size"
						   : "misc, fields, rest, padding, size",
				 error);
}
