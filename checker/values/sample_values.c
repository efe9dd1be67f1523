/*
 * Digests the meaning of a sample's fields, which is not always the number that is stored in them.
 */
#include "checker/values/sample_values.h"

#include "format/layouts/off_cpu.h"
#include "format/layouts/sample_parts.h"

struct reading {
	struct value_state *state;
	const struct event *event;
	const struct sample_layout *layout;
	struct sample sample;
	/* A hash of the sample's event and time. */
	uint64_t owner;
};

static void add(const struct reading *reading, unsigned int kind, uint64_t value)
{
	digests_add(reading->state->digests, kind, reading->owner, value);
}

/* Begins with the outermost frame, so that `outer` can be the hash of frames that lie elsewhere. */
static uint64_t hash_frames(struct cursor frames, uint64_t outer)
{
	for (size_t end = frames.left; end >= sizeof(uint64_t); end -= sizeof(uint64_t))
		outer = hash_word(outer, cursor_u64_at(frames, end - sizeof(uint64_t)));
	return outer;
}

static uint64_t hash_call_chain(const struct reading *reading)
{
	const struct value_state *state = reading->state;
	struct cursor frames =
		wire_from(reading->sample.fields[FIELD_CALLCHAIN], ip_callchain, callchain);

	if (!release_knows_record(state->release, RECORD_CALLCHAIN_DEFERRED) ||
	    !sample_is_deferred(reading->event, &reading->sample))
		return hash_frames(frames, 0);
	uint64_t user = 0;

	if (state->user.has_frames)
		user = hash_word(hash_frames(buffer_view(&state->user.frames), 0),
				 (uint64_t)CONTEXT_USER);
	return hash_frames(cursor_take(&frames, frames.left - DEFERRED_TAIL_SIZE), user);
}

/* What a counter's value means is its advance, which perf shows as a period of that counter. */
static bool add_counters(const struct reading *reading)
{
	struct value_state *state = reading->state;
	const struct sample_layout *layout = reading->layout;
	struct cursor read = reading->sample.fields[FIELD_READ];
	uint64_t times = hash_bytes(cursor_take(&read, layout->read_head)), thread = 0;

	if (event_counts_by_thread(reading->event) &&
	    release_has(state->release, ROW_THREAD_COUNTS))
		thread = scramble(BIT(32) | sample_identity_of(&reading->sample).tid);
	while (read.left) {
		struct cursor counter = cursor_take(&read, layout->read_each);
		uint64_t value = cursor_u64(&counter);
		struct cursor own_times =
			cursor_take(&counter, layout->read_id_offset - sizeof(value));
		uint64_t id = cursor_u64(&counter), owner = hash_word(reading->owner, id);
		uint64_t *last = map_insert(&state->counts, id ^ thread);

		if (!last)
			return false;
		digests_add(state->digests, FIELD_PERIOD, owner, value - *last);
		digests_add(state->digests, FIELD_READ, owner,
			    hash_word(times, hash_bytes(own_times)));
		digests_add(state->digests, VALUE_LOST_COUNTS, owner, hash_bytes(counter));
		*last = value;
	}
	return true;
}

/* The five values that an off-CPU sample has in its raw data. */
static bool add_main_values(const struct reading *reading)
{
	const struct sample *sample = &reading->sample;
	struct sample_identity identity = sample_identity_of(sample);
	struct off_cpu values = { .pid = identity.pid,
				  .tid = identity.tid,
				  .ip = sample_word(sample, FIELD_IP),
				  .period = reading->event->attr.period,
				  .cgroup = sample_word(sample, FIELD_CGROUP) };
	uint64_t chain = hash_call_chain(reading);

	if (sample_has(reading->layout, FIELD_PERIOD))
		values.period = sample_word(sample, FIELD_PERIOD);
	if (reading->event->is_off_cpu && release_has(reading->state->release, ROW_OFF_CPU_RAW) &&
	    off_cpu_read(sample, &values))
		chain = hash_frames(wire_from(values.callchain, ip_callchain, callchain), 0);
	add(reading, FIELD_IP, values.ip);
	add(reading, FIELD_TID, (uint64_t)values.pid << 32 | values.tid);
	add(reading, FIELD_CALLCHAIN, chain);
	if (sample_has(reading->layout, FIELD_CGROUP))
		add(reading, FIELD_CGROUP, values.cgroup);
	if (sample_has(reading->layout, FIELD_READ) && reading->layout->read_id)
		return add_counters(reading);
	add(reading, FIELD_PERIOD, values.period);
	add(reading, FIELD_READ, hash_bytes(sample->fields[FIELD_READ]));
	return true;
}

static void add_branches(const struct reading *reading)
{
	struct branch_parts parts = sample_branch_parts(reading->layout, &reading->sample);

	add(reading, FIELD_BRANCH_STACK, hash_bytes(parts.entries));
	add(reading, VALUE_BRANCH_COUNTERS, hash_bytes(parts.counters));
	/* The kernel gives -1 as the index if the hardware has none. */
	if (cursor_u64_at(parts.index, 0) != UINT64_MAX)
		add(reading, VALUE_BRANCH_INDEX, cursor_u64_at(parts.index, 0));
}

static void add_other_field(const struct reading *reading, enum sample_field field)
{
	const struct sample *sample = &reading->sample;

	if (field == FIELD_BRANCH_STACK) {
		add_branches(reading);
	} else if (field == FIELD_REGS_USER || field == FIELD_REGS_INTR) {
		struct register_parts parts = sample_register_parts(reading->layout, sample, field);

		add(reading, field, hash_word(parts.abi, hash_bytes(parts.registers)));
		add(reading, VALUE_SIMD, hash_bytes(parts.simd));
	} else if (field == FIELD_WEIGHT_STRUCT) {
		add(reading, FIELD_WEIGHT, sample_weight(sample));
		add(reading, field, sample_word(sample, field) - sample_weight(sample));
	} else if (field == FIELD_WEIGHT) {
		add(reading, field, sample_weight(sample));
	} else {
		add(reading, field, hash_bytes(sample->fields[field]));
	}
}

#define MAIN_FIELDS \
	(BIT(FIELD_IP) | BIT(FIELD_TID) | BIT(FIELD_CALLCHAIN) | BIT(FIELD_CGROUP) | \
	 BIT(FIELD_PERIOD) | BIT(FIELD_READ))

bool sample_values_add(struct value_state *state, const struct record *record)
{
	size_t index = events_index_of(&state->recording->events, record->event);
	struct reading reading;

	/* There is no initialiser, since clearing the sample would cost as much as reading it. */
	reading.state = state;
	reading.event = record->event;
	reading.layout = &state->layouts[index];
	if (!sample_split(reading.layout, record->body, &reading.sample))
		return true;
	reading.owner = hash_word(index, sample_word(&reading.sample, FIELD_TIME));
	add(&reading, VALUE_SAMPLES, BIT(16) | record->misc);
	for (uint64_t left = reading.layout->fields & ~MAIN_FIELDS; left; left &= left - 1)
		add_other_field(&reading, __builtin_ctzll(left));
	return add_main_values(&reading);
}
