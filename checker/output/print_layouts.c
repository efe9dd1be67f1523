/* Prints the record types, then the features, then the structs and constants that they use. */
#include "checker/output/print_layouts.h"

#include <inttypes.h>

#include "checker/output/field_facts.h"
#include "support/json_stream.h"

static const char *const role_names[] = {
	[ROLE_VALUE] = "value",
	[ROLE_RESERVED] = "reserved",
	[ROLE_COUNT] = "count",
	[ROLE_SELECTOR] = "selector",
	[ROLE_OWN_SIZE] = "own-size",
	[ROLE_ATTR_SIZE] = "attr-size",
	[ROLE_PAYLOAD_SIZE] = "payload-size",
	[ROLE_BYTE_ORDER] = "byte-order",
	[ROLE_BUILD_ID] = "build-id",
	[ROLE_BUILD_ID_SIZE] = "build-id-size",
};

/* The layouts of records and features take what they are about from their history row. */
static bool is_struct(const struct layout *layout)
{
	return layout->about != NULL;
}

static void print_fields(const struct layout *layout, FILE *out)
{
	for (const struct field *field = layout->fields; field->name; field++) {
		struct field_facts facts = field_facts_of(layout, field);

		if (facts.offset < 0)
			fprintf(out, "  %6s", "...");
		else
			fprintf(out, "  %6" PRId64, facts.offset);
		fprintf(out, "  %-7s %-28s %s", facts.first_release, field->name, facts.type);
		if (field->layout && field->type != TYPE_STRUCT)
			fprintf(out, ", divided as %s", field->layout->name);
		if (field->is_inline)
			fputs(", in place", out);
		if (field->when.text)
			fprintf(out, ", if %s", field->when.text);
		if (field->is_appended)
			fputs("; older writers omit this field", out);
		fputc('\n', out);
	}
	fputc('\n', out);
}

void print_layouts_table(FILE *out)
{
	fprintf(out, "  %6s  %-7s %-28s %s\n\n", "offset", "first", "name", "type");
	for (uint32_t type = 0; type < RECORD_TYPE_END; type++) {
		const struct record_kind *kind = record_kind(type);

		if (!kind)
			continue;
		fprintf(out, "record %s, type %" PRIu32 ": %s\n", kind->name, type,
			kind->row->summary);
		print_fields(kind->body, out);
	}
	for (uint64_t id = 0; id < FEATURE_ID_END; id++) {
		const struct feature_kind *kind = feature_kind(id);

		if (!kind)
			continue;
		fprintf(out, "feature %s, id %" PRIu64 ": %s\n", kind->name, id,
			kind->row->summary);
		print_fields(kind->content, out);
	}
	for (const struct layout *const *layout = all_layouts; *layout; layout++) {
		if (!is_struct(*layout))
			continue;
		fprintf(out, "struct %s: %s\n", (*layout)->name, (*layout)->about);
		print_fields(*layout, out);
	}
}

static void add_field(struct json_stream *json, const struct layout *layout,
		      const struct field *field)
{
	struct field_facts facts = field_facts_of(layout, field);

	json_stream_open_object(json, NULL);
	json_stream_printable(json, "name", field->name);
	if (facts.offset < 0)
		json_stream_printable(json, "offset", NULL);
	else
		json_stream_unsigned(json, "offset", facts.offset);
	if (field_has_fixed_width(field))
		json_stream_unsigned(json, "width", field->width);
	else
		json_stream_printable(json, "width", NULL);
	json_stream_printable(json, "type", facts.type);
	json_stream_printable(json, "first", facts.first_release);
	json_stream_printable(json, "role", role_names[field->role]);
	json_stream_printable(json, "condition", field->when.text);
	json_stream_flag(json, "appended", field->is_appended);
	json_stream_flag(json, "inline", field->is_inline);
	json_stream_flag(json, "public", field->is_public);
	json_stream_flag(json, "number", field->type == TYPE_NUMBER);
	json_stream_printable(json, "layout", field->layout ? field->layout->name : NULL);
	json_stream_printable(json, "constants", field->constants ? field->constants->name : NULL);
	json_stream_printable(json, "alias", field->alias);
	json_stream_printable(json, "note", field->note);

	const char *references[] = { field->when.value.field, field->count.field,
				     field->size.field };

	json_stream_open_array(json, "depends_on");
	for (size_t i = 0; i < COUNT_OF(references); i++)
		if (references[i])
			json_stream_printable(json, NULL, references[i]);
	json_stream_close(json);
	json_stream_close(json);
}

/* Leaves its object open for further keys. */
static void open_layout(struct json_stream *json, const struct layout *layout, const char *name,
			const char *about)
{
	json_stream_open_object(json, NULL);
	json_stream_printable(json, "name", name);
	json_stream_printable(json, "about", about);
	json_stream_printable(json, "first", layout_first_release(layout));
	json_stream_open_array(json, "fields");
	for (const struct field *field = layout->fields; field->name; field++)
		add_field(json, layout, field);
	json_stream_close(json);
}

static void add_records(struct json_stream *json)
{
	for (uint32_t type = 0; type < RECORD_TYPE_END; type++) {
		const struct record_kind *kind = record_kind(type);

		if (!kind)
			continue;
		open_layout(json, kind->body, kind->name, kind->row->summary);
		json_stream_unsigned(json, "number", type);
		json_stream_printable(json, "payload", kind->payload ? kind->payload->name : NULL);
		json_stream_flag(json, "may_be_unaligned", kind->may_be_unaligned);
		json_stream_flag(json, "may_have_trailer", kind->may_have_trailer);
		json_stream_close(json);
	}
}

static void add_features(struct json_stream *json)
{
	for (uint64_t id = 0; id < FEATURE_ID_END; id++) {
		const struct feature_kind *kind = feature_kind(id);

		if (!kind)
			continue;
		open_layout(json, kind->content, kind->name, kind->row->summary);
		json_stream_unsigned(json, "number", id);
		json_stream_close(json);
	}
}

/* How the members of a word lie in it, or NULL for a layout of bytes. */
static const char *bit_order_of(const struct layout *layout)
{
	const struct field *word = layout_word_of(layout);

	if (!word)
		return NULL;
	return word->type == TYPE_BIT_FIELDS ? "compiler" : "lowest-first";
}

static void add_structs(struct json_stream *json)
{
	for (const struct layout *const *layout = all_layouts; *layout; layout++) {
		if (!is_struct(*layout))
			continue;
		open_layout(json, *layout, (*layout)->name, (*layout)->about);
		json_stream_printable(json, "bit_order", bit_order_of(*layout));
		json_stream_close(json);
	}
}

static void add_constants(struct json_stream *json, const struct constants *constants)
{
	json_stream_open_object(json, NULL);
	json_stream_printable(json, "name", constants->name);
	json_stream_printable(json, "about", constants->about);
	json_stream_printable(json, "kind", constants->kind == CONSTANTS_BITS ? "bits" : "values");
	json_stream_open_array(json, "constants");
	for (const struct constant *constant = constants->list; constant->name; constant++) {
		json_stream_open_object(json, NULL);
		json_stream_printable(json, "name", constant->name);
		json_stream_signed(json, "value", (int64_t)constant->value);
		json_stream_printable(json, "first", constant_first_release(constant));
		json_stream_printable(json, "note", constant->note);
		json_stream_close(json);
	}
	json_stream_close(json);
	json_stream_close(json);
}

void print_layouts_json(FILE *out)
{
	struct json_stream stream = { .out = out }, *json = &stream;

	json_stream_begin_document(json);
	json_stream_open_array(json, "records");
	add_records(json);
	json_stream_close(json);
	json_stream_open_array(json, "features");
	add_features(json);
	json_stream_close(json);
	json_stream_open_array(json, "structs");
	add_structs(json);
	json_stream_close(json);
	json_stream_open_array(json, "constants");
	for (const struct constants *const *constants = all_constants; *constants; constants++)
		add_constants(json, *constants);
	json_stream_close(json);
	json_stream_end_document(json);
}
