/* The field reader's visitor that prints. It leaves out counts, sizes and ordinary padding. */
#include "format/text/field_printer.h"

#include <math.h>
#include <stdlib.h>

#include "format/layouts/field_reader.h"
#include "support/utf8.h"

static void print_double(struct json_stream *json, const char *key, uint64_t bits)
{
	char text[32];
	double value;

	memcpy(&value, &bits, sizeof(value));
	/* JSON has no spelling for these, so they are shown by their bits. */
	if (!isfinite(value) || (value == 0 && bits)) {
		json_stream_hex(json, key, bits);
		return;
	}
	snprintf(text, sizeof(text), "%.15g", value);
	if (strtod(text, NULL) != value)
		snprintf(text, sizeof(text), "%.17g", value);
	json_stream_literal(json, key, text);
}

static void print_number(void *json, const struct field *field, uint64_t value)
{
	unsigned int unused_bits = 64 - 8 * field->width;

	if (field->role == ROLE_COUNT || field->role == ROLE_OWN_SIZE ||
	    field->role == ROLE_PAYLOAD_SIZE || (field->role == ROLE_RESERVED && !value))
		return;
	if (field->type == TYPE_DOUBLE)
		print_double(json, field->name, value);
	else if (field->style == STYLE_HEX || field->role == ROLE_RESERVED)
		json_stream_hex(json, field->name, value);
	else if (field->style == STYLE_SIGNED)
		json_stream_signed(json, field->name,
				   (int64_t)(value << unused_bits) >> unused_bits);
	else
		json_stream_unsigned(json, field->name, value);
}

/* A space after the bytes keeps them from reading as a number of zeros. */
static void print_stale_padding(struct json_stream *json, struct cursor padding)
{
	char text[MOST_PADDING_DIGITS + sizeof(" ")] = "", *end = text;

	for (struct cursor rest = padding; rest.left && padding.left <= MOST_PADDING_DIGITS / 2;)
		end += sprintf(end, "%02x", cursor_u8(&rest));
	if (spells_padding_count(text)) {
		*end = ' ';
		json_stream_string(json, "padding", text);
	} else {
		json_stream_bytes(json, "padding", padding);
	}
}

static void print_padding(struct json_stream *json, struct cursor padding)
{
	if (cursor_is_zeros(padding))
		json_stream_unsigned(json, "padding", padding.left);
	else
		print_stale_padding(json, padding);
}

static void print_string(struct json_stream *json, const struct field *field, struct cursor padding)
{
	size_t end = field->type == TYPE_TEXT ? SIZE_MAX : cursor_find(padding, "", 1);
	struct cursor text = cursor_take(&padding, end < padding.left ? end : padding.left);
	bool is_utf8 = utf8_is_valid(text);
	bool has_usual_padding =
		padding.left == usual_string_padding(field, text.left) && cursor_is_zeros(padding);

	if (is_utf8 && has_usual_padding) {
		bool is_expected = field->role == ROLE_RESERVED &&
				   text.left == strlen(field->default_text) &&
				   cursor_starts_with(text, field->default_text, text.left);

		if (!is_expected)
			json_stream_text(json, field->name, text);
		return;
	}
	json_stream_open_object(json, field->name);
	if (is_utf8)
		json_stream_text(json, "text", text);
	else
		json_stream_bytes(json, "hex", text);
	if (!has_usual_padding)
		print_padding(json, padding);
	json_stream_close(json);
}

static void print_bytes(void *json, const struct field *field, struct cursor bytes)
{
	if (field->type != TYPE_BYTES && field->type != TYPE_GAP)
		print_string(json, field, bytes);
	else if (field->role != ROLE_RESERVED || !cursor_is_zeros(bytes))
		json_stream_bytes(json, field->name, bytes);
}

static void open_array(void *json, const struct field *field)
{
	json_stream_open_array(json, field->name);
}

static void close_array(void *json)
{
	json_stream_close(json);
}

static void open_struct(void *json, const struct field *field, struct cursor bytes,
			bool follows_layout)
{
	(void)bytes;
	json_stream_open_object(json, field->name);
	if (!follows_layout)
		json_stream_literal(json, "layout", "false");
}

/*
 * `gap` is how many of the leftover bytes alignment accounts for. perf often leaves stale bytes
 * there when it reuses a buffer, and those are padding all the same.
 */
static void print_leftover(struct json_stream *json, struct cursor leftover, size_t gap)
{
	if (!cursor_is_zeros(cursor_from(leftover, gap)))
		json_stream_bytes(json, "rest", leftover);
	else if (!cursor_is_zeros(leftover))
		print_stale_padding(json, leftover);
	else if (leftover.left > gap)
		json_stream_unsigned(json, "padding", leftover.left - gap);
}

static void close_struct(void *json, const struct field *field, struct cursor leftover)
{
	if (field->is_padded && leftover.left)
		print_padding(json, leftover);
	else
		print_leftover(json, leftover, 0);
	json_stream_close(json);
}

static const struct field_visitor printer = {
	.number = print_number,
	.bytes = print_bytes,
	.open_array = open_array,
	.close_array = close_array,
	.open_struct = open_struct,
	.close_struct = close_struct,
};

/* Gives whether the assembler is left to align these bytes. */
static bool print_alignment(struct json_stream *json, size_t size, enum alignment alignment)
{
	if (alignment == ALIGNED_TO_8 && size % 8) {
		json_stream_literal(json, "aligned", "false");
		return false;
	}
	return alignment == ALIGNED_TO_8;
}

void print_fields(struct json_stream *json, const struct layout *layout, struct cursor bytes,
		  struct layout_context *context, enum alignment alignment)
{
	size_t size = bytes.left;

	layout_read(layout, &bytes, context, &printer, json);
	bool is_aligned = print_alignment(json, size, alignment);

	print_leftover(json, bytes, is_aligned ? bytes.left % 8 : 0);
}

void print_opaque(struct json_stream *json, struct cursor bytes, enum alignment alignment)
{
	print_alignment(json, bytes.left, alignment);
	if (bytes.left)
		json_stream_bytes(json, "rest", bytes);
}

void print_fields_or_opaque(struct json_stream *json, const struct layout *layout,
			    struct cursor bytes, struct layout_context *context,
			    enum alignment alignment)
{
	if (layout_fits(layout, bytes, context)) {
		print_fields(json, layout, bytes, context, alignment);
		return;
	}
	json_stream_literal(json, "layout", "false");
	print_opaque(json, bytes, alignment);
}
