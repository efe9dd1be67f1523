/*
 * Builds and prints JSON with json-c. Each json_add_*() adds a value to `parent`: under `key` if
 * it is an object, or at the end if it is an array and `key` is NULL. A NULL parent, as is left
 * when memory runs out, ignores the value.
 */
#ifndef SUPPORT_JSON_OUTPUT_H
#define SUPPORT_JSON_OUTPUT_H

#include <json.h>
#include <stdint.h>
#include <stdio.h>

#include "support/error.h"

/* The schema number that every document begins with. */
#define JSON_SCHEMA 1

json_object *json_new_document(void);
json_object *json_add_object(json_object *parent, const char *key);
json_object *json_add_array(json_object *parent, const char *key);
void json_add_number(json_object *parent, const char *key, uint64_t value);
/* For lines that go through pipes: beyond JSON_LARGEST_BARE it is a string of decimal digits. */
void json_add_wide_number(json_object *parent, const char *key, uint64_t value);
void json_add_signed(json_object *parent, const char *key, int64_t value);
void json_add_flag(json_object *parent, const char *key, bool value);
/* The text is made printable first. NULL becomes null. */
void json_add_text(json_object *parent, const char *key, const char *text);
void json_add_format(json_object *parent, const char *key, const char *format, ...) PRINTF_LIKE(3);

/* For SCOPED(). */
static inline void json_release(json_object *const *object)
{
	json_object_put(*object);
}

/* Both end with a newline and release the object. */
void json_print_document(json_object *document, FILE *out);
void json_print_line(json_object *object, FILE *out);

#endif
