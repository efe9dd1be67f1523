/* Chooses the flags, sample_type and size of the attrs from the options and the --writer. */
#include "generator/synthetic/events.h"

#include <inttypes.h>
#include <stdlib.h>

#include "generator/synthetic/tracepoint.h"

/* On x86-64: ax, bp, sp and ip. */
enum { SAMPLED_REGISTERS = 0x1c1, STACK_DUMP_SIZE = 64, MOST_GROUP_MEMBERS = 256 };

static uint64_t apply(uint64_t bits, struct bit_changes changes)
{
	return (bits | changes.set) & ~changes.clear;
}

static uint64_t choose_flags(const struct synthetic *synthetic)
{
	const struct recipe *recipe = synthetic->recipe;
	uint64_t flags = ATTR_FLAG(disabled) | ATTR_FLAG(exclude_kernel) | ATTR_FLAG(mmap) |
			 ATTR_FLAG(comm) | ATTR_FLAG(task) | ATTR_FLAG(sample_id_all) |
			 ATTR_FLAG(comm_exec);

	flags |= recipe->writer.bits.flags & (ATTR_FLAG(ksymbol) | ATTR_FLAG(bpf_event));
	if (synthetic->mapping_form != FORM_MMAP)
		flags |= ATTR_FLAG(mmap2);
	if (synthetic->mapping_form == FORM_MMAP2_BUILD_ID)
		flags |= ATTR_FLAG(build_id);
	if (recipe->deferred)
		flags |= ATTR_FLAG(defer_callchain) | ATTR_FLAG(defer_output);
	return apply(flags, recipe->flags);
}

static uint64_t choose_sample_type(const struct recipe *recipe, uint64_t event_count)
{
	uint64_t type = BIT(FIELD_IP) | BIT(FIELD_TID) | BIT(FIELD_TIME) | BIT(FIELD_PERIOD) |
			BIT(FIELD_CALLCHAIN);

	if (event_count > 1 && !(recipe->sample_type.set & BIT(FIELD_ID)))
		type |= BIT(FIELD_IDENTIFIER);
	if (recipe->group)
		type |= BIT(FIELD_READ);
	if (recipe->branch_type.set)
		type |= BIT(FIELD_BRANCH_STACK);
	if (recipe->simd)
		type |= BIT(FIELD_REGS_INTR);
	if (recipe->tracing_record != UNSET)
		type |= BIT(FIELD_RAW) | BIT(FIELD_CPU);
	if (recipe->encoding.damage == DAMAGE_SAMPLE_CPU)
		type |= BIT(FIELD_CPU);
	return apply(type, recipe->sample_type);
}

static struct attr choose_attr(const struct synthetic *synthetic, uint64_t event_count)
{
	const struct recipe *recipe = synthetic->recipe;
	uint64_t type = choose_sample_type(recipe, event_count);
	uint64_t read_format = READ_ID | (recipe->group ? READ_GROUP : 0) |
			       (recipe->writer.bits.read_format & READ_LOST);

	return (struct attr){
		.type = EVENT_SOFTWARE,
		.period = PROFILE_PERIOD,
		.regs_user = type & BIT(FIELD_REGS_USER) ? SAMPLED_REGISTERS : 0,
		.regs_intr = type & BIT(FIELD_REGS_INTR) ? SAMPLED_REGISTERS : 0,
		.stack_user = type & BIT(FIELD_STACK_USER) ? STACK_DUMP_SIZE : 0,
		.bits.flags = choose_flags(synthetic),
		.bits.aux_action = recipe->aux_action,
		.bits.sample_type = type,
		.bits.read_format = apply(read_format, recipe->read_format),
		.bits.branch_type = type & BIT(FIELD_BRANCH_STACK)
					    ? apply(BRANCH_USER | BRANCH_ANY, recipe->branch_type)
					    : 0,
	};
}

/* The smallest released size that holds every field in use. */
static uint32_t least_size(const struct attr *attr, bool simd)
{
	if (simd)
		return history[ROW_ATTR_176].value;
	if (attr->bits.aux_action || attr->bits.sample_type & BIT(FIELD_AUX))
		return history[ROW_ATTR_120].value;
	if (attr->regs_intr)
		return history[ROW_ATTR_104].value;
	if (attr->regs_user || attr->stack_user)
		return history[ROW_ATTR_96].value;
	return attr->bits.branch_type ? history[ROW_ATTR_80].value : ATTR_MIN_SIZE;
}

static const char *find_conflict(const struct recipe *recipe, const struct attr *attr,
				 uint64_t event_count)
{
	uint64_t type = attr->bits.sample_type;

	if (event_count > 1 && !(type & (BIT(FIELD_ID) | BIT(FIELD_IDENTIFIER))))
		return "several events need id or identifier in their samples";
	if (type & BIT(FIELD_WEIGHT) && type & BIT(FIELD_WEIGHT_STRUCT))
		return "weight and weight_struct exclude each other";
	if (type & BIT(FIELD_READ) && !(attr->bits.read_format & READ_ID))
		return "perf needs id in read_format when samples hold counter values";
	if (recipe->group != (bool)(attr->bits.read_format & READ_GROUP) ||
	    (recipe->group && !(type & BIT(FIELD_READ))))
		return "a group read needs --group, and read in --sample-type";
	if (recipe->group && event_count > MOST_GROUP_MEMBERS)
		return "a group takes at most 256 events";
	if (recipe->deferred && !(type & BIT(FIELD_CALLCHAIN) && type & BIT(FIELD_TID)))
		return "--deferred needs callchain and tid in the samples";
	if (recipe->encoding.damage == DAMAGE_SAMPLE_ID && event_count == 1)
		return "--damage sample-id needs several --events";
	return NULL;
}

static bool add_event(struct synthetic *synthetic, struct attr attr, struct cursor tail,
		      uint64_t index, struct error *error)
{
	static const char *const names[] = { "cpu-clock", "task-clock", "page-faults" };
	struct events *events = &synthetic->description.events;
	SCOPED_BUFFER bytes = { .big_endian = synthetic->description.big_endian };
	SCOPED_BUFFER ids = { .big_endian = bytes.big_endian };
	bool is_tracepoint = synthetic->recipe->tracing_record != UNSET;

	attr.type = is_tracepoint ? EVENT_TRACEPOINT : EVENT_SOFTWARE;
	attr.config = is_tracepoint ? TRACEPOINT_ID : index % COUNT_OF(names);
	attr_write(&attr, tail, &bytes);
	for (unsigned int i = 0; i < IDS_PER_EVENT; i++)
		buffer_u64(&ids, FIRST_ID + index * IDS_PER_EVENT + i);
	if (bytes.failed || ids.failed ||
	    !events_add(events, buffer_view(&bytes), buffer_view(&ids)))
		return fail_memory(error);
	events->list[index].name =
		strdup(is_tracepoint ? "raw_syscalls:sys_exit" : names[attr.config]);
	return true;
}

static uint64_t event_count_of(const struct recipe *recipe)
{
	if (recipe->events)
		return recipe->events;
	return recipe->group ? 2 : 1;
}

bool synthetic_describe_events(struct synthetic *synthetic, struct error *error)
{
	const struct recipe *recipe = synthetic->recipe;
	uint64_t count = event_count_of(recipe);
	struct attr attr = choose_attr(synthetic, count);
	uint32_t least = least_size(&attr, recipe->simd);
	const char *conflict = find_conflict(recipe, &attr, count);
	/* The attr's bytes that `struct attr` has no field for. */
	SCOPED_BUFFER tail = { .big_endian = synthetic->description.big_endian };

	if (conflict)
		return fail(error, "%s", conflict);
	attr.size = least > recipe->writer.attr_size ? least : recipe->writer.attr_size;
	if (recipe->attr_size)
		attr.size = recipe->attr_size;
	if (attr.size < least)
		return fail(error,
			    "--attr-size %" PRIu32 ": the fields in use need %" PRIu32 " bytes",
			    attr.size, least);
	if (recipe->attr_tail && attr.size <= WIRE_OFFSET(perf_event_attr, sig_data) &&
	    recipe->described_attr_size <= WIRE_OFFSET(perf_event_attr, sig_data))
		return fail(error, "--attr-tail needs an attr of at least 128 bytes");
	buffer_fill(&tail, 0, attr.size);
	if (recipe->simd) {
		wire_set(&tail, 0, perf_event_attr, sample_simd_regs_enabled, 1);
		wire_set(&tail, 0, perf_event_attr, sample_simd_vec_reg_qwords, 2);
		wire_set(&tail, 0, perf_event_attr, sample_simd_vec_reg_intr, 1);
		truth_uses(synthetic->truth, ROW_SIMD_REGS);
	}
	if (recipe->attr_tail && attr.size >= recipe->described_attr_size)
		buffer_set_number(&tail, attr.size - sizeof(uint64_t), sizeof(uint64_t), 1);
	for (uint64_t i = 0; i < count; i++)
		if (!add_event(synthetic, attr, buffer_view(&tail), i, error))
			return false;
	if (recipe->grow)
		synthetic->truth->used.future = true;
	return true;
}
