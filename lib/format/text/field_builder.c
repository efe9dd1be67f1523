/* Interprets a layout over a JSON object. builder_state.c keeps the counts and sizes right. */
#include "format/text/field_builder.h"

#include <inttypes.h>
#include <strings.h>

#include "format/text/typed_fields.h"

static bool put_fields(struct field_builder *builder, const struct layout *layout,
		       struct text_object *object);
static bool put_typed_fields(struct field_builder *builder, const struct text_value *list);

static struct text_value take_field(struct text_object *object, const struct field *field)
{
	if (field->alias && !text_object_peek(object, field->name).json)
		return text_object_take(object, field->alias);
	return text_object_take(object, field->name);
}

static uint64_t default_number(const struct field_builder *builder, const struct field *field)
{
	if (field->role == ROLE_BYTE_ORDER)
		return builder->out->big_endian;
	if (field->role == ROLE_PAYLOAD_SIZE)
		return builder->context->values[CONTEXT_VALUE_PAYLOAD_SIZE];
	if (field->role == ROLE_VALUE && !field->default_number && builder->defaults)
		return field_default_of(builder->defaults, field->name);
	return field->default_number;
}

static bool put_number(struct field_builder *builder, const struct field *field,
		       const struct text_value *value)
{
	uint64_t number = default_number(builder, field);

	if (!text_value_number(value, field, 8 * field->width, &number, builder->error))
		return false;
	if (field->role != ROLE_VALUE && field->role != ROLE_RESERVED &&
	    !builder_bind(builder, field, number, value))
		return false;
	buffer_put_number(builder->out, field->width, number);
	if (field->role == ROLE_BYTE_ORDER)
		builder->out->big_endian = number != 0;
	if (field->sets)
		builder->context->values[field->sets] = number;
	return true;
}

static bool put_double(struct field_builder *builder, const struct text_value *value)
{
	uint64_t bits = 0;

	if (!text_value_double(value, &bits, builder->error))
		return false;
	buffer_u64(builder->out, bits);
	return true;
}

static bool put_bit_fields(struct field_builder *builder, const struct field *field,
			   struct text_object *object)
{
	unsigned int bits_before = 0;
	uint64_t word = 0;

	for (const struct field *member = field->layout->fields; member->name; member++) {
		struct text_value value = take_field(object, member);
		uint64_t number = 0;

		if (!text_value_number(&value, member, member->width, &number, builder->error))
			return false;
		word |= number << bit_field_shift(field, member, bits_before,
						  builder->out->big_endian);
		bits_before += member->width;
	}
	buffer_put_number(builder->out, field->width, word);
	return true;
}

/* For put_padding(): a dump can show any number of stale bytes in this place. */
#define ANY_GAP SIZE_MAX

/* A number of zeros, or the bytes themselves. A dump can show `gap` stale bytes in this place. */
static bool put_padding(struct field_builder *builder, const struct text_value *value, size_t gap)
{
	const char *text = text_value_spelling(value);
	bool is_string = json_is(value->json, JSON_STRING);
	uint64_t count = 0;

	if (is_string && strncasecmp(text, "0x", 2) != 0 && !spells_padding_count(text))
		return text_value_bytes(value, builder->out, builder->error);
	if (is_string && spells_padding_count(text) && strlen(text) % 2 == 0) {
		if (!builder->digit_paddings || (gap != ANY_GAP && gap != strlen(text) / 2))
			return fail_at(
				value, builder->error,
				"\"%s\" could be a number of zeros or bytes in hexadecimal; write "
				"%s for the zeros, or \"%s \" with a space for the bytes",
				text, text, text);
		++*builder->digit_paddings;
		return text_value_bytes(value, builder->out, builder->error);
	}
	if (!text_value_in_range(value, 0, MOST_MADE_UP, &count, builder->error))
		return false;
	return builder_put_zeros(builder, count, value);
}

/* Completes a field of a fixed or stated size, of which the text gave the bytes from `start`. */
static bool fit_bytes(struct field_builder *builder, const struct field *field, size_t start,
		      const struct text_value *value)
{
	size_t length = builder->out->size - start;

	if (reference_is_set(field->size)) {
		if (!value->json &&
		    !builder_put_zeros(builder, builder_value_of(builder, field->size), value))
			return false;
		return builder_settle(builder, field, field->size, builder->out->size - start,
				      value);
	}
	if (field->width >= VARIABLE_SIZE)
		return true;
	if (length > field->width)
		return fail_at(value, builder->error, "expected at most %" PRIu32 " bytes; got %zu",
			       field->width, length);
	return builder_put_zeros(builder, field->width - length, value);
}

static bool put_bytes(struct field_builder *builder, const struct field *field,
		      const struct text_value *value)
{
	size_t start = builder->out->size;

	if (!text_value_bytes(value, builder->out, builder->error))
		return false;
	struct cursor written = cursor_from(buffer_view(builder->out), start);

	if (strcmp(field->name, "rest") == 0 && !cursor_is_zeros(written))
		builder->wrote_opaque_bytes = true;
	return fit_bytes(builder, field, start, value);
}

static bool put_text(struct field_builder *builder, const struct field *field,
		     const struct text_value *value)
{
	const char *usual = field->default_text ? field->default_text : "";
	struct cursor text = cursor_over(usual, strlen(usual), false);

	if (!text_value_string(value, &text, builder->error))
		return false;
	buffer_append(builder->out, text);
	return true;
}

/* The form {"text" or "hex": ..., "padding": ...}. Sets `is_padded` if it states its padding. */
static bool put_string_object(struct field_builder *builder, const struct field *field,
			      const struct text_value *value, bool *is_padded)
{
	struct text_object object;

	if (!text_object_open(&object, *value, builder->error))
		return false;
	struct text_value text = text_object_take(&object, "text");
	struct text_value hex = text_object_take(&object, "hex");
	struct text_value padding = text_object_take(&object, "padding");

	*is_padded = padding.json != NULL;
	if (!text_object_close(&object, NULL, "text, hex, padding", builder->error))
		return false;
	if (!hex.json && !put_text(builder, field, &text))
		return false;
	if (text.json && hex.json)
		return fail_at(value, builder->error, "expected text or hex, but not both");
	if (!text_value_bytes(&hex, builder->out, builder->error))
		return false;
	return put_padding(builder, &padding, 0);
}

static bool put_string(struct field_builder *builder, const struct field *field,
		       const struct text_value *value)
{
	struct buffer *out = builder->out;
	size_t length_offset = out->size;
	bool is_padded = false;

	if (field->type == TYPE_HEADER_STRING)
		buffer_u32(out, 0);
	size_t start = out->size;

	if (json_is(value->json, JSON_OBJECT)) {
		if (!put_string_object(builder, field, value, &is_padded))
			return false;
	} else if (!put_text(builder, field, value)) {
		return false;
	}
	if (field->type == TYPE_CHARS || field->type == TYPE_TEXT)
		return fit_bytes(builder, field, start, value);
	if (!is_padded &&
	    !builder_put_zeros(builder, usual_string_padding(field, out->size - start), value))
		return false;
	if (field->type == TYPE_HEADER_STRING)
		buffer_set_number(out, length_offset, sizeof(uint32_t), out->size - start);
	return true;
}

/* `offset` is where the gap begins in its layout. */
static bool put_gap(struct field_builder *builder, const struct field *field, size_t offset,
		    const struct text_value *value)
{
	struct builder_binding *binding = builder_find_binding(builder, field->size.field);
	struct field gap = { .name = field->name, .type = TYPE_BYTES };

	if (binding && binding->state == BINDING_OPEN &&
	    !builder_fill_in(builder, binding, (offset + 7) / 8 * 8, value))
		return false;
	uint64_t size = builder_value_of(builder, field->size) - offset;

	gap.width = size < 8 ? size : 0;
	return put_bytes(builder, &gap, value);
}

bool field_builder_put_struct(struct field_builder *builder, const struct field *field,
			      struct text_object *object, const char *other_keys)
{
	struct builder_binding *outer = builder_find_binding(builder, field->size.field);
	size_t start = builder->out->size, first_binding = builder->binding_count;

	if (!field_builder_put(builder, field->layout, object, NOT_ALIGNED))
		return false;
	if (!text_object_close(object, field->layout, other_keys, builder->error))
		return false;
	return builder_size_struct(builder, outer,
				   builder_find_own_size(builder, field->layout, first_binding),
				   start, &object->value);
}

static bool put_object(struct field_builder *builder, const struct field *field,
		       const struct text_value *value)
{
	struct text_object object;

	if (!text_object_open(&object, *value, builder->error))
		return false;
	if (field->type == TYPE_STRUCT)
		return field_builder_put_struct(builder, field, &object, "");
	if (!put_bit_fields(builder, field, &object))
		return false;
	return text_object_close(&object, field->layout, "", builder->error);
}

static bool put_element(struct field_builder *builder, const struct field *field,
			const struct text_value *value)
{
	switch (field->type) {
	case TYPE_NUMBER:
		return put_number(builder, field, value);
	case TYPE_DOUBLE:
		return put_double(builder, value);
	case TYPE_BYTES:
		return put_bytes(builder, field, value);
	case TYPE_STRUCT:
	case TYPE_WORD_PARTS:
		return put_object(builder, field, value);
	default:
		return put_string(builder, field, value);
	}
}

static bool put_array(struct field_builder *builder, const struct field *field,
		      const struct text_value *array)
{
	size_t binding_count = builder->binding_count;
	uint64_t length = field_element_count(field, builder_value_of(builder, field->count));

	if (!text_value_length(array, &length, builder->error))
		return false;
	if (!array->json && !builder_make_up(builder, length, array))
		return false;
	if (reference_is_set(field->count) &&
	    !builder_settle(builder, field, field->count, length, array))
		return false;
	for (struct text_value element = text_value_first(array); element.index < length;
	     text_value_advance(&element)) {
		size_t start = builder->out->size;

		if (!put_element(builder, field, &element))
			return false;
		if (!array->json && !builder_make_up(builder, builder->out->size - start, array))
			return false;
		builder->binding_count = binding_count;
	}
	return true;
}

/* The length of a build id can come before the id, so it is not filled in as a count is. */
static bool put_build_id_size(struct field_builder *builder, const struct field *field,
			      struct text_object *object)
{
	struct text_value value = take_field(object, field);
	struct text_value id = { json_member(object->value.json, "build_id"), &object->value,
				 "build_id" };
	SCOPED_BUFFER bytes = { 0 };
	struct field with_default = *field;

	if (!text_value_bytes(&id, &bytes, builder->error))
		return false;
	with_default.role = ROLE_VALUE;
	with_default.default_number = bytes.size;
	return put_number(builder, &with_default, &value);
}

/* A sample's raw data as typed fields, which count towards its size, with the kernel's padding. */
static bool put_typed_raw(struct field_builder *builder, struct text_object *object)
{
	struct text_value typed = text_object_take(object, "fields");
	struct text_value size = text_object_take(object, "size");
	struct text_value rest = text_object_take(object, "rest");
	const struct field *size_field = layout_sample_raw.fields, *data_field = size_field + 1;
	size_t size_offset = builder->out->size;

	if (!put_number(builder, size_field, &size))
		return false;
	size_t start = builder->out->size;

	if (!put_typed_fields(builder, &typed) || !put_bytes(builder, layout_opaque.fields, &rest))
		return false;
	buffer_fill(builder->out, 0, -(builder->out->size - size_offset) % 8);
	return fit_bytes(builder, data_field, start, &typed);
}

static bool put_field(struct field_builder *builder, const struct field *field,
		      struct text_object *object, size_t offset)
{
	if (field->when.text &&
	    !condition_holds(&field->when, builder_value_of(builder, field->when.value)))
		return true;
	if (field->type == TYPE_BIT_FIELDS)
		return put_bit_fields(builder, field, object);
	if (field->is_inline)
		return put_fields(builder, field->layout, object);
	if (field->role == ROLE_BUILD_ID_SIZE)
		return put_build_id_size(builder, field, object);
	struct text_value value = take_field(object, field);

	/* A message about a field that is left out should use its own name. */
	if (!value.json)
		value.key = field->name;
	if (field->type == TYPE_GAP)
		return put_gap(builder, field, offset, &value);
	if (field->is_array)
		return put_array(builder, field, &value);
	return put_element(builder, field, &value);
}

/* Whether the text gives this field or any that follows it. */
static bool gives_any(const struct text_object *object, const struct field *field)
{
	for (; field->name; field++) {
		if (field->is_inline ? gives_any(object, field->layout->fields)
				     : text_object_peek(object, field->name).json != NULL)
			return true;
		if (field->alias && text_object_peek(object, field->alias).json)
			return true;
	}
	return false;
}

/*
 * Hardware traces and BPF programs are in the order of the machine that ran them, and BTF states
 * its own. No reader swaps them, so they are the same bytes in a file of either byte order.
 */
static bool ignores_byte_order(const struct layout *layout)
{
	return layout == &layout_opaque || layout == &layout_aux_sample ||
	       layout == &layout_btf_node;
}

static bool put_fields(struct field_builder *builder, const struct layout *layout,
		       struct text_object *object)
{
	size_t start = builder->out->size;
	bool big_endian = builder->out->big_endian;
	bool wrote_opaque_bytes = builder->wrote_opaque_bytes;

	if (layout == &layout_sample_raw && text_object_peek(object, "fields").json)
		return put_typed_raw(builder, object);
	for (const struct field *field = layout->fields; field->name; field++) {
		if (field->is_appended && !gives_any(object, field))
			break;
		if (!put_field(builder, field, object, builder->out->size - start))
			return false;
	}
	/* A field with ROLE_BYTE_ORDER speaks for its own layout only. */
	builder->out->big_endian = big_endian;
	if (ignores_byte_order(layout))
		builder->wrote_opaque_bytes = wrote_opaque_bytes;
	return true;
}

static bool put_typed_fields(struct field_builder *builder, const struct text_value *list)
{
	uint64_t length = 0;

	if (!text_value_length(list, &length, builder->error))
		return false;
	for (struct text_value element = text_value_first(list); element.index < length;
	     text_value_advance(&element)) {
		struct text_object object;
		struct text_value value;
		struct field field;

		if (!text_object_open(&object, element, builder->error) ||
		    !typed_field_parse(&object, &field, &value, builder->error))
			return false;
		if (field.is_array ? !put_array(builder, &field, &value)
				   : !put_element(builder, &field, &value))
			return false;
	}
	return true;
}

static bool align(struct field_builder *builder, struct text_object *object, size_t start)
{
	struct text_value value = text_object_take(object, "aligned");
	bool is_aligned = true;

	if (!text_value_flag(&value, &is_aligned, builder->error))
		return false;
	if (is_aligned)
		buffer_fill(builder->out, 0, -(builder->out->size - start) % 8);
	return true;
}

bool field_builder_put(struct field_builder *builder, const struct layout *layout,
		       struct text_object *object, enum alignment alignment)
{
	struct text_value follows = text_object_take(object, "layout");
	size_t start = builder->out->size;
	bool follows_layout = true;

	if (!text_value_flag(&follows, &follows_layout, builder->error))
		return false;
	if (layout && follows_layout && !put_fields(builder, layout, object))
		return false;
	struct text_value typed = text_object_take(object, "fields");
	struct text_value rest = text_object_take(object, "rest");
	struct text_value padding = text_object_take(object, "padding");

	if (typed.json && !put_typed_fields(builder, &typed))
		return false;
	if (rest.json && !put_bytes(builder, layout_opaque.fields, &rest))
		return false;
	size_t gap = alignment == ALIGNED_TO_8 ? -(builder->out->size - start) % 8 : 0;

	if (padding.json &&
	    !put_padding(builder, &padding, layout == &layout_build_id_entry ? ANY_GAP : gap))
		return false;
	if (alignment == ALIGNED_TO_8 && !align(builder, object, start))
		return false;
	if (builder->out->failed)
		return fail_memory(builder->error);
	return true;
}
