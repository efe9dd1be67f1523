/*
 * A count that the text leaves out is first written as zero, and filled in once the field that it
 * counts has been written.
 */
#include "format/text/builder_state.h"

#include <inttypes.h>

bool builder_make_up(struct field_builder *builder, uint64_t amount, const struct text_value *value)
{
	if (amount > MOST_MADE_UP - builder->made_up)
		return fail_at(value, builder->error,
			       "this needs %" PRIu64
			       " bytes or values of filler that the text does not spell out; "
			       "expected at most %d in a line",
			       amount, MOST_MADE_UP);
	builder->made_up += amount;
	return true;
}

bool builder_put_zeros(struct field_builder *builder, uint64_t count,
		       const struct text_value *value)
{
	if (!builder_make_up(builder, count, value))
		return false;
	buffer_fill(builder->out, 0, count);
	return true;
}

struct builder_binding *builder_find_binding(struct field_builder *builder, const char *name)
{
	for (size_t i = builder->binding_count; name && i > 0; i--)
		if (strcmp(builder->bindings[i - 1].field->name, name) == 0)
			return &builder->bindings[i - 1];
	return NULL;
}

uint64_t field_default_of(const struct field_default *defaults, const char *name)
{
	for (; defaults->name; defaults++)
		if (strcmp(defaults->name, name) == 0)
			return defaults->value;
	return 0;
}

bool builder_fill_in(struct field_builder *builder, struct builder_binding *binding,
		     uint64_t number, const struct text_value *value)
{
	const struct field *field = binding->field;

	if (field->width < sizeof(number) && number >> 8 * field->width)
		return fail_at(value, builder->error,
			       "%s would have to be %" PRIu64 "; expected at most %" PRIu64,
			       field->name, number, BIT(8 * field->width) - 1);
	buffer_set_number(builder->out, binding->offset, field->width, number);
	binding->value = number;
	binding->state = BINDING_SETTLED;
	return true;
}

bool builder_settle(struct field_builder *builder, const struct field *field,
		    struct reference reference, uint64_t actual, const struct text_value *value)
{
	struct builder_binding *binding = builder_find_binding(builder, reference.field);
	uint64_t stated = field_element_count(field, builder_value_of(builder, reference));
	/* A text without NRCPUS says nothing about how many CPUs to expect. */
	bool is_unstated = !stated && (reference.context == CONTEXT_VALUE_CPUS_AVAIL ||
				       reference.context == CONTEXT_VALUE_CPUS_ONLINE);

	if (binding && binding->state == BINDING_OPEN)
		return builder_fill_in(builder, binding,
				       actual * (field->count_unit ? field->count_unit : 1), value);
	if (actual == stated || is_unstated || (binding && binding->state == BINDING_FORCED))
		return true;
	return fail_at(value, builder->error,
		       "expected a count of %" PRIu64 ", to match %s; got %" PRIu64, stated,
		       reference.field ? reference.field : context_value_names[reference.context],
		       actual);
}

bool builder_bind(struct field_builder *builder, const struct field *field, uint64_t number,
		  const struct text_value *value)
{
	struct builder_binding binding = { field, builder->out->size, number, BINDING_OPEN };
	bool is_computed = field->role == ROLE_COUNT || field->role == ROLE_OWN_SIZE;

	if (builder->binding_count == MOST_BUILDER_BINDINGS)
		return fail_at(value, builder->error,
			       "the layout has too many counts and selectors");
	if (value->json)
		binding.state = is_computed ? BINDING_FORCED : BINDING_SETTLED;
	builder->bindings[builder->binding_count++] = binding;
	return true;
}

/* Pads or cuts what was written from `start`. Only zeros may be cut. */
static bool resize_struct(struct field_builder *builder, size_t start, uint64_t size,
			  const char *size_name, const struct text_value *value)
{
	struct cursor written = cursor_from(buffer_view(builder->out), start);
	size_t used = cursor_without_trailing_zeros(written).left;

	if (used > size)
		return fail_at(value, builder->error,
			       "%s is %" PRIu64 ", but the non-zero fields need %zu bytes",
			       size_name, size, used);
	if (size > written.left && !builder_make_up(builder, size - written.left, value))
		return false;
	buffer_resize(builder->out, start + size);
	return true;
}

struct builder_binding *builder_find_own_size(struct field_builder *builder,
					      const struct layout *layout, size_t first)
{
	const struct field *field = layout->fields;

	while (field->name && field->role != ROLE_OWN_SIZE && field->role != ROLE_ATTR_SIZE)
		field++;
	for (size_t i = first; i < builder->binding_count; i++)
		if (builder->bindings[i].field == field)
			return &builder->bindings[i];
	return NULL;
}

bool builder_size_struct(struct field_builder *builder, struct builder_binding *outer,
			 struct builder_binding *own, size_t start, const struct text_value *value)
{
	const struct builder_binding *deciding = NULL;

	if (outer && outer->state == BINDING_SETTLED)
		deciding = outer;
	else if (own && own->state == BINDING_SETTLED)
		deciding = own;
	if (deciding) {
		bool is_first_attr = deciding == own && !own->value;
		uint64_t size = is_first_attr ? ATTR_MIN_SIZE : deciding->value;

		if (!resize_struct(builder, start, size, deciding->field->name, value))
			return false;
	}
	if (own && own->state == BINDING_OPEN &&
	    !builder_fill_in(builder, own, builder->out->size - start, value))
		return false;
	if (outer && outer->state == BINDING_OPEN)
		return builder_fill_in(builder, outer, builder->out->size - start, value);
	return true;
}
