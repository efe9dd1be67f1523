/* Converts JSON values to numbers and bytes, in every spelling that the text form accepts. */
#include "format/text/text_value.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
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

static bool PRINTF_LIKE(3)
	expected(const struct text_value *value, struct error *error, const char *format, ...)
{
	const char *given = text_value_spelling(value);
	const char *quote =
		value->json->type == JSON_STRING && given == value->json->text ? "\"" : "";
	struct words what;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(what.text, sizeof(what.text), format, arguments);
	va_end(arguments);
	return fail_at(value, error, "expected %s; got %s%.80s%s", what.text, quote, given, quote);
}

/* A member of an object has a key, and an element of a list has none. */
static bool refuse_null_members(const struct text_value *container, const char *what,
				struct error *error)
{
	for (struct text_value member = text_value_first(container);
	     member.index < container->json->length; text_value_advance(&member)) {
		member.key = member.json->key;
		if (member.json->type == JSON_NULL)
			return expected(&member, error, "%s", what);
	}
	return true;
}

bool text_object_refuse_null(const struct text_object *object, struct error *error)
{
	return !object->value.json ||
	       refuse_null_members(&object->value, "a value, or the key left out", error);
}

bool text_object_open(struct text_object *object, struct text_value value, struct error *error)
{
	*object = (struct text_object){ value };
	if (value.json && value.json->type != JSON_OBJECT)
		return expected(&value, error, "an object, in braces");
	return !value.parent || text_object_refuse_null(object, error);
}

bool text_object_is_used_up(const struct text_object *object)
{
	return !object->value.json || object->value.json->length == object->taken_count;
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

bool text_layout_has_key(const struct layout *layout, const char *key)
{
	struct key_search search = { .key = key };

	if (layout)
		search_fields(&search, layout);
	return search.field != NULL;
}

static bool report_key(const struct text_value *value, const struct layout *layout,
		       const char *other_keys, struct error *error)
{
	struct key_search search = { .key = value->key };

	if (layout)
		search_fields(&search, layout);
	if (*search.conditions.text)
		return fail_at(value, error, "this field is allowed only if %s",
			       search.conditions.text);
	if (search.field && search.field->alias)
		return fail_at(
			value, error,
			"expected only one of %s and %s, which are two names for the same field",
			search.field->name, search.field->alias);
	if (*other_keys)
		words_list(&search.known_keys, other_keys);
	return fail_at(value, error, "no such field; expected one of %s", search.known_keys.text);
}

bool text_object_close(const struct text_object *object, const struct layout *layout,
		       const char *other_keys, struct error *error)
{
	struct text_value member = text_value_first(&object->value);

	if (text_object_is_used_up(object))
		return true;
	while (text_object_was_taken(object, member.index))
		text_value_advance(&member);
	member.key = member.json->key;
	return report_key(&member, layout, other_keys, error);
}

const char *text_value_spelling(const struct text_value *value)
{
	if (!value->json)
		return NULL;
	if (value->json->type == JSON_STRING && strlen(value->json->text) != value->json->length)
		return "(a string with a NUL in it)";
	return value->json->text;
}

/* A sign and a magnitude, which together cover int64_t and uint64_t. */
struct integer {
	bool is_negative;
	uint64_t magnitude;
};

static bool append_digit(uint64_t *number, unsigned int digit)
{
	return !__builtin_mul_overflow(*number, 10, number) &&
	       !__builtin_add_overflow(*number, digit, number);
}

/* A JSON number such as 1e9 or 2.0. It is read by its digits, since a double would round it. */
static bool parse_whole_double(const char *text, struct integer *integer)
{
	*integer = (struct integer){ .is_negative = *text == '-' };
	text += integer->is_negative;
	const char *end = text + strcspn(text, "eE");
	long exponent = *end ? strtol(end + 1, NULL, 10) : 0;

	if (exponent < -DBL_MAX_10_EXP || exponent > DBL_MAX_10_EXP)
		return false;
	int64_t whole_digits = (int64_t)strcspn(text, ".eE") + exponent;

	for (; text < end; text++) {
		if (*text == '.')
			continue;
		if (whole_digits-- > 0 ? !append_digit(&integer->magnitude, *text - '0')
				       : *text != '0')
			return false;
	}
	while (whole_digits-- > 0)
		if (!append_digit(&integer->magnitude, 0))
			return false;
	return true;
}

static bool read_integer(const struct text_value *value, struct integer *integer)
{
	const struct json_value *json = value->json;

	*integer = (struct integer){ json->is_negative, json->magnitude };
	return json->is_integer ||
	       (json->type == JSON_NUMBER && parse_whole_double(json->text, integer));
}

static bool is_true(const struct text_value *value)
{
	return strcmp(value->json->text, "true") == 0;
}

/*
 * A name may keep the prefix that it has in Linux's headers, as PERF_SAMPLE_IP does. The list's
 * description gives that prefix, as in PERF_SAMPLE_*.
 */
static const struct constant *find_constant(const struct constants *constants, const char *word,
					    size_t length)
{
	const char *prefix = strstr(constants->about, "PERF_");
	size_t prefix_length = prefix ? strcspn(prefix, "*") : 0;

	if (prefix && prefix_length < length && strncasecmp(word, prefix, prefix_length) == 0) {
		word += prefix_length;
		length -= prefix_length;
	}
	for (const struct constant *constant = constants->list; constant->name; constant++)
		if (strlen(constant->name) == length &&
		    strncasecmp(constant->name, word, length) == 0)
			return constant;
	return NULL;
}

static bool read_names(const struct text_value *value, const struct constants *constants,
		       uint64_t *number, struct error *error)
{
	static const char separators[] = "|, ";
	bool are_bits = constants->kind == CONSTANTS_BITS;
	const char *word = text_value_spelling(value);
	struct words names = { "" };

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
	return expected(value, error, "a number, or %s of %s",
			are_bits ? "with | between them any" : "one", names.text);
}

bool text_value_in_range(const struct text_value *value, uint64_t least, uint64_t most,
			 uint64_t *number, struct error *error)
{
	struct integer integer;

	if (!value->json)
		return true;
	if (read_integer(value, &integer) && (!integer.is_negative || !integer.magnitude) &&
	    integer.magnitude >= least && integer.magnitude <= most) {
		*number = integer.magnitude;
		return true;
	}
	return expected(value, error, "a whole number from %" PRIu64 " to %" PRIu64, least, most);
}

bool text_value_number(const struct text_value *value, const struct field *field, unsigned int bits,
		       uint64_t *number, struct error *error)
{
	uint64_t most = UINT64_MAX >> (64 - bits), most_negative = most / 2 + 1;
	struct integer integer;

	if (field->constants && json_is(value->json, JSON_STRING) &&
	    isalpha((unsigned char)*text_value_spelling(value)))
		return read_names(value, field->constants, number, error);
	/* The format keeps its flags in unsigned fields of any width. */
	if (field->style == STYLE_UNSIGNED && !field->constants &&
	    json_is(value->json, JSON_BOOLEAN)) {
		*number = is_true(value);
		return true;
	}
	if (!value->json || field->style != STYLE_SIGNED)
		return text_value_in_range(value, 0, most, number, error);
	/* Linux's headers declare most such fields unsigned, so that spelling is right too. */
	if (read_integer(value, &integer) &&
	    integer.magnitude <= (integer.is_negative ? most_negative : most)) {
		*number = (integer.is_negative ? -integer.magnitude : integer.magnitude) & most;
		return true;
	}
	return expected(value, error, "a whole number from -%" PRIu64 " to %" PRIu64, most_negative,
			most);
}

bool text_value_double(const struct text_value *value, uint64_t *bits, struct error *error)
{
	if (!value->json)
		return true;
	const char *text = text_value_spelling(value);
	char *end;

	/* With fewer digits it could as well be meant as a whole number. */
	if (strncasecmp(text, "0x", 2) == 0 && strlen(text + 2) == 2 * sizeof(*bits))
		return text_value_in_range(value, 0, UINT64_MAX, bits, error);
	errno = 0;
	double number = strtod(text, &end);

	if (end == text || *end || strpbrk(text, "xX") || !isfinite(number) ||
	    (number == 0 && errno))
		return expected(value, error,
				"a decimal number that a double can hold, or its bits as 0x and 16 "
				"hexadecimal digits");
	memcpy(bits, &number, sizeof(*bits));
	return true;
}

bool text_value_flag(const struct text_value *value, bool *flag, struct error *error)
{
	struct integer integer;

	if (!value->json)
		return true;
	if (json_is(value->json, JSON_BOOLEAN)) {
		*flag = is_true(value);
		return true;
	}
	if (!read_integer(value, &integer) || integer.is_negative || integer.magnitude > 1)
		return expected(value, error, "true or false");
	*flag = integer.magnitude;
	return true;
}

bool text_value_choice(const struct text_value *value, const char *const *choices, int *index,
		       struct error *error)
{
	if (!value->json)
		return true;
	const char *given = text_value_spelling(value);

	for (int i = 0; choices[i]; i++) {
		if (tolower((unsigned char)*given) == tolower((unsigned char)*choices[i]) &&
		    strcasecmp(given, choices[i]) == 0) {
			*index = i;
			return true;
		}
	}
	struct words names = { "" };

	for (; *choices; choices++)
		words_list(&names, *choices);
	return expected(value, error, "one of %s", names.text);
}

bool text_value_string(const struct text_value *value, struct cursor *text, struct error *error)
{
	if (!value->json)
		return true;
	if (!json_is(value->json, JSON_STRING))
		return expected(value, error, "a string, in quotes");
	*text = cursor_over(value->json->text, value->json->length, false);
	return true;
}

bool text_value_bytes(const struct text_value *value, struct buffer *out, struct error *error)
{
	static const char what[] = "a string of hexadecimal digits, two for each byte, without 0x";
	struct cursor text = cursor_over(NULL, 0, false);

	if (!text_value_string(value, &text, error))
		return expected(value, error, "%s", what);
	while (text.left) {
		uint8_t first = cursor_u8(&text);

		if (first == ' ')
			continue;
		int high = json_hex_digit(first), low = json_hex_digit(cursor_u8(&text));

		if (high < 0 || low < 0)
			return expected(value, error, "%s", what);
		buffer_fill(out, high << 4 | low, 1);
	}
	return true;
}

bool text_value_length(const struct text_value *array, uint64_t *length, struct error *error)
{
	if (!array->json)
		return true;
	if (!json_is(array->json, JSON_ARRAY))
		return expected(array, error, "a list, in square brackets");
	*length = array->json->length;
	return refuse_null_members(array, "a value", error);
}
