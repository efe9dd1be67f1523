/*
 * Steps through bytes as a layout says. Without a visitor this validates them; with one, it hands
 * out every field. It is the only interpreter of layouts for reading, so what the checker accepts
 * and what the dump prints cannot differ.
 */
#ifndef FORMAT_LAYOUTS_FIELD_READER_H
#define FORMAT_LAYOUTS_FIELD_READER_H

#include "format/layouts/layout.h"

/* Any of the functions may be NULL. The elements of an array come one by one, with its field. */
struct field_visitor {
	/* A number, a bit-field, or the bits of a double. */
	void (*number)(void *visit, const struct field *field, uint64_t value);
	/* Bytes or a string, with whatever pads the string, but without a length before it. */
	void (*bytes)(void *visit, const struct field *field, struct cursor bytes);
	void (*open_array)(void *visit, const struct field *field);
	void (*close_array)(void *visit);
	/*
	 * A struct that is not inline. `bytes` begins with it, and ends with it if it has a stated
	 * size. If it does not follow its layout, as only an OR_OPAQUE may, it has no fields.
	 */
	void (*open_struct)(void *visit, const struct field *field, struct cursor bytes,
			    bool follows_layout);
	/* `leftover` is what its fields left of its stated size. */
	void (*close_struct)(void *visit, const struct field *field, struct cursor leftover);
};

/*
 * Consumes the layout's fields from `bytes`, and fails if they are not all there. A visitor has by
 * then seen some of them, so validate first where that matters. A field that SETS a value changes
 * the context.
 */
bool layout_read(const struct layout *layout, struct cursor *bytes, struct layout_context *context,
		 const struct field_visitor *visitor, void *visit);
/* Consumes one field that depends on the context alone. */
bool field_skip(const struct field *field, struct cursor *bytes,
		const struct layout_context *context);

/* Validates, and changes nothing. */
bool layout_fits(const struct layout *layout, struct cursor bytes,
		 const struct layout_context *context);

/* A layout that is checked without interpreting it: fixed fields, and then perhaps one string. */
struct plain_shape {
	bool is_plain, ends_with_string;
	uint32_t fixed_size;
};

struct plain_shape layout_plain_shape(const struct layout *layout);

/* For a plain layout, this is the same as layout_fits(). */
static inline bool plain_shape_fits(struct plain_shape shape, struct cursor bytes)
{
	return cursor_skip(&bytes, shape.fixed_size) &&
	       (!shape.ends_with_string || cursor_string(bytes));
}

/*
 * Only for a layout whose fields have fixed widths and depend on the context alone. Returns the
 * offset of the named field. If there is no such field, returns the size of the fields before the
 * first array, or of all fields.
 */
size_t layout_offset_of(const struct layout *layout, const struct layout_context *context,
			const char *name);

#endif
