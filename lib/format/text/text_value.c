/* Converts JSON values to numbers and bytes, in every spelling that the text form accepts. */
#include "format/text/text_value.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* The words of a message that is being put together. What does not fit is left out. */
struct words {
	char text[800];
};

static void PRINTF_LIKE(2) words_add(struct words *words, const char *format, ...)
{
	size_t used = strlen(words->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(words->text + used, sizeof(words->text) - used, format, arguments);
	va_end(arguments);
}

static void words_list(struct words *words, const char *item)
{
	words_add(words, "%s%s", *words->text ? ", " : "", item);
}

static void add_path(struct words *path, const struct text_value *value)
{
	if (value->parent)
		add_path(path, value->parent);
	if (value->key)
		words_add(path, "%s%.80s", *path->text ? "." : "", value->key);
	else if (value->parent)
		words_add(path, "[%zu]", value->index);
}

void text_value_complain(const struct text_value *value, struct error *error, const char *format,
			 ...)
{
	struct words path = { "" };
	char complaint[sizeof(error->text)];
	va_list arguments;

	add_path(&path, value);
	va_start(arguments, format);
	vsnprintf(complaint, sizeof(complaint), format, arguments);
	va_end(arguments);
	error_set(error, 0, "%s%s%s", path.text, *path.text ? ": " : "", complaint);
}

static bool expected(const struct text_value *value, const char *what, struct error *error)
{
	const char *given = json_object_to_json_string_ext(
		value->json, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);

	return fail_at(value, error, "expected %s; got %.80s", what, given);
}

bool text_object_open(struct text_object *object, struct text_value value, struct error *error)
{
	object->value = value;
	object->taken_count = 0;
	if (value.json && !json_object_is_type(value.json, json_type_object))
		return expected(&value, "an object, in braces", error);
	return true;
}

static bool was_taken(const struct text_object *object, const char *key)
{
	for (size_t i = 0; i < object->taken_count; i++)
		if (strcmp(object->taken[i], key) == 0)
			return true;
	return false;
}

struct text_value text_object_peek(const struct text_object *object, const char *key)
{
	struct text_value value = { .parent = &object->value, .key = key };

	if (object->value.json)
		json_object_object_get_ex(object->value.json, key, &value.json);
	if (value.json && was_taken(object, key))
		value.json = NULL;
	return value;
}

struct text_value text_object_take(struct text_object *object, const char *key)
{
	struct text_value value = text_object_peek(object, key);

	if (value.json && object->taken_count < MOST_TAKEN_KEYS)
		object->taken[object->taken_count++] = key;
	return value;
}

bool text_object_is_used_up(const struct text_object *object)
{
	json_object *json = object->value.json;

	return !json || (size_t)json_object_object_length(json) == object->taken_count;
}

/* What a layout says about a key that was not taken. */
struct key_search {
	const char *key;
	struct words known_keys;
	const struct field *field;
	/* Those of the field and of the inline layouts round it. */
	struct words conditions;
};

static void search_fields(struct key_search *search, const struct layout *layout)
{
	for (const struct field *field = layout->fields; field->name && !search->field; field++) {
		if (field->is_inline)
			search_fields(search, field->layout);
		else if (strcmp(field->name, search->key) == 0 ||
			 (field->alias && strcmp(field->alias, search->key) == 0))
			search->field = field;
		else if (field->role != ROLE_RESERVED && field->role != ROLE_COUNT)
			words_list(&search->known_keys, field->name);
		if (search->field && field->when.text)
			words_add(&search->conditions, "%s%s",
				  *search->conditions.text ? " and " : "", field->when.text);
	}
}

static bool report_key(const struct text_value *value, const struct layout *layout,
		       const char *other_keys, struct error *error)
{
	struct key_search search = { .key = value->key };

	if (layout)
		search_fields(&search, layout);
	if (*search.conditions.text)
		return fail_at(value, error, "this field is there only if %s",
			       search.conditions.text);
	if (search.field && search.field->alias && value->json)
		return fail_at(value, error, "expected only one of %s and %s, which are one field",
			       search.field->name, search.field->alias);
	if (search.field && !value->json)
		return fail_at(value, error, "expected a value, or the key left out; got null");
	if (*other_keys)
		words_list(&search.known_keys, other_keys);
	return fail_at(value, error, "no such field; expected one of %s", search.known_keys.text);
}

bool text_object_close(const struct text_object *object, const struct layout *layout,
		       const char *other_keys, struct error *error)
{
	json_object *json = object->value.json;
	struct json_object_iter entry;

	if (text_object_is_used_up(object))
		return true;
	json_object_object_foreachC(json, entry) {
		struct text_value value = { entry.val, &object->value, entry.key };

		if (!was_taken(object, entry.key))
			return report_key(&value, layout, other_keys, error);
	}
	return true;
}

/* A sign and a magnitude, which together cover int64_t and uint64_t. */
struct integer {
	bool is_negative;
	uint64_t magnitude;
};

static bool parse_integer(const char *text, struct integer *integer)
{
	char *end;

	integer->is_negative = *text == '-';
	if (integer->is_negative)
		text++;
	errno = 0;
	integer->magnitude = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

/* jq before 1.7 prints a large integer as 1.7e+18. */
static bool parse_whole_double(const char *text, struct integer *integer)
{
	long double value = strtold(text, NULL);

	integer->is_negative = value < 0;
	if (integer->is_negative)
		value = -value;
	if (!(value < 0x1p64L))
		return false;
	integer->magnitude = (uint64_t)value;
	return (long double)integer->magnitude == value;
}

static bool read_integer(json_object *json, struct integer *integer)
{
	int64_t value;

	switch (json_object_get_type(json)) {
	case json_type_boolean:
	case json_type_int:
		value = json_object_get_int64(json);
		integer->is_negative = value < 0;
		integer->magnitude = value < 0 ? -(uint64_t)value : json_object_get_uint64(json);
		return true;
	case json_type_double:
		return parse_whole_double(json_object_get_string(json), integer);
	case json_type_string:
		return parse_integer(json_object_get_string(json), integer);
	default:
		return false;
	}
}

/* A name may keep the prefix that it has in Linux's headers, as PERF_SAMPLE_IP does. */
static const struct constant *find_constant(const struct constants *constants, const char *word,
					    size_t length)
{
	bool has_prefix = strncasecmp(word, "PERF_", 5) == 0;

	for (size_t skipped = 0; skipped < length; skipped += strcspn(word + skipped, "_") + 1) {
		for (const struct constant *constant = constants->list; constant->name; constant++)
			if (strlen(constant->name) == length - skipped &&
			    strncasecmp(constant->name, word + skipped, length - skipped) == 0)
				return constant;
		if (!has_prefix)
			break;
	}
	return NULL;
}

static bool read_names(const struct text_value *value, const struct constants *constants,
		       uint64_t *number, struct error *error)
{
	static const char separators[] = "|, ";
	bool are_bits = constants->kind == CONSTANTS_BITS;
	const char *word = json_object_get_string(value->json);
	struct words names = { "" }, what = { "" };

	for (*number = 0; *word; word += strspn(word, separators)) {
		size_t length = are_bits ? strcspn(word, separators) : strlen(word);
		const struct constant *constant = find_constant(constants, word, length);

		if (!constant)
			break;
		*number |= constant->value;
		word += length;
	}
	if (!*word)
		return true;
	for (const struct constant *constant = constants->list; constant->name; constant++)
		words_list(&names, constant->name);
	words_add(&what, "a number, or %s of %s", are_bits ? "with | between them any" : "one",
		  names.text);
	return expected(value, what.text, error);
}

bool text_value_in_range(const struct text_value *value, uint64_t least, uint64_t most,
			 uint64_t *number, struct error *error)
{
	struct words what = { "" };
	struct integer integer;

	if (!value->json)
		return true;
	if (read_integer(value->json, &integer) && (!integer.is_negative || !integer.magnitude) &&
	    integer.magnitude >= least && integer.magnitude <= most) {
		*number = integer.magnitude;
		return true;
	}
	words_add(&what, "a whole number from %" PRIu64 " to %" PRIu64, least, most);
	return expected(value, what.text, error);
}

bool text_value_number(const struct text_value *value, const struct field *field, unsigned int bits,
		       uint64_t *number, struct error *error)
{
	uint64_t most = UINT64_MAX >> (64 - bits), most_negative = most / 2 + 1;
	struct words what = { "" };
	struct integer integer;

	if (field->constants && json_object_is_type(value->json, json_type_string) &&
	    isalpha((unsigned char)*json_object_get_string(value->json)))
		return read_names(value, field->constants, number, error);
	if (!value->json || field->style != STYLE_SIGNED)
		return text_value_in_range(value, 0, most, number, error);
	/* Linux's headers declare most such fields unsigned, so that spelling is right too. */
	if (read_integer(value->json, &integer) &&
	    integer.magnitude <= (integer.is_negative ? most_negative : most)) {
		*number = (integer.is_negative ? -integer.magnitude : integer.magnitude) & most;
		return true;
	}
	words_add(&what, "a whole number from -%" PRIu64 " to %" PRIu64, most_negative, most);
	return expected(value, what.text, error);
}

bool text_value_double(const struct text_value *value, uint64_t *bits, struct error *error)
{
	if (!value->json)
		return true;
	const char *text = json_object_get_string(value->json);
	char *end;

	if (strncasecmp(text, "0x", 2) == 0)
		return text_value_in_range(value, 0, UINT64_MAX, bits, error);
	double number = strtod(text, &end);

	if (end == text || *end || !isfinite(number))
		return expected(value, "a number, or the bits of a double in hexadecimal", error);
	memcpy(bits, &number, sizeof(*bits));
	return true;
}

bool text_value_flag(const struct text_value *value, bool *flag, struct error *error)
{
	struct integer integer;

	if (!value->json)
		return true;
	if (!read_integer(value->json, &integer) || integer.is_negative || integer.magnitude > 1)
		return expected(value, "true or false", error);
	*flag = integer.magnitude;
	return true;
}

bool text_value_choice(const struct text_value *value, const char *const *choices, int *index,
		       struct error *error)
{
	struct words names = { "" }, what = { "" };

	if (!value->json)
		return true;
	for (int i = 0; choices[i]; i++) {
		if (strcasecmp(json_object_get_string(value->json), choices[i]) == 0) {
			*index = i;
			return true;
		}
		words_list(&names, choices[i]);
	}
	words_add(&what, "one of %s", names.text);
	return expected(value, what.text, error);
}

bool text_value_string(const struct text_value *value, struct cursor *text, struct error *error)
{
	if (!value->json)
		return true;
	if (!json_object_is_type(value->json, json_type_string))
		return expected(value, "a string, in quotes", error);
	*text = cursor_over(json_object_get_string(value->json),
			    json_object_get_string_len(value->json), false);
	return true;
}

static int hex_digit(uint8_t character)
{
	if (!isxdigit(character))
		return -1;
	return isdigit(character) ? character - '0' : tolower(character) - 'a' + 10;
}

bool text_value_bytes(const struct text_value *value, struct buffer *out, struct error *error)
{
	static const char what[] = "a string of hexadecimal digits, two for each byte, without 0x";
	struct cursor text = cursor_over(NULL, 0, false);

	if (!text_value_string(value, &text, error))
		return expected(value, what, error);
	while (text.left) {
		uint8_t first = cursor_u8(&text);

		if (first == ' ')
			continue;
		int high = hex_digit(first), low = hex_digit(cursor_u8(&text));

		if (high < 0 || low < 0)
			return expected(value, what, error);
		buffer_fill(out, high << 4 | low, 1);
	}
	return true;
}

bool text_value_length(const struct text_value *array, uint64_t *length, struct error *error)
{
	if (!array->json)
		return true;
	if (!json_object_is_type(array->json, json_type_array))
		return expected(array, "a list, in square brackets", error);
	*length = json_object_array_length(array->json);
	for (size_t i = 0; i < *length; i++) {
		struct text_value element = text_value_element(array, i);

		if (!element.json)
			return expected(&element, "a value", error);
	}
	return true;
}

struct text_value text_value_element(const struct text_value *array, size_t index)
{
	struct text_value element = { .parent = array, .index = index };

	if (array->json)
		element.json = json_object_array_get_idx(array->json, index);
	return element;
}
