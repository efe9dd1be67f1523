/*
 * Finds the fields of a sample. Their order and sizes come from description/sample.def. Only the
 * code that skips the common variable-size fields is written by hand, because it runs for every
 * sample and must be fast.
 */
#include "format/layouts/sample.h"

#include "format/layouts/field_reader.h"

/* clang-format off */
#define FIELD(name, width, ...) __VA_ARGS__
#define NESTED(name, of, ...) __VA_ARGS__
#define SAMPLE_BIT(name) FIELD_##name,
#define RECORD(name, type, framing, ...) __VA_ARGS__
const enum sample_field sample_field_order[FIELD_COUNT] = {
#include "format/layouts/description/all.def"
};
/* clang-format on */

/* The bit of sample_type that a field of a sample or of a sample_id depends on. */
static enum sample_field bit_of(const struct field *field)
{
	return __builtin_ctzll(field->when.mask);
}

static const struct field *description_of(enum sample_field bit)
{
	const struct field *field = layout_RECORD_SAMPLE.fields;

	while (bit_of(field) != bit)
		field++;
	return field;
}

const char *sample_field_name(enum sample_field field)
{
	return description_of(field)->name;
}

struct layout_context sample_layout_context(const struct sample_layout *layout)
{
	struct layout_context context = { 0 };

	context.values[CONTEXT_VALUE_SAMPLE_TYPE] = layout->fields;
	context.values[CONTEXT_VALUE_READ_FORMAT] = layout->read_format;
	context.values[CONTEXT_VALUE_BRANCH_TYPE] = layout->branch_type;
	context.values[CONTEXT_VALUE_USER_REGS] = layout->user_regs;
	context.values[CONTEXT_VALUE_INTR_REGS] = layout->intr_regs;
	context.values[CONTEXT_VALUE_SIMD_ENABLED] = layout->simd;
	return context;
}

static void lay_out_read(struct sample_layout *layout, const struct layout_context *context)
{
	const struct layout *counter = &layout_read_one;

	layout->read_group = layout->read_format & READ_GROUP;
	layout->read_id = layout->read_format & READ_ID;
	if (layout->read_group) {
		counter = &layout_read_member;
		layout->read_head = layout_offset_of(&layout_read_group, context, NULL);
	}
	layout->read_each = layout_offset_of(counter, context, NULL);
	layout->read_id_offset = layout_offset_of(counter, context, "id");
}

static void lay_out_steps(struct sample_layout *layout)
{
	for (const struct field *field = layout_RECORD_SAMPLE.fields; field->name; field++) {
		if (!sample_has(layout, bit_of(field)))
			continue;
		if (field_has_fixed_width(field)) {
			layout->tail += field->width;
			continue;
		}
		layout->steps[layout->step_count].fixed = layout->tail;
		layout->steps[layout->step_count++].field = bit_of(field);
		layout->tail = 0;
	}
}

struct sample_layout sample_layout_of(const struct attr *attr, const struct release *release)
{
	uint64_t branch_type = attr->bits.branch_type & release->bits.branch_type;
	bool uses_simd = attr->used_size > WIRE_OFFSET(perf_event_attr, sample_simd_regs_enabled);
	struct sample_layout layout = {
		.fields = attr->bits.sample_type & release->bits.sample_type,
		.read_format = attr->bits.read_format & release->bits.read_format,
		.branch_type = branch_type,
		.user_regs = __builtin_popcountll(attr->regs_user),
		.intr_regs = __builtin_popcountll(attr->regs_intr),
		.branch_index = branch_type & BRANCH_HW_INDEX,
		.branch_counters = branch_type & BRANCH_COUNTERS,
		.simd = uses_simd && release_has(release, ROW_SIMD_REGS),
	};

	/* The two weights share one word. */
	if (sample_has(&layout, FIELD_WEIGHT_STRUCT))
		layout.fields &= ~BIT(FIELD_WEIGHT);
	struct layout_context context = sample_layout_context(&layout);

	if (sample_has(&layout, FIELD_READ))
		lay_out_read(&layout, &context);
	lay_out_steps(&layout);
	if (attr_has_flag(attr, ATTR_FLAG(sample_id_all)))
		layout.trailer_size = layout_offset_of(&layout_sample_id, &context, NULL);
	return layout;
}

static size_t offset_in(const struct layout *fields, const struct sample_layout *layout,
			enum sample_field bit)
{
	size_t offset = 0;

	for (const struct field *field = fields->fields; bit_of(field) != bit; field++)
		if (sample_has(layout, bit_of(field)))
			offset += field->width;
	return offset;
}

int sample_field_offset(const struct sample_layout *layout, enum sample_field field)
{
	if (!sample_has(layout, field))
		return -1;
	return (int)offset_in(&layout_RECORD_SAMPLE, layout, field);
}

size_t sample_trailer_offset(const struct sample_layout *layout, enum sample_field field)
{
	if (!layout->trailer_size || !sample_has(layout, field))
		return 0;
	return layout->trailer_size - offset_in(&layout_sample_id, layout, field);
}

static void skip_by_description(const struct sample_layout *layout, enum sample_field field,
				struct cursor *body)
{
	struct layout_context context = sample_layout_context(layout);

	if (!field_skip(description_of(field), body, &context))
		cursor_fail(body);
}

static void skip_rare_field(const struct sample_layout *layout, enum sample_field field,
			    struct cursor *body)
{
	uint64_t count;

	switch (field) {
	case FIELD_READ:
		count = layout->read_group ? wire_get(*body, read_group, nr) : 1;
		cursor_skip(body, layout->read_head);
		cursor_skip_array(body, count, layout->read_each);
		break;
	case FIELD_RAW:
		cursor_skip(body, cursor_u32(body));
		break;
	case FIELD_BRANCH_STACK:
		count = cursor_u64(body);
		if (layout->branch_index)
			cursor_skip(body, WIRE_WIDTH(branch_stack, hw_idx));
		cursor_skip_array(body, count, WIRE_SIZE(perf_branch_entry));
		if (layout->branch_counters)
			cursor_skip_array(body, count, WIRE_WIDTH(branch_stack, counters));
		break;
	case FIELD_REGS_USER:
	case FIELD_REGS_INTR:
		count = field == FIELD_REGS_USER ? layout->user_regs : layout->intr_regs;
		if (layout->simd)
			skip_by_description(layout, field, body);
		else if (cursor_u64(body))
			cursor_skip_array(body, count, WIRE_WIDTH(regs_user, regs));
		break;
	case FIELD_STACK_USER:
		/* evsel__parse_sample() rejects a dyn_size that is larger than the dump. */
		count = cursor_u64(body);
		if (count && cursor_skip(body, count) && cursor_u64(body) > count)
			cursor_fail(body);
		break;
	default:
		skip_by_description(layout, field, body);
	}
}

size_t sample_rare_field_size(const struct sample_layout *layout, enum sample_field field,
			      struct cursor body)
{
	size_t before = body.left;

	skip_rare_field(layout, field, &body);
	return body.overrun ? SIZE_MAX : before - body.left;
}

bool sample_split(const struct sample_layout *layout, struct cursor body, struct sample *sample)
{
	for (const struct field *field = layout_RECORD_SAMPLE.fields; field->name; field++) {
		enum sample_field bit = bit_of(field);
		struct cursor start = body;

		if (sample_has(layout, bit) && field_has_fixed_width(field))
			cursor_skip(&body, field->width);
		else if (sample_has(layout, bit))
			sample_skip_variable_field(layout, bit, &body);
		sample->fields[bit] = cursor_take(&start, start.left - body.left);
	}
	sample->leftover = body.left;
	return !body.overrun;
}

struct sample_identity sample_identity_of(const struct sample *sample)
{
	enum sample_field id = sample->fields[FIELD_ID].left ? FIELD_ID : FIELD_IDENTIFIER;

	return (struct sample_identity){
		.pid = wire_get(sample->fields[FIELD_TID], thread, pid),
		.tid = wire_get(sample->fields[FIELD_TID], thread, tid),
		.cpu = wire_get(sample->fields[FIELD_CPU], sample_cpu, cpu),
		.time = sample_word(sample, FIELD_TIME),
		.id = sample_word(sample, id),
	};
}

void sample_put_trailer(const struct sample_layout *layout, const struct sample_identity *identity,
			struct buffer *out)
{
	if (!layout->trailer_size)
		return;
	for (const struct field *field = layout_sample_id.fields; field->name; field++) {
		enum sample_field bit = bit_of(field);
		size_t start = out->size;

		if (!sample_has(layout, bit))
			continue;
		buffer_fill(out, 0, field->width);
		if (bit == FIELD_TID) {
			wire_set(out, start, thread, pid, identity->pid);
			wire_set(out, start, thread, tid, identity->tid);
		} else if (bit == FIELD_CPU) {
			wire_set(out, start, sample_cpu, cpu, identity->cpu);
		} else {
			buffer_set_number(out, start, field->width,
					  bit == FIELD_TIME ? identity->time : identity->id);
		}
	}
}
