/* Prints the keys of one attr, feature or record into a line of the text form. */
#ifndef FORMAT_TEXT_RECORD_PRINTER_H
#define FORMAT_TEXT_RECORD_PRINTER_H

#include "format/read/record.h"
#include "format/text/field_printer.h"

/* Each begins a line, which the caller ends once it has added its own keys. */
void print_attr_line(struct json_stream *json, const struct event *event);
/* The record must be whole, and have been inspected. */
void print_record_line(struct json_stream *json, const struct events *events,
		       const struct record *record);
/* `context` carries what earlier features have stated. */
void print_feature_line(struct json_stream *json, uint64_t id, struct cursor content,
			struct layout_context *context);

/* The AUXTRACE records of the main file, in the form in which HEADER_AUXTRACE lists them. */
struct auxtrace_tally {
	uint64_t count, hash;
};

void auxtrace_tally_add(struct auxtrace_tally *tally, uint64_t offset, uint64_t size);
/*
 * Begins the line of a file's feature section, with its content. The content is left out of a
 * HEADER_AUXTRACE that lists exactly the records in `tally`, so that the assembler rebuilds the
 * index after an edit.
 */
void print_feature_section(struct json_stream *json, uint64_t id, struct cursor content,
			   struct layout_context *context, const struct auxtrace_tally *tally);

#endif
