/* Thin wrappers that spare the callers json-c's ownership rules and error checks. */
#include "support/json_output.h"

#include <inttypes.h>
#include <stdarg.h>

#include "support/json_stream.h"
#include "support/printable.h"

/* Hands `child` over to `parent` and returns it. If that fails, frees it and returns NULL. */
static json_object *attach(json_object *parent, const char *key, json_object *child)
{
	int result = -1;

	if (parent && key)
		result = json_object_object_add(parent, key, child);
	else if (parent)
		result = json_object_array_add(parent, child);
	if (result != 0) {
		json_object_put(child);
		return NULL;
	}
	return child;
}

json_object *json_new_document(void)
{
	json_object *document = json_object_new_object();

	json_add_number(document, "schema", JSON_SCHEMA);
	return document;
}

json_object *json_add_object(json_object *parent, const char *key)
{
	return attach(parent, key, json_object_new_object());
}

json_object *json_add_array(json_object *parent, const char *key)
{
	return attach(parent, key, json_object_new_array());
}

void json_add_number(json_object *parent, const char *key, uint64_t value)
{
	attach(parent, key, json_object_new_uint64(value));
}

void json_add_wide_number(json_object *parent, const char *key, uint64_t value)
{
	if (value > JSON_LARGEST_BARE)
		json_add_format(parent, key, "%" PRIu64, value);
	else
		json_add_number(parent, key, value);
}

void json_add_signed(json_object *parent, const char *key, int64_t value)
{
	attach(parent, key, json_object_new_int64(value));
}

void json_add_flag(json_object *parent, const char *key, bool value)
{
	attach(parent, key, json_object_new_boolean(value));
}

void json_add_text(json_object *parent, const char *key, const char *text)
{
	attach(parent, key, text ? json_object_new_string(PRINTABLE(text)) : NULL);
}

void json_add_format(json_object *parent, const char *key, const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	json_add_text(parent, key, text);
}

static void print(json_object *object, int style, FILE *out)
{
	const char *text =
		json_object_to_json_string_ext(object, style | JSON_C_TO_STRING_NOSLASHESCAPE);

	fprintf(out, "%s\n", text ? text : "null");
	json_object_put(object);
}

void json_print_document(json_object *document, FILE *out)
{
	print(document, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED, out);
}

void json_print_line(json_object *object, FILE *out)
{
	print(object, JSON_C_TO_STRING_PLAIN, out);
}
