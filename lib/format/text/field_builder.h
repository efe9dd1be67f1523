/*
 * Writes the fields of a layout from an object of the text form. It is the mirror of the field
 * reader, and computes the counts, sizes and padding that the text leaves out.
 */
#ifndef FORMAT_TEXT_FIELD_BUILDER_H
#define FORMAT_TEXT_FIELD_BUILDER_H

#include "format/text/builder_state.h"

/*
 * Appends the layout's fields, unless the object has "layout": false or `layout` is NULL, and then
 * the object's `fields`, `rest` and `padding`. Other keys are left to the caller, who closes the
 * object. With ALIGNED_TO_8, what is appended is padded unless the object has "aligned": false.
 */
bool field_builder_put(struct field_builder *builder, const struct layout *layout,
		       struct text_object *object, enum alignment alignment);
/*
 * Appends a field whose value is an object of its own, and closes that object. `other_keys` lists
 * those that the caller takes, for the message about a misspelt one.
 */
bool field_builder_put_struct(struct field_builder *builder, const struct field *field,
			      struct text_object *object, const char *other_keys);

#endif
