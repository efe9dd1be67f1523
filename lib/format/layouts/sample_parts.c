/* Splits the fields that sample_split() has found into their parts. */
#include "format/layouts/sample_parts.h"

struct branch_parts sample_branch_parts(const struct sample_layout *layout,
					const struct sample *sample)
{
	struct cursor bytes = sample->fields[FIELD_BRANCH_STACK];
	uint64_t count = cursor_u64(&bytes);
	struct branch_parts parts;

	parts.index =
		cursor_take(&bytes, layout->branch_index ? WIRE_WIDTH(branch_stack, hw_idx) : 0);
	parts.entries = cursor_take(&bytes, count * WIRE_SIZE(perf_branch_entry));
	parts.counters = bytes;
	return parts;
}

struct register_parts sample_register_parts(const struct sample_layout *layout,
					    const struct sample *sample, enum sample_field field)
{
	struct cursor bytes = sample->fields[field];
	size_t count = field == FIELD_REGS_USER ? layout->user_regs : layout->intr_regs;
	struct register_parts parts = { .abi = cursor_u64(&bytes) & ~(uint64_t)REGS_ABI_SIMD };

	parts.registers = cursor_take(&bytes, parts.abi ? count * WIRE_WIDTH(regs_user, regs) : 0);
	parts.simd = bytes;
	return parts;
}

uint64_t sample_weight(const struct sample *sample)
{
	/* In either byte order, var1_dw is the lower half of the word. */
	if (sample->fields[FIELD_WEIGHT_STRUCT].left)
		return (uint32_t)sample_word(sample, FIELD_WEIGHT_STRUCT);
	return sample_word(sample, FIELD_WEIGHT);
}
