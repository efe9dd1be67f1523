/* Interprets a layout over bytes. Later fields find earlier counts and selectors by name. */
#include "format/layouts/field_reader.h"

enum {
	/* Twice what the largest layout, that of a BPF program, has at one time. */
	MOST_BINDINGS = 48,
	/* Elements can be empty, so the bytes that are left do not quite bound their number. */
	MOST_EMPTY_ELEMENTS = 64,
};

struct field_reader {
	struct layout_context *context;
	const struct field_visitor *visitor;
	void *visit;
	/* The counts and selectors that have been read, which later fields refer to by name. */
	size_t binding_count;
	struct {
		const char *name;
		uint64_t value;
	} bindings[MOST_BINDINGS];
};

static const struct field_visitor no_visitor;

static bool read_fields(struct field_reader *reader, const struct field *fields,
			struct cursor *bytes);

/* A field that an older writer did not write is zero. */
static uint64_t value_of(const struct field_reader *reader, struct reference reference)
{
	if (!reference.field)
		return reader->context->values[reference.context];
	for (size_t i = reader->binding_count; i > 0; i--)
		if (strcmp(reader->bindings[i - 1].name, reference.field) == 0)
			return reader->bindings[i - 1].value;
	return 0;
}

static bool is_present(const struct field_reader *reader, const struct field *field)
{
	return !field->when.text ||
	       condition_holds(&field->when, value_of(reader, field->when.value));
}

static bool read_number(struct field_reader *reader, const struct field *field,
			struct cursor *bytes)
{
	uint64_t value = cursor_number(bytes, field->width);

	if (field->role == ROLE_COUNT || field->role == ROLE_SELECTOR ||
	    field->role == ROLE_BUILD_ID_SIZE) {
		if (reader->binding_count == MOST_BINDINGS)
			return false;
		reader->bindings[reader->binding_count].name = field->name;
		reader->bindings[reader->binding_count++].value = value;
	}
	if (field->role == ROLE_BYTE_ORDER)
		bytes->big_endian = value != 0;
	if (field->sets)
		reader->context->values[field->sets] = value;
	if (reader->visitor->number)
		reader->visitor->number(reader->visit, field, value);
	return !bytes->overrun;
}

static bool read_bit_fields(struct field_reader *reader, const struct field *field,
			    struct cursor *bytes)
{
	const struct field_visitor *visitor = reader->visitor;
	struct cursor word = cursor_take(bytes, field->width);
	uint64_t value = cursor_number_at(word, 0, field->width);
	unsigned int bits_before = 0;

	if (!field->is_inline && visitor->open_struct)
		visitor->open_struct(reader->visit, field, word, true);
	for (const struct field *member = field->layout->fields; visitor->number && member->name;
	     member++) {
		unsigned int shift = bit_field_shift(field, member, bits_before, word.big_endian);

		visitor->number(reader->visit, member, value >> shift & (BIT(member->width) - 1));
		bits_before += member->width;
	}
	if (!field->is_inline && visitor->close_struct)
		visitor->close_struct(reader->visit, field, cursor_over(NULL, 0, false));
	return !bytes->overrun;
}

/* Drops the zeros beyond the stated length, which lies before the id or just after it. */
static struct cursor trim_build_id(const struct field_reader *reader, const struct field *field,
				   struct cursor id, struct cursor after)
{
	size_t length = value_of(reader, (struct reference){ .field = "build_id_size" });
	size_t used = cursor_without_trailing_zeros(id).left;

	if (field[1].role == ROLE_BUILD_ID_SIZE)
		length = cursor_u8(&after);
	if (length < used)
		length = used;
	return length < id.left ? cursor_take(&id, length) : id;
}

/* How many bytes the string, blob or gap takes. `offset` is where it lies in its layout. */
static uint64_t size_of_bytes(const struct field_reader *reader, const struct field *field,
			      struct cursor *bytes, size_t offset)
{
	uint64_t size;

	switch (field->type) {
	case TYPE_STRING:
		size = cursor_find(*bytes, "", 1);
		if (size == SIZE_MAX)
			return UINT64_MAX;
		return field->is_padded ? (size / 8 + 1) * 8 : size + 1;
	case TYPE_HEADER_STRING:
		/* The length counts the NUL, so do_write_string() never writes 0. */
		size = cursor_u32(bytes);
		return size || reader->context->allows_empty_strings ? size : UINT64_MAX;
	case TYPE_GAP:
		/* The offset of a pointer that the kernel hides from its caller is wild. */
		size = value_of(reader, field->size) - offset;
		return size < 8 ? size : 0;
	default:
		if (reference_is_set(field->size))
			return value_of(reader, field->size);
		return field->width < VARIABLE_SIZE ? field->width : bytes->left;
	}
}

static bool read_bytes(struct field_reader *reader, const struct field *field, struct cursor *bytes,
		       size_t offset)
{
	struct cursor content = cursor_take(bytes, size_of_bytes(reader, field, bytes, offset));

	if (bytes->overrun)
		return false;
	if (!reader->visitor->bytes)
		return true;
	if (field->role == ROLE_BUILD_ID)
		content = trim_build_id(reader, field, content, *bytes);
	reader->visitor->bytes(reader->visit, field, content);
	return true;
}

/* The size that a SELF_SIZED struct states. The fields before its size have fixed widths. */
static uint64_t own_size(const struct layout *layout, struct cursor bytes)
{
	const struct field *field = layout->fields;

	for (; field->role != ROLE_OWN_SIZE && field->role != ROLE_ATTR_SIZE; field++)
		cursor_skip(&bytes, field->width);
	uint64_t size = cursor_number(&bytes, field->width);

	return field->role == ROLE_ATTR_SIZE && !size ? ATTR_MIN_SIZE : size;
}

static bool read_field(struct field_reader *reader, const struct field *field, struct cursor *bytes,
		       size_t offset);

/* Whether the fields from `first` up to the next APPENDED, or all with `to_the_end`, are there. */
static bool fields_fit(struct field_reader *reader, const struct field *first, struct cursor bytes,
		       bool to_the_end)
{
	const struct field_visitor *visitor = reader->visitor;
	size_t binding_count = reader->binding_count;
	bool fits;

	reader->visitor = &no_visitor;
	if (to_the_end) {
		fits = read_fields(reader, first, &bytes);
	} else {
		fits = read_field(reader, first, &bytes, 0);
		for (const struct field *next = first + 1; fits && next->name && !next->is_appended;
		     next++)
			fits = read_field(reader, next, &bytes, 0);
	}
	reader->visitor = visitor;
	reader->binding_count = binding_count;
	return fits;
}

static bool read_struct(struct field_reader *reader, const struct field *field,
			struct cursor *bytes)
{
	const struct field_visitor *visitor = field->is_inline ? &no_visitor : reader->visitor;
	const struct field *fields = field->layout->fields;
	struct cursor bounded = cursor_over(NULL, 0, false), *content = &bounded;

	if (field->is_self_sized)
		bounded = cursor_take(bytes, own_size(field->layout, *bytes));
	else if (reference_is_set(field->size))
		bounded = cursor_take(bytes, value_of(reader, field->size));
	else
		content = bytes;
	if (bytes->overrun)
		return false;
	bool follows_layout = !field->may_be_opaque || fields_fit(reader, fields, *content, true);

	if (visitor->open_struct)
		visitor->open_struct(reader->visit, field, *content, follows_layout);
	if (follows_layout && !read_fields(reader, fields, content))
		return false;
	if (visitor->close_struct)
		visitor->close_struct(reader->visit, field, bounded);
	return true;
}

static bool read_element(struct field_reader *reader, const struct field *field,
			 struct cursor *bytes, size_t offset)
{
	switch (field->type) {
	case TYPE_NUMBER:
	case TYPE_DOUBLE:
		return read_number(reader, field, bytes);
	case TYPE_STRUCT:
		return read_struct(reader, field, bytes);
	case TYPE_BIT_FIELDS:
	case TYPE_WORD_PARTS:
		return read_bit_fields(reader, field, bytes);
	default:
		return read_bytes(reader, field, bytes, offset);
	}
}

static bool read_array(struct field_reader *reader, const struct field *field, struct cursor *bytes)
{
	const struct field_visitor *visitor = reader->visitor;
	size_t binding_count = reader->binding_count;
	bool is_counted = reference_is_set(field->count), is_fixed = field_has_fixed_width(field);
	uint64_t count = is_fixed ? bytes->left / field->width : bytes->left;

	if (is_counted)
		count = field_element_count(field, value_of(reader, field->count));
	if (is_fixed && visitor == &no_visitor)
		return cursor_skip_array(bytes, count, field->width);
	if (count > bytes->left + MOST_EMPTY_ELEMENTS)
		return false;

	if (visitor->open_array)
		visitor->open_array(reader->visit, field);
	for (; count && (is_counted || bytes->left); count--) {
		if (!read_element(reader, field, bytes, 0))
			return false;
		reader->binding_count = binding_count;
	}
	if (visitor->close_array)
		visitor->close_array(reader->visit);
	return true;
}

static bool read_field(struct field_reader *reader, const struct field *field, struct cursor *bytes,
		       size_t offset)
{
	if (!is_present(reader, field))
		return true;
	if (field->is_array)
		return read_array(reader, field, bytes);
	return read_element(reader, field, bytes, offset);
}

static bool read_fields(struct field_reader *reader, const struct field *fields,
			struct cursor *bytes)
{
	size_t left_at_start = bytes->left;
	bool big_endian = bytes->big_endian;

	for (const struct field *field = fields; field->name; field++) {
		if (field->is_appended &&
		    (!bytes->left || !fields_fit(reader, field, *bytes, false)))
			break;
		if (!read_field(reader, field, bytes, left_at_start - bytes->left))
			return false;
	}
	/* A field with ROLE_BYTE_ORDER speaks for its own layout only. */
	bytes->big_endian = big_endian;
	return true;
}

static void field_reader_init(struct field_reader *reader, struct layout_context *context)
{
	/* The bindings are left as they are, since clearing them would show on every sample. */
	reader->context = context;
	reader->visitor = &no_visitor;
	reader->visit = NULL;
	reader->binding_count = 0;
}

bool layout_read(const struct layout *layout, struct cursor *bytes, struct layout_context *context,
		 const struct field_visitor *visitor, void *visit)
{
	struct field_reader reader;

	field_reader_init(&reader, context);
	if (visitor) {
		reader.visitor = visitor;
		reader.visit = visit;
	}
	return read_fields(&reader, layout->fields, bytes);
}

bool field_skip(const struct field *field, struct cursor *bytes,
		const struct layout_context *context)
{
	struct layout_context copy = *context;
	struct field_reader reader;

	field_reader_init(&reader, &copy);
	return read_field(&reader, field, bytes, 0);
}

bool layout_fits(const struct layout *layout, struct cursor bytes,
		 const struct layout_context *context)
{
	struct layout_context copy = *context;

	return layout_read(layout, &bytes, &copy, NULL, NULL);
}

struct plain_shape layout_plain_shape(const struct layout *layout)
{
	struct plain_shape shape = { .is_plain = true };

	for (const struct field *field = layout->fields; field->name; field++) {
		if (field->when.text || field->is_array || field->is_appended)
			return (struct plain_shape){ 0 };
		if (field->type == TYPE_STRING && !field->is_padded && !field[1].name)
			shape.ends_with_string = true;
		else if (field_has_fixed_width(field))
			shape.fixed_size += field->width;
		else
			return (struct plain_shape){ 0 };
	}
	return shape;
}

size_t layout_offset_of(const struct layout *layout, const struct layout_context *context,
			const char *name)
{
	size_t offset = 0;

	for (const struct field *field = layout->fields; field->name && !field->is_array; field++) {
		if (name && strcmp(field->name, name) == 0)
			break;
		if (!field->when.text ||
		    condition_holds(&field->when, context->values[field->when.value.context]))
			offset += field->width;
	}
	return offset;
}
