/* Shorthand over json-c. A NULL key appends to an array. */
#ifndef SUPPORT_JSON_OUTPUT_H
#define SUPPORT_JSON_OUTPUT_H

#include <json.h>
#include <stdint.h>
#include <stdio.h>

#include "support/error.h"

/* The schema number of every JSON document that the two programs print. */
#define REPORT_SCHEMA 1

json_object *report_document(void);
json_object *report_object(json_object *parent, const char *key);
json_object *report_array(json_object *parent, const char *key);
void report_number(json_object *parent, const char *key, uint64_t value);
void report_signed(json_object *parent, const char *key, int64_t value);
void report_flag(json_object *parent, const char *key, bool value);
/* The text is made inert; NULL becomes null. */
void report_text(json_object *parent, const char *key, const char *text);
void report_format(json_object *parent, const char *key, const char *format, ...) PRINTF_LIKE(3);

/* Both end with a newline and release the object. */
void report_print(json_object *document, FILE *out);
void report_print_line(json_object *object, FILE *out);

#endif
