/*
 * The format description does not list offsets, and names few releases, so both are derived here.
 */
#include "checker/output/field_facts.h"

#include <inttypes.h>
#include <stdio.h>

static const char *later_of(const char *left, const char *right)
{
	if (!right)
		return left;
	return history_compare_versions(left, right) < 0 ? right : left;
}

static const char *earlier_of(const char *left, const char *right)
{
	if (!left || !right)
		return left ? left : right;
	return history_compare_versions(left, right) < 0 ? left : right;
}

const char *constant_first_release(const struct constant *constant)
{
	return constant->since ? constant->since->first : constant->since_release;
}

static const char *stated_release(const struct field *field)
{
	return field->since ? field->since->first : field->since_release;
}

static const char *release_of_value(const struct constants *constants, uint64_t value)
{
	for (const struct constant *constant = constants->list; constant->name; constant++)
		if (constant->value == value)
			return constant_first_release(constant);
	return NULL;
}

/* A field is no older than the bit of sample_type, or the value of a selector, that it needs. */
static const char *release_of_condition(const struct layout *layout, const struct field *field)
{
	const struct condition *when = &field->when;

	if (when->value.context == CONTEXT_VALUE_SAMPLE_TYPE)
		return release_of_value(&constants_sample_type, when->mask);
	if (!when->value.field || when->least != when->most)
		return NULL;
	for (const struct field *earlier = layout->fields; earlier < field; earlier++)
		if (earlier->constants && strcmp(earlier->name, when->value.field) == 0)
			return release_of_value(earlier->constants, when->least);
	return NULL;
}

static const char *field_first_release(const struct layout *layout, const struct field *field)
{
	const char *release = layout_first_release(layout);

	for (const struct field *earlier = layout->fields; earlier < field; earlier++)
		if (earlier->is_appended)
			release = later_of(release, stated_release(earlier));
	release = later_of(release, stated_release(field));
	return later_of(release, release_of_condition(layout, field));
}

/* NULL if no other layout uses it. */
static const char *release_of_first_use(const struct layout *layout)
{
	const char *first = NULL;

	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (record_kind(type) && record_kind(type)->payload == layout)
			first = earlier_of(first, record_kind(type)->row->first);
	for (const struct layout *const *user = all_layouts; *user; user++) {
		for (const struct field *field = (*user)->fields; field->name; field++) {
			if (field->layout != layout)
				continue;
			const char *release = field_first_release(*user, field);

			/* The body of BUILD_ID was part of a feature before it was a record. */
			if (!(*user)->about && strcmp(release, layout_first_release(*user)) == 0)
				release = earlier_of(release, release_of_first_use(*user));
			first = earlier_of(first, release);
		}
	}
	return first;
}

const char *layout_first_release(const struct layout *layout)
{
	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (record_kind(type) && record_kind(type)->body == layout)
			return record_kind(type)->row->first;
	for (uint64_t id = 0; id < FEATURE_ID_END; id++)
		if (feature_kind(id) && feature_kind(id)->content == layout)
			return feature_kind(id)->row->first;
	if (stated_release(layout->fields))
		return stated_release(layout->fields);
	return later_of(history[ROW_RECORD_SAMPLE].first, release_of_first_use(layout));
}

const struct field *layout_word_of(const struct layout *layout)
{
	for (const struct layout *const *user = all_layouts; *user; user++)
		for (const struct field *field = (*user)->fields; field->name; field++)
			if (field->layout == layout && field->type != TYPE_STRUCT)
				return field;
	return NULL;
}

static bool test_the_same_bits(const struct condition *first, const struct condition *second)
{
	if (!first->text || !second->text || first->mask != second->mask ||
	    first->value.context != second->value.context)
		return false;
	return !first->value.field || strcmp(first->value.field, second->value.field) == 0;
}

/* Whether no content can have both fields, as with the members of a union. */
static bool exclude_each_other(const struct condition *first, const struct condition *second)
{
	return test_the_same_bits(first, second) &&
	       (first->most < second->least || second->most < first->least);
}

/* Whether the second field is there whenever the first is. */
static bool implies(const struct condition *first, const struct condition *second)
{
	if (!second->text)
		return true;
	return test_the_same_bits(first, second) && first->least >= second->least &&
	       first->most <= second->most;
}

static int64_t offset_of(const struct layout *layout, const struct field *field)
{
	int64_t offset = 0;

	for (const struct field *earlier = layout->fields; earlier < field; earlier++) {
		if (exclude_each_other(&earlier->when, &field->when))
			continue;
		if (earlier->is_array || !field_has_fixed_width(earlier) ||
		    !implies(&field->when, &earlier->when))
			return -1;
		offset += earlier->width;
	}
	return offset;
}

static const char *name_of(struct reference reference)
{
	return reference.field ? reference.field : context_value_names[reference.context];
}

static void print_element_type(const struct field *field, FILE *out)
{
	switch (field->type) {
	case TYPE_NUMBER:
	case TYPE_BIT_FIELDS:
	case TYPE_WORD_PARTS:
		fprintf(out, "%c%" PRIu32, field->style == STYLE_SIGNED ? 's' : 'u',
			8 * field->width);
		break;
	case TYPE_DOUBLE:
		fputs("double", out);
		break;
	case TYPE_BYTES:
	case TYPE_CHARS:
	case TYPE_TEXT:
		fputs(field->type == TYPE_BYTES ? "u8" : "char", out);
		if (reference_is_set(field->size))
			fprintf(out, "[%s]", name_of(field->size));
		else if (field->width < VARIABLE_SIZE)
			fprintf(out, "[%" PRIu32 "]", field->width);
		else
			fputs("[]", out);
		break;
	case TYPE_STRING:
		fputs(field->is_padded ? "char[], padded to 8" : "char[]", out);
		break;
	case TYPE_HEADER_STRING:
		fputs("string", out);
		break;
	case TYPE_GAP:
		fprintf(out, "padding up to offset %s", name_of(field->size));
		break;
	case TYPE_STRUCT:
		fprintf(out, "struct %s", field->layout->name);
		break;
	}
}

static void print_type(const struct field *field, FILE *out)
{
	print_element_type(field, out);
	if (field->is_array && !reference_is_set(field->count))
		fputs("[]", out);
	else if (field->is_array && field->count_unit)
		fprintf(out, "[(%s + %u) / %u]", name_of(field->count), field->count_unit - 1U,
			field->count_unit);
	else if (field->is_array)
		fprintf(out, "[%s]", name_of(field->count));
	if (field->type == TYPE_STRUCT && reference_is_set(field->size))
		fprintf(out, " of %s bytes", name_of(field->size));
	else if (field->is_self_sized)
		fputs(" of its own size", out);
}

struct field_facts field_facts_of(const struct layout *layout, const struct field *field)
{
	struct field_facts facts = { .offset = offset_of(layout, field),
				     .first_release = field_first_release(layout, field) };
	FILE *type = fmemopen(facts.type, sizeof(facts.type), "w");

	if (!type)
		return facts;
	if (layout_word_of(layout))
		fprintf(type, "%" PRIu32 " bit%s", field->width, field->width == 1 ? "" : "s");
	else
		print_type(field, type);
	fclose(type);
	return facts;
}
