/*
 * The `fields` key of the text form, with which a case describes a record type or feature that
 * exists only in a patch. Each field gives its own type, so that it is written correctly in either
 * byte order.
 */
#ifndef FORMAT_TEXT_TYPED_FIELDS_H
#define FORMAT_TEXT_TYPED_FIELDS_H

#include "format/text/text_value.h"

/* Turns {"type": ..., "name": ..., "value": ...} into a field of a layout, and its value. */
bool typed_field_parse(struct text_object *object, struct field *field, struct text_value *value,
		       struct error *error);

#endif
