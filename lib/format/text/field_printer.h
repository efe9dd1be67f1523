/*
 * Prints the fields of a layout in the text form. Every byte is either printed or is one that the
 * assembler writes by default, so assembling a dump gives exactly the same bytes.
 */
#ifndef FORMAT_TEXT_FIELD_PRINTER_H
#define FORMAT_TEXT_FIELD_PRINTER_H

#include "format/text/text_form.h"
#include "support/json_stream.h"

/* Prints into the object that is open. The layout must fit. */
void print_fields(struct json_stream *json, const struct layout *layout, struct cursor bytes,
		  struct layout_context *context, enum alignment alignment);
/* The same for bytes that have no layout, or that do not follow theirs. */
void print_opaque(struct json_stream *json, struct cursor bytes, enum alignment alignment);
/* Prints the fields if the layout fits, and otherwise says that it does not. */
void print_fields_or_opaque(struct json_stream *json, const struct layout *layout,
			    struct cursor bytes, struct layout_context *context,
			    enum alignment alignment);

#endif
