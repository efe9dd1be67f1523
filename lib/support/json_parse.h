/* Parses one JSON object strictly, and keeps every value exactly as it is written. */
#ifndef SUPPORT_JSON_PARSE_H
#define SUPPORT_JSON_PARSE_H

#include "support/buffer.h"
#include "support/error.h"

/* These bound the memory of one object. */
enum { JSON_MOST_DEPTH = 32, JSON_MOST_KEYS = 256, JSON_MOST_VALUES = 5000000 };

enum json_type { JSON_NULL, JSON_BOOLEAN, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT };

/* The values of a document lie in one array, in the order of the text. */
struct json_value {
	/* Its key, if it is a member of an object. */
	const char *key;
	/* The characters of a string, or else the spelling, which is "[...]" for any list. */
	const char *text;
	/* For an object, the json_key_bit() of all its keys. Most searches end there. */
	uint64_t key_bits;
	/* The bytes of a string, which may hold a NUL, or the members of an object or a list. */
	uint32_t length;
	/* This value and all that are inside it. */
	uint32_t span;
	enum json_type type;
	/*
	 * Set for a number, or a string, that spells a whole number in decimal or with 0x.
	 * `magnitude` then holds its absolute value.
	 */
	bool is_integer, is_negative;
	uint64_t magnitude;
};

/* Any number of objects, one after the other. It starts as zeros. */
struct json_document {
	struct json_value *values;
	size_t value_count, value_capacity;

	struct yajl_handle_t *parser;
	/* The keys and texts, each with a NUL. */
	char *strings;
	size_t string_size, string_capacity;
	/* The indexes of the objects and lists that are open, with the innermost last. */
	size_t open[JSON_MOST_DEPTH], depth;
	const char *key;
	/* The text has a backslash. Without one, no string of it can hold a NUL. */
	bool has_escapes;
	/* The offset after the closing brace, or zero until that has come. */
	size_t end;
	struct error *error;
};

/* Empties the document, and makes room for the strings of that much text. */
bool json_document_reset(struct json_document *document, size_t text_size, struct error *error);
/*
 * Adds an object. A key that is given twice or holds a NUL is an error, and so is half of a
 * surrogate pair. The text must be shorter than 2 GiB. After an error, no more can be added.
 */
bool json_document_add(struct json_document *document, struct cursor text, struct error *error);
/* Does both, so that `document->values` is the object. */
bool json_parse_object(struct cursor text, struct json_document *document, struct error *error);
void json_document_free(struct json_document *document);

/* The members of an object or a list are json_first(), and then json_next() of each. */
static inline const struct json_value *json_first(const struct json_value *container)
{
	return container + 1;
}

static inline const struct json_value *json_next(const struct json_value *member)
{
	return member + member->span;
}

/* -1 for any other character. */
static inline int json_hex_digit(uint8_t character)
{
	/* Each is one more than its digit, so that zero marks the other characters. */
	static const uint8_t digits[UINT8_MAX + 1] = {
		['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['A'] = 11,
		12,	   13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
	};

	return digits[character] - 1;
}

static inline bool json_is(const struct json_value *value, enum json_type type)
{
	return value && value->type == type;
}

static inline uint64_t json_key_bit(const char *key)
{
	return UINT64_C(1) << (*key ? (5U * (uint8_t)key[0] + 3U * (uint8_t)key[1]) % 64 : 0);
}

/* Keys are short, so this is quicker than a call of strcmp(). */
static inline bool json_keys_are_equal(const char *one, const char *other)
{
	for (; *one == *other; one++, other++)
		if (!*one)
			return true;
	return false;
}

/* NULL if there is none, or if `object` is no object. `position` counts the members before it. */
static inline const struct json_value *json_find(const struct json_value *object, const char *key,
						 size_t *position)
{
	if (!object || !(object->key_bits & json_key_bit(key)))
		return NULL;
	const struct json_value *member = json_first(object);

	for (*position = 0; *position < object->length; ++*position, member = json_next(member))
		if (json_keys_are_equal(member->key, key))
			return member;
	return NULL;
}

static inline const struct json_value *json_member(const struct json_value *object, const char *key)
{
	size_t position;

	return json_find(object, key, &position);
}

#endif
