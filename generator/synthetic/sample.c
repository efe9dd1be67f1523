/*
 * Builds one synthetic sample, and separately writes its expected values to the --samples-to
 * listing.
 */
#include "generator/synthetic/sample.h"

#include "generator/synthetic/tracepoint.h"

enum {
	BRANCHES = 2,
	FRAMES = 3,
	CALL_SITE = 0x40,
	AUX_SNAPSHOT_SIZE = 16,
	TIME_JITTER = 100000,
	DATA_BASE = 0x10000000
};
/* In a field that no release knows; large, so that it cannot pass for a count. */
#define FUTURE_WORD UINT64_C(0x0000f00d0000f00d)

/* What is decided about a sample before any of it is written. */
struct plan {
	const struct event *event;
	struct sample_identity identity;
	uint64_t index, random;
	enum function leaf;
	uint64_t ip;
	/* Leaves out the words of unknown bits that lie between the fields. */
	bool is_as_meant;
};

static struct plan plan_sample(const struct synthetic *synthetic, uint64_t index)
{
	const struct recipe *recipe = synthetic->recipe;
	const struct events *events = &synthetic->description.events;
	uint64_t random = scramble(scramble(recipe->seed) ^ (index + 1)),
		 event = recipe->group ? 0 : index % events->count;
	unsigned int thread = random % PROFILE_THREADS, cpu = random / 8 % PROFILE_CPUS;
	enum function leaf = profile_leaf(recipe->seed, index);
	struct plan plan = {
		.event = &events->list[event],
		.index = index,
		.random = random,
		.leaf = leaf,
		.ip = function_address(leaf) + (random >> 8) % FUNCTION_SIZE,
	};

	plan.identity = (struct sample_identity){
		.pid = PROFILE_PID,
		.tid = PROFILE_PID + thread,
		.cpu = cpu,
		.time = START_TIME + index * PROFILE_PERIOD +
			(index ? (random >> 16) % TIME_JITTER : 0),
		.id = FIRST_ID + event * IDS_PER_EVENT + (uint64_t)thread * PROFILE_CPUS + cpu,
	};
	return plan;
}

/* Differs from field to field and from sample to sample, so that any shift shows. */
static uint64_t word_for(const struct plan *plan, enum sample_field field, unsigned int position)
{
	uint64_t random = scramble(plan->random + (uint64_t)field * 64 + position);

	switch (field) {
	case FIELD_IP:
		return plan->ip;
	case FIELD_TIME:
		return plan->identity.time;
	case FIELD_ID:
	case FIELD_IDENTIFIER:
	case FIELD_STREAM_ID:
		return plan->identity.id;
	case FIELD_PERIOD:
		return PROFILE_PERIOD;
	case FIELD_WEIGHT:
	case FIELD_WEIGHT_STRUCT:
		return 1 + random % 1000;
	case FIELD_DATA_PAGE_SIZE:
		return 2 << 20;
	case FIELD_CODE_PAGE_SIZE:
		return 4096;
	case FIELD_DATA_SRC:
		/* A load that hit the first-level cache. */
		return 0x142;
	case FIELD_TRANSACTION:
	case FIELD_CGROUP:
		return 1;
	case FIELD_BRANCH_STACK:
		return function_address(position % 2 ? plan->leaf : RUN_JOB) +
		       random % FUNCTION_SIZE;
	default:
		return DATA_BASE + random % DATA_BASE;
	}
}

static uint64_t frame_address(const struct plan *plan, unsigned int depth)
{
	return depth ? function_address(depth == 1 ? RUN_JOB : MAIN) + CALL_SITE : plan->ip;
}

static void put_future_words(struct buffer *out, uint64_t unknown_bits)
{
	for (; unknown_bits; unknown_bits &= unknown_bits - 1)
		buffer_u64(out, FUTURE_WORD);
}

static void put_times(struct buffer *out, const struct plan *plan)
{
	for (uint64_t bit = READ_TOTAL_TIME_ENABLED; bit <= READ_TOTAL_TIME_RUNNING; bit <<= 1)
		if (plan->event->attr.bits.read_format & bit)
			buffer_u64(out, plan->identity.time - START_TIME + PROFILE_PERIOD);
}

/* Member `m` of a group advances by `m + 1` periods with each sample. */
static void put_read(const struct synthetic *synthetic, const struct plan *plan, struct buffer *out)
{
	uint64_t format = plan->event->attr.bits.read_format;
	const uint64_t *earlier = map_find(&synthetic->ticks, plan->identity.id);
	uint64_t ticks = earlier ? *earlier + 1 : 1;

	if (format & READ_GROUP) {
		buffer_u64(out, synthetic_group_size(synthetic));
		put_times(out, plan);
	}
	for (uint64_t member = 0; member < synthetic_group_size(synthetic); member++) {
		buffer_u64(out, ticks * PROFILE_PERIOD * (member + 1));
		if (!(format & READ_GROUP))
			put_times(out, plan);
		buffer_u64(out, plan->identity.id + member * IDS_PER_EVENT);
		if (format & READ_LOST)
			buffer_u64(out, 0);
		if (!plan->is_as_meant)
			put_future_words(out, format & ~release_reference()->bits.read_format);
	}
}

static void put_frames(const struct plan *plan, struct buffer *out)
{
	for (unsigned int depth = 0; depth < FRAMES; depth++)
		buffer_u64(out, frame_address(plan, depth));
}

/* The value 1 in a bit-field of a branch entry, which a big-endian compiler counts from the top. */
#define BRANCH_FLAG(name, big_endian) \
	BIT((big_endian) ? 64 - WIRE_OFFSET(branch_flags, name) - WIRE_WIDTH(branch_flags, name) \
			 : WIRE_OFFSET(branch_flags, name))

static void put_branches(const struct plan *plan, struct buffer *out)
{
	uint64_t type = plan->event->attr.bits.branch_type;
	/* The branch is predicted, and under PRIV_SAVE its level is PERF_BR_PRIV_USER. */
	uint64_t flags = BRANCH_FLAG(predicted, out->big_endian);

	if (type & BRANCH_PRIV_SAVE)
		flags |= BRANCH_FLAG(priv, out->big_endian);
	buffer_u64(out, BRANCHES);
	if (type & BRANCH_HW_INDEX)
		buffer_u64(out, plan->index % 32);
	for (unsigned int i = 0; i < BRANCHES; i++) {
		buffer_u64(out, word_for(plan, FIELD_BRANCH_STACK, 2 * i));
		buffer_u64(out, word_for(plan, FIELD_BRANCH_STACK, 2 * i + 1));
		buffer_u64(out, flags);
	}
	for (unsigned int i = 0; type & BRANCH_COUNTERS && i < BRANCHES; i++)
		buffer_u64(out, 1);
	if (!plan->is_as_meant)
		put_future_words(out, type & ~release_reference()->bits.branch_type);
}

static unsigned int register_count(const struct plan *plan, enum sample_field field)
{
	return field == FIELD_REGS_USER ? plan->event->layout.user_regs
					: plan->event->layout.intr_regs;
}

static void put_registers(const struct plan *plan, enum sample_field field, bool simd,
			  struct buffer *out)
{
	/* One vector of two words, no predicates, and the two words. */
	static const uint64_t simd_block[] = { 1, 2, 0, 0, FUTURE_WORD, FUTURE_WORD };

	buffer_u64(out, REGS_ABI_64 | (simd ? REGS_ABI_SIMD : 0));
	for (unsigned int i = 0; i < register_count(plan, field); i++)
		buffer_u64(out, word_for(plan, field, i));
	for (size_t i = 0; simd && i < COUNT_OF(simd_block); i++)
		buffer_u64(out, simd_block[i]);
}

/* The switch has no default, so that a new field fails to compile until it is written here. */
#pragma GCC diagnostic error "-Wswitch"
static void put_field(const struct synthetic *synthetic, const struct plan *plan,
		      enum sample_field field, struct buffer *out)
{
	const struct recipe *recipe = synthetic->recipe;
	bool has_region = release_has(&recipe->writer, ROW_DATA_SRC_REGION);
	uint64_t region = has_region ? BIT(WIRE_OFFSET(perf_mem_data_src, mem_region)) : 0;

	switch (field) {
	case FIELD_TID:
		buffer_u32(out, plan->identity.pid);
		buffer_u32(out, plan->identity.tid);
		break;
	case FIELD_CPU:
		buffer_u32(out, plan->identity.cpu);
		buffer_u32(out, 0);
		break;
	case FIELD_READ:
		put_read(synthetic, plan, out);
		break;
	case FIELD_CALLCHAIN:
		buffer_u64(out, recipe->deferred ? 2 : 1 + FRAMES);
		buffer_u64(out, recipe->deferred ? CONTEXT_USER_DEFERRED : CONTEXT_USER);
		if (recipe->deferred)
			buffer_u64(out, plan->index + 1);
		else
			put_frames(plan, out);
		break;
	case FIELD_RAW:
		tracepoint_put_raw(out, plan->identity.tid, plan->leaf, plan->index);
		break;
	case FIELD_BRANCH_STACK:
		put_branches(plan, out);
		break;
	case FIELD_REGS_USER:
	case FIELD_REGS_INTR:
		put_registers(plan, field, recipe->simd && field == FIELD_REGS_INTR, out);
		break;
	case FIELD_STACK_USER:
		buffer_u64(out, plan->event->attr.stack_user);
		buffer_fill(out, 0, plan->event->attr.stack_user);
		buffer_u64(out, plan->event->attr.stack_user);
		break;
	case FIELD_AUX:
		buffer_u64(out, AUX_SNAPSHOT_SIZE);
		buffer_fill(out, 0, AUX_SNAPSHOT_SIZE);
		break;
	case FIELD_DATA_SRC:
		buffer_u64(out, word_for(plan, field, 0) | region);
		break;
	case FIELD_IDENTIFIER:
	case FIELD_IP:
	case FIELD_TIME:
	case FIELD_ADDR:
	case FIELD_ID:
	case FIELD_STREAM_ID:
	case FIELD_PERIOD:
	case FIELD_WEIGHT:
	case FIELD_WEIGHT_STRUCT:
	case FIELD_TRANSACTION:
	case FIELD_PHYS_ADDR:
	case FIELD_CGROUP:
	case FIELD_DATA_PAGE_SIZE:
	case FIELD_CODE_PAGE_SIZE:
		buffer_u64(out, word_for(plan, field, 0));
		break;
	case FIELD_COUNT:
		break;
	}
}

static void build_sample(struct synthetic *synthetic, const struct plan *plan, struct buffer *out)
{
	const struct event *event = plan->event;

	record_begin(out, RECORD_SAMPLE, MISC_USER);
	for (size_t i = 0; i < FIELD_COUNT; i++)
		if (sample_has(&event->layout, sample_field_order[i]))
			put_field(synthetic, plan, sample_field_order[i], out);
	put_future_words(out,
			 event->attr.bits.sample_type & ~release_reference()->bits.sample_type);
	buffer_fill(out, 0, synthetic->recipe->grow);
}

static void build_deferred_frames(struct synthetic *synthetic, const struct plan *plan)
{
	struct buffer *out = &synthetic->record;

	record_begin(out, RECORD_CALLCHAIN_DEFERRED, MISC_USER);
	buffer_u64(out, plan->index + 1);
	buffer_u64(out, FRAMES);
	put_frames(plan, out);
	sample_put_trailer(&plan->event->layout, &plan->identity, out);
}

size_t synthetic_sample_size(struct synthetic *synthetic)
{
	struct plan plan = plan_sample(synthetic, 0);

	build_deferred_frames(synthetic, &plan);
	size_t deferred = synthetic->recipe->deferred ? synthetic->record.size : 0;

	build_sample(synthetic, &plan, &synthetic->record);
	return synthetic->record.size + deferred;
}

static void state_words(struct json_stream *json, const struct plan *plan, enum sample_field field,
			unsigned int count)
{
	if (!sample_has(&plan->event->layout, field))
		return;
	json_stream_open_array(json, sample_field_name(field));
	for (unsigned int i = 0; i < count; i++)
		json_stream_unsigned(json, NULL, word_for(plan, field, i));
	json_stream_close(json);
}

static void state_row(const struct synthetic *synthetic, const struct plan *plan, uint64_t member)
{
	static const enum sample_field words[] = { FIELD_TIME,		 FIELD_IP,
						   FIELD_ADDR,		 FIELD_PHYS_ADDR,
						   FIELD_DATA_PAGE_SIZE, FIELD_CODE_PAGE_SIZE };
	const struct sample_layout *layout = &plan->event->layout;
	struct json_stream *json = synthetic->listing;

	json_stream_begin_line(json);
	if (sample_has(layout, FIELD_TID))
		json_stream_unsigned(json, "tid", plan->identity.tid);
	if (sample_has(layout, FIELD_CPU))
		json_stream_unsigned(json, "cpu", plan->identity.cpu);
	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (sample_has(layout, words[i]))
			json_stream_unsigned(json, sample_field_name(words[i]),
					     word_for(plan, words[i], 0));
	if (sample_has(layout, FIELD_PERIOD))
		json_stream_unsigned(json, "period", PROFILE_PERIOD * (member + 1));
	if (sample_has(layout, FIELD_WEIGHT) || sample_has(layout, FIELD_WEIGHT_STRUCT))
		json_stream_unsigned(json, "weight",
				     word_for(plan,
					      sample_has(layout, FIELD_WEIGHT)
						      ? FIELD_WEIGHT
						      : FIELD_WEIGHT_STRUCT,
					      0));
	state_words(json, plan, FIELD_BRANCH_STACK, 2 * BRANCHES);
	state_words(json, plan, FIELD_REGS_USER, layout->user_regs);
	state_words(json, plan, FIELD_REGS_INTR, layout->intr_regs);
	if (sample_has(layout, FIELD_IP) && sample_has(layout, FIELD_TID)) {
		if (sample_has(layout, FIELD_CALLCHAIN)) {
			json_stream_open_array(json, "stack");
			json_stream_printable(json, NULL, function_names[plan->leaf]);
			json_stream_printable(json, NULL, function_names[RUN_JOB]);
			json_stream_printable(json, NULL, function_names[MAIN]);
			json_stream_close(json);
		}
		json_stream_printable(json, "function", function_names[plan->leaf]);
	}
	if (plan->event != synthetic->description.events.list)
		json_stream_unsigned(json, "event",
				     plan->event - synthetic->description.events.list);
	if (member)
		json_stream_unsigned(json, "member", member);
	if (synthetic->encoder.sample_wrapper)
		json_stream_unsigned(json, "inside", synthetic->encoder.sample_wrapper);
	json_stream_end_line(json);
}

static void spoil_plan(struct synthetic *synthetic, struct plan *plan)
{
	if (synthetic->recipe->encoding.damage == DAMAGE_SAMPLE_CPU)
		plan->identity.cpu = 99;
	if (synthetic->recipe->encoding.damage >= DAMAGE_SAMPLE_SIZE)
		synthetic->truth->malformed = true;
}

static void spoil_bytes(struct synthetic *synthetic)
{
	int id_offset = synthetic->description.events.id_offset;

	if (synthetic->recipe->encoding.damage == DAMAGE_SAMPLE_SIZE)
		buffer_resize(&synthetic->record, RECORD_HEADER_SIZE + 8);
	else if (synthetic->recipe->encoding.damage == DAMAGE_SAMPLE_ID)
		buffer_set_number(&synthetic->record, RECORD_HEADER_SIZE + id_offset, 8,
				  FIRST_ID - 1);
}

static bool advance_counter(struct synthetic *synthetic, const struct plan *plan,
			    struct error *error)
{
	if (!sample_has(&plan->event->layout, FIELD_READ))
		return true;
	uint64_t *ticks = map_insert(&synthetic->ticks, plan->identity.id);

	if (!ticks)
		return fail_memory(error);
	++*ticks;
	return true;
}

/*
 * No layout decodes a sample that is cut short, or one whose fields an unknown bit has shifted. So
 * the truth is told of the sample as it would be without that.
 */
static bool state_as_meant(struct synthetic *synthetic, struct plan plan, struct error *error)
{
	struct statement *statement = &synthetic->encoder.statement;

	if (!statement->json)
		return true;
	plan.is_as_meant = true;
	statement->meant.big_endian = synthetic->record.big_endian;
	build_sample(synthetic, &plan, &statement->meant);
	if (statement->meant.size == synthetic->record.size)
		buffer_resize(&statement->meant, 0);
	else
		record_end(&statement->meant);
	return !statement->meant.failed || fail_memory(error);
}

bool synthetic_put_sample(struct synthetic *synthetic, uint64_t index, struct error *error)
{
	struct encoder *encoder = &synthetic->encoder;
	struct plan plan = plan_sample(synthetic, index);
	bool is_middle = index == synthetic->recipe->samples / 2;
	uint64_t readable = synthetic->truth->samples;

	synthetic->now = plan.identity;
	if (is_middle)
		spoil_plan(synthetic, &plan);
	build_sample(synthetic, &plan, &synthetic->record);
	if (is_middle)
		spoil_bytes(synthetic);
	if (!state_as_meant(synthetic, plan, error) ||
	    !encoder_put(encoder, record_end(&synthetic->record), error))
		return false;
	/* A counter that advanced in a hidden sample would change the next period that is seen. */
	if (synthetic->truth->samples > readable) {
		if (!advance_counter(synthetic, &plan, error))
			return false;
		synthetic->truth->functions[plan.leaf].name = function_names[plan.leaf];
		synthetic->truth->functions[plan.leaf].samples++;
	}
	for (uint64_t member = 0; synthetic->listing && member < synthetic_group_size(synthetic);
	     member++)
		state_row(synthetic, &plan, member);
	if (!synthetic->recipe->deferred)
		return true;
	build_deferred_frames(synthetic, &plan);
	return encoder_put(encoder, record_end(&synthetic->record), error);
}
