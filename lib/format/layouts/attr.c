/* Moves the fields of struct attr to and from a stored perf_event_attr of any size. */
#include "format/layouts/attr.h"

/* The flags are a C bit-field, which a big-endian compiler fills from the top bit down. */
static uint64_t order_flags(uint64_t word, bool big_endian)
{
	uint64_t mirrored = 0;

	if (!big_endian)
		return word;
	for (int bit = 0; bit < 64; bit++)
		mirrored |= (word >> bit & 1) << (63 - bit);
	return mirrored;
}

uint32_t attr_stated_size(struct cursor bytes)
{
	uint32_t size = wire_get(bytes, perf_event_attr, size);

	return size ? size : ATTR_MIN_SIZE;
}

struct attr attr_read(struct cursor bytes)
{
	struct attr attr = {
		.type = wire_get(bytes, perf_event_attr, type),
		.size = bytes.left,
		.config = wire_get(bytes, perf_event_attr, config),
		.period = wire_get(bytes, perf_event_attr, sample_period),
		.regs_user = wire_get(bytes, perf_event_attr, sample_regs_user),
		.regs_intr = wire_get(bytes, perf_event_attr, sample_regs_intr),
		.stack_user = wire_get(bytes, perf_event_attr, sample_stack_user),
		.reserved = wire_get(bytes, perf_event_attr, __reserved_2),
		.bits.flags =
			order_flags(wire_get(bytes, perf_event_attr, flags), bytes.big_endian),
		.bits.aux_action = wire_get(bytes, perf_event_attr, aux_action),
		.bits.sample_type = wire_get(bytes, perf_event_attr, sample_type),
		.bits.read_format = wire_get(bytes, perf_event_attr, read_format),
		.bits.branch_type = wire_get(bytes, perf_event_attr, branch_sample_type),
	};

	attr.used_size = cursor_without_trailing_zeros(bytes).left;
	return attr;
}

void attr_write(const struct attr *attr, struct cursor original, struct buffer *out)
{
	SCOPED_BUFFER bytes = { .big_endian = out->big_endian };

	buffer_append(&bytes, original);
	buffer_resize(&bytes, attr->size);
	wire_set(&bytes, 0, perf_event_attr, type, attr->type);
	wire_set(&bytes, 0, perf_event_attr, size, attr->size);
	wire_set(&bytes, 0, perf_event_attr, config, attr->config);
	wire_set(&bytes, 0, perf_event_attr, sample_period, attr->period);
	wire_set(&bytes, 0, perf_event_attr, sample_type, attr->bits.sample_type);
	wire_set(&bytes, 0, perf_event_attr, read_format, attr->bits.read_format);
	wire_set(&bytes, 0, perf_event_attr, flags, order_flags(attr->bits.flags, out->big_endian));
	wire_set(&bytes, 0, perf_event_attr, branch_sample_type, attr->bits.branch_type);
	wire_set(&bytes, 0, perf_event_attr, sample_regs_user, attr->regs_user);
	wire_set(&bytes, 0, perf_event_attr, sample_stack_user, attr->stack_user);
	wire_set(&bytes, 0, perf_event_attr, sample_regs_intr, attr->regs_intr);
	wire_set(&bytes, 0, perf_event_attr, __reserved_2, attr->reserved);
	wire_set(&bytes, 0, perf_event_attr, aux_action, attr->bits.aux_action);
	buffer_append(out, buffer_view(&bytes));
	if (bytes.failed)
		out->failed = true;
}

struct attr_bits attr_unknown_bits(const struct attr *attr, const struct release *release)
{
	const struct attr_bits *has = &attr->bits, *known = &release->bits;
	bool sees_aux_action = release->attr_size > WIRE_OFFSET(perf_event_attr, aux_action);
	bool has_branches = has->sample_type & BIT(FIELD_BRANCH_STACK);

	return (struct attr_bits){
		.flags = has->flags & ~known->flags,
		.aux_action = sees_aux_action ? has->aux_action & ~known->aux_action : 0,
		.sample_type = has->sample_type & ~known->sample_type,
		.read_format = has->read_format & ~known->read_format,
		.branch_type = has_branches ? has->branch_type & ~known->branch_type : 0,
	};
}
