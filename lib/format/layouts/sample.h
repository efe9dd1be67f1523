/*
 * The layout of a SAMPLE record. Its fields have no tags or lengths of their own:
 * a reader finds one only by knowing the size of all that come before it.
 */
#ifndef FORMAT_LAYOUTS_SAMPLE_H
#define FORMAT_LAYOUTS_SAMPLE_H

#include "format/layouts/attr.h"

/* The fields in the order in which they are stored, which is not that of their bits. */
extern const enum sample_field sample_field_order[FIELD_COUNT];
/* The name that the text form gives the field. */
const char *sample_field_name(enum sample_field field);

/* An event's samples, as one release understands them. */
struct sample_layout {
	uint64_t fields, read_format, branch_type;
	uint8_t user_regs, intr_regs;
	/* A read holds `read_head` bytes, then `read_each` per counter if it is a group. */
	uint8_t read_head, read_each, read_id_offset;
	bool read_group, read_id;
	bool branch_index, branch_counters, simd;
	/* Other kernel records end with some of the sample's fields. */
	uint8_t trailer_size;
	/* To step over a sample: fixed bytes and a variable field in turn, then `tail` bytes. */
	uint16_t step_count, tail;
	struct {
		uint16_t fixed, field;
	} steps[FIELD_COUNT];
};

/* Each field as a view of its bytes; empty if the sample lacks it. */
struct sample {
	struct cursor fields[FIELD_COUNT];
	size_t leftover;
};

/* Who, when and where: the fields that the trailer repeats. */
struct sample_identity {
	uint32_t pid, tid, cpu;
	uint64_t time, id;
};

struct sample_layout sample_layout_of(const struct attr *attr, const struct release *release);
/* What the field reader and the field builder need to know about the event. */
struct layout_context sample_layout_context(const struct sample_layout *layout);
/* Where a one-word field starts; it must come before every variable field. Negative if absent. */
int sample_field_offset(const struct sample_layout *layout, enum sample_field field);
/* How far before the end of a kernel record the field starts. Zero if absent. */
size_t sample_trailer_offset(const struct sample_layout *layout, enum sample_field field);
/* The size of a variable field other than the call chain; SIZE_MAX if it does not fit. */
size_t sample_rare_field_size(const struct sample_layout *layout, enum sample_field field,
			      struct cursor body);
/* False if the fields do not fit in `body`. */
bool sample_split(const struct sample_layout *layout, struct cursor body, struct sample *sample);
struct sample_identity sample_identity_of(const struct sample *sample);
void sample_put_trailer(const struct sample_layout *layout, const struct sample_identity *identity,
			struct buffer *out);

static inline bool sample_has(const struct sample_layout *layout, enum sample_field field)
{
	return layout->fields & BIT(field);
}

static inline uint64_t sample_word(const struct sample *sample, enum sample_field field)
{
	return cursor_u64_at(sample->fields[field], 0);
}

static inline void sample_skip_variable_field(const struct sample_layout *layout,
					      enum sample_field field, struct cursor *body)
{
	if (__builtin_expect(field == FIELD_CALLCHAIN, 1))
		cursor_skip_array(body, cursor_u64(body), 8);
	else
		/* A fresh cursor goes to the call, so that the caller's can stay in registers. */
		cursor_skip(body, sample_rare_field_size(
					  layout, field,
					  cursor_over(body->at, body->left, body->big_endian)));
}

/* The bounds checks of `sample_split` without its results, for the hot path. */
static inline bool sample_fits(const struct sample_layout *layout, struct cursor body)
{
	for (unsigned int i = 0; i < layout->step_count; i++) {
		cursor_skip(&body, layout->steps[i].fixed);
		sample_skip_variable_field(layout, layout->steps[i].field, &body);
	}
	return cursor_skip(&body, layout->tail) && !body.overrun;
}

#endif
