/* Prints the keys of one attr, feature or record into a line of the text form. */
#ifndef FORMAT_TEXT_RECORD_PRINTER_H
#define FORMAT_TEXT_RECORD_PRINTER_H

#include "format/read/record.h"
#include "format/text/field_printer.h"

/* Each begins a line, which the caller ends once it has added its own keys. */
void print_attr_line(struct json_stream *json, const struct event *event);
/* This one leaves the content to the caller too. */
void print_feature_line(struct json_stream *json, uint64_t id);
/* The record must be whole, and have been inspected. */
void print_record_line(struct json_stream *json, const struct events *events,
		       const struct record *record);

/* `context` carries what earlier features have stated. */
void print_feature_content(struct json_stream *json, uint64_t id, struct cursor content,
			   struct layout_context *context);

#endif
