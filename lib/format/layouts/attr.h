/* perf_event_attr: the description of an event, which grows at its end. */
#ifndef FORMAT_LAYOUTS_ATTR_H
#define FORMAT_LAYOUTS_ATTR_H

#include "format/history/history.h"
#include "support/buffer.h"

/* Byte offsets of the fields that matter to a reader. */
enum attr_offset {
	ATTR_TYPE = 0,
	ATTR_SIZE = 4,
	ATTR_CONFIG = 8,
	ATTR_PERIOD = 16,
	ATTR_SAMPLE_TYPE = 24,
	ATTR_READ_FORMAT = 32,
	ATTR_FLAGS = 40,
	ATTR_BRANCH_TYPE = 72,
	ATTR_REGS_USER = 80,
	ATTR_STACK_USER = 88,
	ATTR_REGS_INTR = 96,
	ATTR_RESERVED = 110,
	ATTR_AUX_ACTION = 116,
	ATTR_SIMD_ENABLED = 144,
};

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
/* The bits of `attr` that `release` can see but does not know. */
struct attr_bits attr_unknown_bits(const struct attr *attr, const struct release *release);

static inline bool attr_has_flag(const struct attr *attr, enum attr_flag flag)
{
	return attr->bits.flags & BIT(flag);
}

static inline bool attr_bits_any(struct attr_bits bits)
{
	return bits.flags || bits.aux_action || bits.sample_type || bits.read_format ||
	       bits.branch_type;
}

#endif
