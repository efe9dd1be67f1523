/*
 * yajl parses, and its callbacks build json-c's objects. json-c's own parser changes values even
 * in its strict mode: it clamps large numbers, ends a key at a NUL, and keeps the last of two keys.
 */
#include "support/json_parse.h"

#include <errno.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>

#include "support/buffer.h"
#include "support/utf8.h"

struct tree {
	json_object *root;
	/* The objects and arrays that are open, with the innermost last. */
	json_object *open[JSON_MOST_DEPTH];
	size_t depth, value_count, container_count;
	/* The latest key and the latest number, each with a NUL. */
	struct buffer key, number;
	struct error *error;
};

/* Gives NULL if memory has run out. */
static const char *terminated(struct buffer *buffer, const void *bytes, size_t size)
{
	buffer->size = 0;
	buffer_put(buffer, bytes, size);
	buffer_fill(buffer, 0, 1);
	return buffer->failed ? NULL : (const char *)buffer->bytes;
}

/* To json-c, a NULL value is JSON's null. */
static bool attach(struct tree *tree, json_object *value)
{
	if (++tree->value_count > JSON_MOST_VALUES)
		return fail(tree->error, "expected at most %d values in a line", JSON_MOST_VALUES);
	if (!tree->depth) {
		tree->root = value;
		return true;
	}
	json_object *parent = tree->open[tree->depth - 1];
	int result = json_object_is_type(parent, json_type_array)
			     ? json_object_array_add(parent, value)
			     : json_object_object_add_ex(parent, (const char *)tree->key.bytes,
							 value, JSON_C_OBJECT_ADD_KEY_IS_NEW);

	return result == 0 || fail_memory(tree->error);
}

/* Takes over a new value, which is NULL if memory has run out. */
static bool add(struct tree *tree, json_object *value)
{
	if (!value)
		return fail_memory(tree->error);
	if (attach(tree, value))
		return true;
	json_object_put(value);
	return false;
}

static int on_null(void *tree)
{
	return attach(tree, NULL);
}

static int on_boolean(void *tree, int value)
{
	return add(tree, json_object_new_boolean(value));
}

static json_object *new_number(const char *text)
{
	char *end;

	errno = 0;
	if (*text == '-') {
		int64_t value = strtoll(text, &end, 10);

		/* Only a double can be -0. */
		if (!*end && !errno && value)
			return json_object_new_int64(value);
	} else {
		uint64_t value = strtoull(text, &end, 10);

		if (!*end && !errno)
			return json_object_new_uint64(value);
	}
	return json_object_new_double_s(strtod(text, NULL), text);
}

static int on_number(void *context, const char *spelling, size_t length)
{
	struct tree *tree = context;
	const char *text = terminated(&tree->number, spelling, length);

	return add(tree, text ? new_number(text) : NULL);
}

static int on_string(void *tree, const unsigned char *bytes, size_t length)
{
	return add(tree, json_object_new_string_len((const char *)bytes, (int)length));
}

static int on_key(void *context, const unsigned char *bytes, size_t length)
{
	struct tree *tree = context;
	json_object *object = tree->open[tree->depth - 1];
	const char *key = terminated(&tree->key, bytes, length);

	if (!key)
		return fail_memory(tree->error);
	if (strlen(key) != length)
		return fail(tree->error, "expected no NUL in a key; got one after \"%.80s\"", key);
	if (json_object_object_length(object) == JSON_MOST_KEYS)
		return fail(tree->error, "expected at most %d keys in an object", JSON_MOST_KEYS);
	if (json_object_object_get_ex(object, key, NULL))
		return fail(tree->error, "a key is given twice: \"%.80s\"", key);
	return true;
}

static bool open_container(struct tree *tree, json_object *(*new_container)(void))
{
	if (tree->depth == JSON_MOST_DEPTH)
		return fail(tree->error, "expected objects and lists at most %d deep",
			    JSON_MOST_DEPTH);
	if (++tree->container_count > JSON_MOST_CONTAINERS)
		return fail(tree->error, "expected at most %d objects and lists in a line",
			    JSON_MOST_CONTAINERS);
	json_object *container = new_container();

	if (!add(tree, container))
		return false;
	tree->open[tree->depth++] = container;
	return true;
}

static int on_object(void *tree)
{
	return open_container(tree, json_object_new_object);
}

static int on_array(void *tree)
{
	return open_container(tree, json_object_new_array);
}

static int on_close(void *context)
{
	struct tree *tree = context;

	tree->depth--;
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

static bool parse(yajl_handle parser, const struct tree *tree, struct cursor text)
{
	yajl_status status = yajl_parse(parser, text.at, text.left);

	if (status == yajl_status_client_canceled)
		return false;
	if (status == yajl_status_error)
		return report_syntax(parser, text, tree->error);
	if (tree->depth)
		return fail(tree->error, "the line ends inside its JSON; each object takes one "
					 "line, as from jq -c");
	if (yajl_get_bytes_consumed(parser) == text.left)
		return true;
	if (cursor_find(text, "\r", 1) != SIZE_MAX)
		return fail(tree->error,
			    "expected lines that end with LF or CRLF, but these end with CR");
	return fail(tree->error, "expected nothing after the closing brace; each object takes one "
				 "line, with no comma after it");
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
			return fail(
				error,
				"\\u%04lx is half of a surrogate pair, and so no character; give "
				"a string that is not UTF-8 as {\"hex\": ...}",
				unit);
	}
	return true;
}

bool json_parse_object(struct cursor text, json_object **object, struct error *error)
{
	struct tree tree = { .error = error };

	*object = NULL;
	if (!utf8_is_valid(text))
		return fail(error, "expected text in UTF-8, but this has another encoding");
	if (!cursor_starts_with(text, "{", 1))
		return fail(error,
			    "expected one JSON object in braces, or a comment that begins with #");
	if (!check_surrogates(text, error))
		return false;
	yajl_handle parser = yajl_alloc(&callbacks, NULL, &tree);

	if (!parser)
		return fail_memory(error);
	/* The parser then stops at the closing brace, and parse() says what is wrong beyond it. */
	yajl_config(parser, yajl_allow_trailing_garbage, 1);
	if (parse(parser, &tree, text))
		*object = tree.root;
	else
		json_object_put(tree.root);
	yajl_free(parser);
	buffer_free(&tree.key);
	buffer_free(&tree.number);
	return *object != NULL;
}
