#include "format/layouts/sample.h"

const enum sample_field sample_field_order[FIELD_COUNT] = {
	FIELD_IDENTIFIER,
	FIELD_IP,
	FIELD_TID,
	FIELD_TIME,
	FIELD_ADDR,
	FIELD_ID,
	FIELD_STREAM_ID,
	FIELD_CPU,
	FIELD_PERIOD,
	FIELD_READ,
	FIELD_CALLCHAIN,
	FIELD_RAW,
	FIELD_BRANCH_STACK,
	FIELD_REGS_USER,
	FIELD_STACK_USER,
	FIELD_WEIGHT,
	FIELD_WEIGHT_STRUCT,
	FIELD_DATA_SRC,
	FIELD_TRANSACTION,
	FIELD_REGS_INTR,
	FIELD_PHYS_ADDR,
	FIELD_CGROUP,
	FIELD_DATA_PAGE_SIZE,
	FIELD_CODE_PAGE_SIZE,
	FIELD_AUX,
};

const char *const sample_field_names[FIELD_COUNT] = {
	"ip",
	"tid",
	"time",
	"addr",
	"read",
	"callchain",
	"id",
	"cpu",
	"period",
	"stream_id",
	"raw",
	"branch_stack",
	"regs_user",
	"stack_user",
	"weight",
	"data_src",
	"identifier",
	"transaction",
	"regs_intr",
	"phys_addr",
	"aux",
	"cgroup",
	"data_page_size",
	"code_page_size",
	"weight_struct",
};

static const enum sample_field trailer_order[] = {
	FIELD_TID, FIELD_TIME, FIELD_ID, FIELD_STREAM_ID, FIELD_CPU, FIELD_IDENTIFIER,
};

/* Every other field is one 64-bit word. */
static bool is_variable(enum sample_field field)
{
	return BIT(field) & (BIT(FIELD_READ) | BIT(FIELD_CALLCHAIN) | BIT(FIELD_RAW) |
			     BIT(FIELD_BRANCH_STACK) | BIT(FIELD_REGS_USER) |
			     BIT(FIELD_STACK_USER) | BIT(FIELD_REGS_INTR) | BIT(FIELD_AUX));
}

static uint8_t word_bytes(uint64_t bits)
{
	return 8 * __builtin_popcountll(bits);
}

static void lay_out_read(struct sample_layout *layout, uint64_t format)
{
	uint8_t times = word_bytes(format & (READ_TIME_ENABLED | READ_TIME_RUNNING));
	uint8_t counter = 8 + word_bytes(format & (READ_ID | READ_LOST));

	layout->read_group = format & READ_GROUP;
	layout->read_id = format & READ_ID;
	layout->read_head = layout->read_group ? 8 + times : 0;
	layout->read_each = layout->read_group ? counter : counter + times;
	layout->read_id_offset = layout->read_group ? 8 : 8 + times;
}

struct sample_layout sample_layout_of(const struct attr *attr, const struct release *release)
{
	uint64_t branch_type = attr->bits.branch_type & release->bits.branch_type;
	struct sample_layout layout = {
		.fields = attr->bits.sample_type & release->bits.sample_type,
		.user_regs = __builtin_popcountll(attr->regs_user),
		.intr_regs = __builtin_popcountll(attr->regs_intr),
		.branch_index = branch_type & BRANCH_HW_INDEX,
		.branch_counters = branch_type & BRANCH_COUNTERS,
		.simd = release_has(release, ROW_SIMD_REGS) && attr->used_size > ATTR_SIMD_ENABLED,
	};

	/* The two weights share one word. */
	if (sample_has(&layout, FIELD_WEIGHT_STRUCT))
		layout.fields &= ~BIT(FIELD_WEIGHT);
	lay_out_read(&layout, attr->bits.read_format & release->bits.read_format);
	for (size_t i = 0; i < FIELD_COUNT; i++) {
		enum sample_field field = sample_field_order[i];

		if (!sample_has(&layout, field))
			continue;
		if (is_variable(field)) {
			layout.steps[layout.step_count].fixed = layout.tail;
			layout.steps[layout.step_count++].field = field;
			layout.tail = 0;
		} else {
			layout.tail += 8;
		}
	}
	for (size_t i = 0; i < COUNT_OF(trailer_order); i++)
		if (attr_has_flag(attr, FLAG_SAMPLE_ID_ALL) &&
		    sample_has(&layout, trailer_order[i]))
			layout.trailer_size += 8;
	return layout;
}

int sample_field_offset(const struct sample_layout *layout, enum sample_field field)
{
	int offset = 0;

	if (!sample_has(layout, field))
		return -1;
	for (size_t i = 0; sample_field_order[i] != field; i++)
		offset += sample_has(layout, sample_field_order[i]) ? 8 : 0;
	return offset;
}

size_t sample_trailer_offset(const struct sample_layout *layout, enum sample_field field)
{
	size_t offset = layout->trailer_size;

	if (!offset || !sample_has(layout, field))
		return 0;
	for (size_t i = 0; trailer_order[i] != field; i++)
		offset -= sample_has(layout, trailer_order[i]) ? 8 : 0;
	return offset;
}

static void skip_registers(const struct sample_layout *layout, unsigned int count,
			   struct cursor *body)
{
	uint64_t abi = cursor_u64(body);

	if (abi)
		cursor_skip_array(body, count, 8);
	if (layout->simd && abi & REGS_ABI_SIMD) {
		/* Vectors, then predicates: how many, and the words in each. */
		struct cursor shape = cursor_take(body, 32);

		for (int kind = 0; kind < 2; kind++) {
			uint64_t registers = cursor_u64(&shape), words = cursor_u64(&shape);

			cursor_skip_array(body, registers,
					  words > RECORD_MAX_SIZE ? UINT64_MAX : 8 * words);
		}
	}
}

static void skip_rare_field(const struct sample_layout *layout, enum sample_field field,
			    struct cursor *body)
{
	uint64_t count;

	switch (field) {
	case FIELD_READ:
		count = layout->read_group ? cursor_u64_at(*body, 0) : 1;
		cursor_skip(body, layout->read_head);
		cursor_skip_array(body, count, layout->read_each);
		break;
	case FIELD_RAW:
		cursor_skip(body, cursor_u32(body));
		break;
	case FIELD_BRANCH_STACK:
		count = cursor_u64(body);
		cursor_skip(body, layout->branch_index ? 8 : 0);
		cursor_skip_array(body, count,
				  BRANCH_ENTRY_SIZE + (layout->branch_counters ? 8 : 0));
		break;
	case FIELD_REGS_USER:
		skip_registers(layout, layout->user_regs, body);
		break;
	case FIELD_REGS_INTR:
		skip_registers(layout, layout->intr_regs, body);
		break;
	case FIELD_STACK_USER:
		/* The space reserved, then how much of it was filled. */
		count = cursor_u64(body);
		if (count && cursor_skip(body, count) && cursor_u64(body) > count)
			cursor_fail(body);
		break;
	default:
		cursor_skip(body, cursor_u64(body));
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
	for (size_t i = 0; i < FIELD_COUNT; i++) {
		enum sample_field field = sample_field_order[i];
		struct cursor start = body;

		if (sample_has(layout, field) && is_variable(field))
			sample_skip_variable_field(layout, field, &body);
		else if (sample_has(layout, field))
			cursor_skip(&body, 8);
		sample->fields[field] = cursor_take(&start, start.left - body.left);
	}
	sample->leftover = body.left;
	return !body.overrun;
}

struct sample_identity sample_identity_of(const struct sample *sample)
{
	return (struct sample_identity){
		.pid = cursor_u32_at(sample->fields[FIELD_TID], 0),
		.tid = cursor_u32_at(sample->fields[FIELD_TID], 4),
		.cpu = cursor_u32_at(sample->fields[FIELD_CPU], 0),
		.time = sample_word(sample, FIELD_TIME),
		.id = sample_word(sample,
				  sample->fields[FIELD_ID].left ? FIELD_ID : FIELD_IDENTIFIER),
	};
}

void sample_put_trailer(const struct sample_layout *layout, const struct sample_identity *identity,
			struct buffer *out)
{
	for (size_t i = 0; layout->trailer_size && i < COUNT_OF(trailer_order); i++) {
		enum sample_field field = trailer_order[i];

		if (!sample_has(layout, field))
			continue;
		if (field == FIELD_TID || field == FIELD_CPU) {
			buffer_u32(out, field == FIELD_TID ? identity->pid : identity->cpu);
			buffer_u32(out, field == FIELD_TID ? identity->tid : 0);
		} else {
			buffer_u64(out, field == FIELD_TIME ? identity->time : identity->id);
		}
	}
}
