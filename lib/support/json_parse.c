/*
 * yajl parses, and its callbacks fill in the array of values. The libraries' own tree APIs are not
 * used because they allocate memory for each value, and alter some: they round large numbers, or
 * cut a key at a NUL.
 */
#include "support/json_parse.h"

#include <stdlib.h>
#include <yajl/yajl_parse.h>

#include "support/utf8.h"

#define ONLY_CR "expected lines that end with LF or CRLF, but these end with CR"

/* There is room: with its comma, a key or a value takes at least as many bytes in the text. */
static const char *keep_string(struct json_document *document, const void *bytes, size_t size)
{
	char *kept = document->strings + document->string_size;

	memcpy(kept, bytes, size);
	kept[size] = 0;
	document->string_size += size + 1;
	return kept;
}

static bool grow_values(struct json_document *document)
{
	size_t capacity = document->value_capacity + document->value_capacity / 4 + 64;
	struct json_value *values = reallocarray(document->values, capacity, sizeof(*values));

	if (!values)
		return fail_memory(document->error);
	document->values = values;
	document->value_capacity = capacity;
	return true;
}

/* strtoull() would take as long as all the rest of parsing. */
static void read_integer(struct json_value *value)
{
	const char *text = value->text, *end = text + value->length;
	uint64_t magnitude = 0;
	unsigned int base = 10;

	value->is_negative = *text == '-';
	text += value->is_negative;
	if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X')) {
		base = 16;
		text += 2;
	}
	do {
		unsigned int digit = json_hex_digit(*text);

		if (digit >= base || __builtin_mul_overflow(magnitude, base, &magnitude) ||
		    __builtin_add_overflow(magnitude, digit, &magnitude))
			return;
	} while (++text < end);
	value->magnitude = magnitude;
	value->is_integer = true;
}

static bool add(struct json_document *document, enum json_type type, const char *text,
		size_t length)
{
	/* parse() reports a value that follows the closing brace. */
	if (document->end)
		return false;
	if (document->value_count == document->value_capacity && !grow_values(document))
		return false;
	if (document->depth) {
		struct json_value *parent = &document->values[document->open[document->depth - 1]];

		if (document->value_count - document->open[0] == JSON_MOST_VALUES)
			return fail(document->error, "expected at most %d values in a line",
				    JSON_MOST_VALUES);
		parent->length++;
		if (document->key)
			parent->key_bits |= json_key_bit(document->key);
	}
	document->values[document->value_count++] = (struct json_value){
		.key = document->key, .text = text, .length = length, .span = 1, .type = type
	};
	if (type == JSON_NUMBER || type == JSON_STRING)
		read_integer(&document->values[document->value_count - 1]);
	document->key = NULL;
	return true;
}

static int on_null(void *document)
{
	return add(document, JSON_NULL, "null", 0);
}

static int on_boolean(void *document, int value)
{
	return add(document, JSON_BOOLEAN, value ? "true" : "false", 0);
}

static int on_number(void *document, const char *spelling, size_t length)
{
	return add(document, JSON_NUMBER, keep_string(document, spelling, length), length);
}

static int on_string(void *document, const unsigned char *bytes, size_t length)
{
	return add(document, JSON_STRING, keep_string(document, bytes, length), length);
}

static int on_key(void *context, const unsigned char *bytes, size_t length)
{
	struct json_document *document = context;
	const struct json_value *object = &document->values[document->open[document->depth - 1]];
	const char *key = keep_string(document, bytes, length);

	if (document->has_escapes && memchr(bytes, 0, length))
		return fail(document->error, "expected no NUL in a key; got one after \"%.80s\"",
			    key);
	if (object->length == JSON_MOST_KEYS)
		return fail(document->error, "expected at most %d keys in an object",
			    JSON_MOST_KEYS);
	if (json_member(object, key))
		return fail(document->error, "a key is given twice: \"%.80s\"", key);
	document->key = key;
	return true;
}

static bool open_container(struct json_document *document, enum json_type type, const char *text)
{
	if (document->depth == JSON_MOST_DEPTH)
		return fail(document->error, "expected objects and lists at most %d deep",
			    JSON_MOST_DEPTH);
	if (!add(document, type, text, 0))
		return false;
	document->open[document->depth++] = document->value_count - 1;
	return true;
}

static int on_object(void *document)
{
	return open_container(document, JSON_OBJECT, "{...}");
}

static int on_array(void *document)
{
	return open_container(document, JSON_ARRAY, "[...]");
}

static int on_close(void *context)
{
	struct json_document *document = context;
	size_t index = document->open[--document->depth];

	document->values[index].span = document->value_count - index;
	if (!document->depth)
		document->end = yajl_get_bytes_consumed(document->parser);
	return true;
}

static const yajl_callbacks callbacks = {
	.yajl_null = on_null,
	.yajl_boolean = on_boolean,
	.yajl_number = on_number,
	.yajl_string = on_string,
	.yajl_start_map = on_object,
	.yajl_map_key = on_key,
	.yajl_end_map = on_close,
	.yajl_start_array = on_array,
	.yajl_end_array = on_close,
};

static bool report_syntax(yajl_handle parser, struct cursor text, struct error *error)
{
	size_t end = yajl_get_bytes_consumed(parser), start = end > 30 ? end - 30 : 0;
	struct cursor rest = cursor_from(text, start), shown = cursor_take(&rest, end - start);
	unsigned char *complaint = yajl_get_error(parser, 0, NULL, 0);

	if (!complaint)
		return fail_memory(error);
	error_set(error, 0,
		  "expected JSON, with keys, strings and hexadecimal numbers in double quotes; "
		  "%.*s, after '%.*s'",
		  (int)strcspn((char *)complaint, ".\n"), complaint, (int)shown.left, shown.at);
	yajl_free_error(parser, complaint);
	return false;
}

static bool parse(struct json_document *document, struct cursor text, struct error *error)
{
	yajl_status status = yajl_parse(document->parser, text.at, text.left);

	if (document->end == text.left)
		return true;
	if (document->end && cursor_find(text, "\r", 1) != SIZE_MAX)
		return fail(error, ONLY_CR);
	if (document->end)
		return fail(error, "expected nothing after the closing brace; each object takes "
				   "one line, with no comma after it");
	if (status == yajl_status_client_canceled)
		return false;
	if (status == yajl_status_error)
		return report_syntax(document->parser, text, error);
	return fail(error,
		    "the line ends inside its JSON; each object takes one line, as from jq -c");
}

/* Consumes the escape that the text begins with. Gives the code unit of a \u, and otherwise 0. */
static unsigned long take_escape(struct cursor *text)
{
	char digits[5] = "";
	bool has_digits = cursor_starts_with(*text, "\\u", 2);

	cursor_skip(text, 2);
	if (has_digits)
		cursor_copy(text, 4, digits);
	return strtoul(digits, NULL, 16);
}

/* JSON's grammar allows half of a surrogate pair, and yajl makes some other character of it. */
static bool check_surrogates(struct cursor text, struct error *error)
{
	enum { HIGH = 0xd800, LOW = 0xdc00, HALF_MASK = 0xfc00 };

	for (size_t next; (next = cursor_find(text, "\\", 1)) != SIZE_MAX;) {
		cursor_skip(&text, next);
		unsigned long unit = take_escape(&text), half = unit & HALF_MASK;

		if (half == LOW || (half == HIGH && (take_escape(&text) & HALF_MASK) != LOW))
			return fail(error,
				    "\\u%04lx is half of a surrogate pair, not a character; write "
				    "a string that is not UTF-8 as {\"hex\": ...}",
				    unit);
	}
	return true;
}

bool json_document_reset(struct json_document *document, size_t text_size, struct error *error)
{
	if (!document->parser) {
		document->parser = yajl_alloc(&callbacks, NULL, document);
		if (!document->parser)
			return fail_memory(error);
		yajl_config(document->parser, yajl_allow_multiple_values, 1);
		/* utf8_is_valid() is stricter, and has seen the whole text. */
		yajl_config(document->parser, yajl_dont_validate_strings, 1);
	}
	if (document->string_capacity < text_size) {
		free(document->strings);
		document->strings = malloc(text_size);
		document->string_capacity = document->strings ? text_size : 0;
	}
	document->value_count = 0;
	document->string_size = 0;
	return document->strings || fail_memory(error);
}

bool json_document_add(struct json_document *document, struct cursor text, struct error *error)
{
	document->end = 0;
	document->error = error;
	if (!utf8_is_valid(text))
		return fail(error, "expected text in UTF-8, but this has another encoding");
	if (!cursor_starts_with(text, "{", 1) && cursor_find(text, "\r", 1) != SIZE_MAX)
		return fail(error, ONLY_CR);
	if (!cursor_starts_with(text, "{", 1))
		return fail(error,
			    "expected one JSON object in braces, or a comment that begins with #");
	document->has_escapes = cursor_find(text, "\\", 1) != SIZE_MAX;
	return (!document->has_escapes || check_surrogates(text, error)) &&
	       parse(document, text, error);
}

bool json_parse_object(struct cursor text, struct json_document *document, struct error *error)
{
	return json_document_reset(document, text.left + 1, error) &&
	       json_document_add(document, text, error);
}

void json_document_free(struct json_document *document)
{
	if (document->parser)
		yajl_free(document->parser);
	free(document->values);
	free(document->strings);
	*document = (struct json_document){ 0 };
}
