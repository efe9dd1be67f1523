/*
 * Takes values out of a line of the text form, and formats the errors about them. A value knows its
 * path within the line, so that every message can name the field and what was expected.
 */
#ifndef FORMAT_TEXT_TEXT_VALUE_H
#define FORMAT_TEXT_TEXT_VALUE_H

#include "format/text/text_form.h"
#include "support/json_parse.h"

struct text_value {
	/* NULL if the text leaves it out. */
	const struct json_value *json;
	/* NULL for the line itself. */
	const struct text_value *parent;
	/* NULL for an element of an array. For a line it is the name, once that is known. */
	const char *key;
	size_t index;
};

/* An object that remembers which keys were taken, so that any other can be reported. */
struct text_object {
	struct text_value value;
	size_t taken_count;
	/* A bit for each member, by its position. */
	uint64_t taken[JSON_MOST_KEYS / 64];
	/* A dump has the keys in the order in which they are taken, so this one is tried first. */
	struct text_value expected;
	/* A member that the program supplies because the text leaves it out. It may be NULL. */
	const struct json_value *supplied;
};

/* Sets an error that begins with the value's path, such as events[0].attr.size. */
void text_value_complain(const struct text_value *value, struct error *error, const char *format,
			 ...) PRINTF_LIKE(3);
#define fail_at(value, error, ...) (text_value_complain(value, error, __VA_ARGS__), false)

/*
 * A value that is left out opens as an empty object. No key may be null. For a whole line that is
 * left to text_object_refuse_null(), so that the message can have the line's name.
 */
bool text_object_open(struct text_object *object, struct text_value value, struct error *error);
bool text_object_refuse_null(const struct text_object *object, struct error *error);
/* Whether every key has been taken. */
bool text_object_is_used_up(const struct text_object *object);
/* Whether an object with this layout, which may be NULL, has a field of that name. */
bool text_layout_has_key(const struct layout *layout, const char *key);
/* Fails if a key was not taken. The layout, which may be NULL, tells what was expected. */
bool text_object_close(const struct text_object *object, const struct layout *layout,
		       const char *other_keys, struct error *error);

/*
 * The value as a C string, or NULL if it is left out. A string that holds a NUL is described in
 * words, so that it does not pass for the name or number that it begins with.
 */
const char *text_value_spelling(const struct text_value *value);

/* Each of these leaves its result as it is if the value is left out. */

/* An integer of `bits` bits, in either spelling, or names of the field's constants. */
bool text_value_number(const struct text_value *value, const struct field *field, unsigned int bits,
		       uint64_t *number, struct error *error);
bool text_value_in_range(const struct text_value *value, uint64_t least, uint64_t most,
			 uint64_t *number, struct error *error);
/* The bits of a double. */
bool text_value_double(const struct text_value *value, uint64_t *bits, struct error *error);
bool text_value_flag(const struct text_value *value, bool *flag, struct error *error);
/* The index of a string in a list that ends with NULL. */
bool text_value_choice(const struct text_value *value, const char *const *choices, int *index,
		       struct error *error);
bool text_value_string(const struct text_value *value, struct cursor *text, struct error *error);
/* Appends the bytes that a string spells in hexadecimal. */
bool text_value_bytes(const struct text_value *value, struct buffer *out, struct error *error);
bool text_value_length(const struct text_value *array, uint64_t *length, struct error *error);

/* The elements of a list that is left out are left out too. Stop at its length. */
static inline struct text_value text_value_first(const struct text_value *array)
{
	return (struct text_value){ array->json ? json_first(array->json) : NULL, array };
}

static inline void text_value_advance(struct text_value *element)
{
	element->index++;
	if (element->json)
		element->json = json_next(element->json);
}

static inline bool text_object_was_taken(const struct text_object *object, size_t position)
{
	return object->taken[position / 64] & BIT(position % 64);
}

/* Leaves the key to be taken. These two are inline, since most keys are literals. */
static inline struct text_value text_object_peek(const struct text_object *object, const char *key)
{
	size_t position;
	const struct json_value *json = json_find(object->value.json, key, &position);

	if (json && (json->type == JSON_NULL || text_object_was_taken(object, position)))
		json = NULL;
	return (struct text_value){ json, &object->value, key };
}

/* Each key can be taken once. After that, it seems to be left out. */
static inline struct text_value text_object_take(struct text_object *object, const char *key)
{
	size_t position = object->expected.index;
	const struct json_value *json = object->expected.json;

	if (!json || !json_keys_are_equal(json->key, key))
		json = json_find(object->value.json, key, &position);
	if (!json && object->supplied && strcmp(object->supplied->key, key) == 0)
		return (struct text_value){ object->supplied, &object->value, key };
	if (!json || json->type == JSON_NULL || text_object_was_taken(object, position))
		return (struct text_value){ NULL, &object->value, key };
	object->taken[position / 64] |= BIT(position % 64);
	object->taken_count++;
	object->expected.index = position + 1;
	object->expected.json = position + 1 < object->value.json->length ? json_next(json) : NULL;
	return (struct text_value){ json, &object->value, key };
}

#endif
