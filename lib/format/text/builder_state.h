/*
 * What the field builder remembers while it writes: the counts, sizes and selectors that later
 * fields fill in or must agree with.
 */
#ifndef FORMAT_TEXT_BUILDER_STATE_H
#define FORMAT_TEXT_BUILDER_STATE_H

#include "format/text/text_value.h"

/* The most filler that one line may need: the size of the largest section perfcompat reads. */
enum { MOST_MADE_UP = 64 << 20 };

/* Twice what the largest layout, that of a BPF program, has at one time. */
enum { MOST_BUILDER_BINDINGS = 48 };

/* A count, size or selector that has been written, and that a later field may still fill in. */
struct builder_binding {
	const struct field *field;
	size_t offset;
	uint64_t value;
	enum {
		/* The text left it out, and nothing has needed it yet. */
		BINDING_OPEN,
		/* The fields that depend on it must agree with it. */
		BINDING_SETTLED,
		/* The text gave a count, which is written even if it is wrong. */
		BINDING_FORCED,
	} state;
};

/* The value of each field with this name that the text leaves out. */
struct field_default {
	const char *name;
	uint64_t value;
};

/* Set the first members, and leave the others zero. */
struct field_builder {
	struct buffer *out;
	struct layout_context *context;
	/* The list ends with an entry that has no name. It may be NULL. */
	const struct field_default *defaults;
	struct error *error;
	/*
	 * Counts each padding such as "16" that is read as hexadecimal bytes, which is what it
	 * means in a stored dump. NULL if the text is not a dump.
	 */
	uint64_t *digit_paddings;

	/* Set once bytes were written that may hold numbers in the file's byte order. */
	bool wrote_opaque_bytes;
	/*
	 * Filler: the bytes and elements that a size or count in the text asks for without spelling
	 * them out. A short line could otherwise ask for any amount.
	 */
	uint64_t made_up;
	size_t binding_count;
	struct builder_binding bindings[MOST_BUILDER_BINDINGS];
};

/* Counts bytes or values that the text asks for but does not give, and fails past the limit. */
bool builder_make_up(struct field_builder *builder, uint64_t amount,
		     const struct text_value *value);
bool builder_put_zeros(struct field_builder *builder, uint64_t count,
		       const struct text_value *value);
/* Zero if the list does not name the field. */
uint64_t field_default_of(const struct field_default *defaults, const char *name);
/* The latest binding of that name, or NULL. */
struct builder_binding *builder_find_binding(struct field_builder *builder, const char *name);
/* Writes a number that the text left out, now that it is known. */
bool builder_fill_in(struct field_builder *builder, struct builder_binding *binding,
		     uint64_t number, const struct text_value *value);
/* Makes the count or size that `field` refers to agree with the `actual` amount in the text. */
bool builder_settle(struct field_builder *builder, const struct field *field,
		    struct reference reference, uint64_t actual, const struct text_value *value);
/* Notes a number that is about to be written, for later fields to refer to. */
bool builder_bind(struct field_builder *builder, const struct field *field, uint64_t number,
		  const struct text_value *value);
/* The binding of the field in which a struct that was just written states its own size. */
struct builder_binding *builder_find_own_size(struct field_builder *builder,
					      const struct layout *layout, size_t first);
/* A struct's size can be stated by an earlier field, by a field of its own, or by both. */
bool builder_size_struct(struct field_builder *builder, struct builder_binding *outer,
			 struct builder_binding *own, size_t start, const struct text_value *value);

static inline uint64_t builder_value_of(struct field_builder *builder, struct reference reference)
{
	if (!reference.field)
		return builder->context->values[reference.context];
	const struct builder_binding *binding = builder_find_binding(builder, reference.field);

	return binding ? binding->value : 0;
}

#endif
