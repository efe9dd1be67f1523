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
	uint32_t size = cursor_u32_at(bytes, ATTR_SIZE);

	return size ? size : ATTR_MIN_SIZE;
}

struct attr attr_read(struct cursor bytes)
{
	struct attr attr = {
		.type = cursor_u32_at(bytes, ATTR_TYPE),
		.size = bytes.left,
		.config = cursor_u64_at(bytes, ATTR_CONFIG),
		.period = cursor_u64_at(bytes, ATTR_PERIOD),
		.regs_user = cursor_u64_at(bytes, ATTR_REGS_USER),
		.regs_intr = cursor_u64_at(bytes, ATTR_REGS_INTR),
		.stack_user = cursor_u32_at(bytes, ATTR_STACK_USER),
		.reserved = cursor_u16_at(bytes, ATTR_RESERVED),
		.bits.flags = order_flags(cursor_u64_at(bytes, ATTR_FLAGS), bytes.big_endian),
		.bits.aux_action = cursor_u32_at(bytes, ATTR_AUX_ACTION),
		.bits.sample_type = cursor_u64_at(bytes, ATTR_SAMPLE_TYPE),
		.bits.read_format = cursor_u64_at(bytes, ATTR_READ_FORMAT),
		.bits.branch_type = cursor_u64_at(bytes, ATTR_BRANCH_TYPE),
	};

	while (bytes.left)
		if (cursor_u8(&bytes))
			attr.used_size = attr.size - bytes.left;
	return attr;
}

void attr_write(const struct attr *attr, struct cursor original, struct buffer *out)
{
	SCOPED_BUFFER bytes = { .big_endian = out->big_endian };

	buffer_append(&bytes, original);
	buffer_resize(&bytes, attr->size);
	buffer_set_number(&bytes, ATTR_TYPE, 4, attr->type);
	buffer_set_number(&bytes, ATTR_SIZE, 4, attr->size);
	buffer_set_number(&bytes, ATTR_CONFIG, 8, attr->config);
	buffer_set_number(&bytes, ATTR_PERIOD, 8, attr->period);
	buffer_set_number(&bytes, ATTR_SAMPLE_TYPE, 8, attr->bits.sample_type);
	buffer_set_number(&bytes, ATTR_READ_FORMAT, 8, attr->bits.read_format);
	buffer_set_number(&bytes, ATTR_FLAGS, 8, order_flags(attr->bits.flags, out->big_endian));
	buffer_set_number(&bytes, ATTR_BRANCH_TYPE, 8, attr->bits.branch_type);
	buffer_set_number(&bytes, ATTR_REGS_USER, 8, attr->regs_user);
	buffer_set_number(&bytes, ATTR_STACK_USER, 4, attr->stack_user);
	buffer_set_number(&bytes, ATTR_REGS_INTR, 8, attr->regs_intr);
	buffer_set_number(&bytes, ATTR_RESERVED, 2, attr->reserved);
	buffer_set_number(&bytes, ATTR_AUX_ACTION, 4, attr->bits.aux_action);
	buffer_append(out, buffer_view(&bytes));
	out->failed |= bytes.failed;
}

struct attr_bits attr_unknown_bits(const struct attr *attr, const struct release *release)
{
	const struct attr_bits *has = &attr->bits, *known = &release->bits;
	bool has_branches = has->sample_type & BIT(FIELD_BRANCH_STACK);

	return (struct attr_bits){
		.flags = has->flags & ~known->flags,
		.aux_action = release->attr_size > ATTR_AUX_ACTION
				      ? has->aux_action & ~known->aux_action
				      : 0,
		.sample_type = has->sample_type & ~known->sample_type,
		.read_format = has->read_format & ~known->read_format,
		.branch_type = has_branches ? has->branch_type & ~known->branch_type : 0,
	};
}
