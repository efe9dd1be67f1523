/* Parses one JSON object strictly, and keeps every value exactly as it is written. */
#ifndef SUPPORT_JSON_PARSE_H
#define SUPPORT_JSON_PARSE_H

#include <json.h>

#include "support/cursor.h"
#include "support/error.h"

/* These bound the memory of one object. A value takes about 100 bytes, and a container 800. */
enum {
	JSON_MOST_DEPTH = 32,
	JSON_MOST_KEYS = 256,
	JSON_MOST_VALUES = 5000000,
	JSON_MOST_CONTAINERS = 250000,
};

/*
 * A number that is no 64-bit integer becomes a double that keeps its spelling, which
 * json_object_get_string() gives. A key that is given twice or holds a NUL is an error, and so is
 * half of a surrogate pair. The text must be shorter than 2 GiB.
 */
bool json_parse_object(struct cursor text, json_object **object, struct error *error);

/* For SCOPED(). */
static inline void json_release(json_object *const *object)
{
	json_object_put(*object);
}

#endif
