/* perf_event_attr: the description of an event, which grows at its end. */
#ifndef FORMAT_LAYOUTS_ATTR_H
#define FORMAT_LAYOUTS_ATTR_H

#include "format/layouts/layout.h"

/* The fields that matter to a reader. description/attr.def has them all. */
struct attr {
	uint32_t type, size;
	uint64_t config, period, regs_user, regs_intr;
	uint32_t stack_user;
	uint16_t reserved;
	struct attr_bits bits;
	/* The size without trailing zeros: what a reader must know to lose nothing. */
	uint32_t used_size;
};

/* The size that an attr states; the first perf left the field zero. */
uint32_t attr_stated_size(struct cursor bytes);
/* Fields beyond the end of `bytes` are zero. */
struct attr attr_read(struct cursor bytes);
/* Appends `attr->size` bytes. Fields that `struct attr` lacks are taken from `original`. */
void attr_write(const struct attr *attr, struct cursor original, struct buffer *out);
/* The bits that are set in the part of `attr` that `release` reads, but that it does not know. */
struct attr_bits attr_unknown_bits(const struct attr *attr, const struct release *release);

/* `flag` comes from ATTR_FLAG(). */
static inline bool attr_has_flag(const struct attr *attr, uint64_t flag)
{
	return attr->bits.flags & flag;
}

static inline bool attr_bits_any(struct attr_bits bits)
{
	return bits.flags || bits.aux_action || bits.sample_type || bits.read_format ||
	       bits.branch_type;
}

/* The kernel numbers the PMUs that it has no constant for from PERF_TYPE_MAX on. */
static inline bool attr_has_pmu_type(const struct attr *attr)
{
	return attr->type > EVENT_BREAKPOINT && attr->type <= INT32_MAX;
}

#endif
