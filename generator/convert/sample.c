/* Rebuilds a sample field by field, following its event's sample_plan. */
#include "generator/convert/steps.h"

#include "format/layouts/off_cpu.h"
#include "format/layouts/sample_parts.h"

/* The sample that is being rebuilt. */
struct rebuilding {
	struct conversion *job;
	const struct record *record;
	const struct sample_plan *plan;
	const struct sample_layout *from, *to;
	struct sample sample;
	/* Only if the plan copies these values. */
	struct off_cpu off_cpu;
	struct buffer *out;
};

/*
 * deliver_sample_value() takes a period to be a counter's advance. An old one keeps one last value
 * for all threads, so it needs the sum of their advances.
 */
static uint64_t sum_over_threads(struct rebuilding *work, uint64_t id, uint64_t value)
{
	uint64_t thread = scramble(BIT(32) | sample_identity_of(&work->sample).tid);
	uint64_t *last = map_insert(&work->job->thread_counts, id ^ thread);
	uint64_t *total = map_insert(&work->job->total_counts, id);

	if (!last || !total) {
		work->out->failed = true;
		return 0;
	}
	*total += value - *last;
	*last = value;
	return *total;
}

/* PERF_FORMAT_LOST comes last in each counter, so a shorter copy drops it. */
static void put_counters(struct rebuilding *work)
{
	struct cursor read = work->sample.fields[FIELD_READ];

	buffer_append(work->out, cursor_take(&read, work->from->read_head));
	while (read.left) {
		struct cursor counter = cursor_take(&read, work->from->read_each);
		uint64_t id = cursor_u64_at(counter, work->from->read_id_offset);
		uint64_t value = wire_get(counter, read_member, value);
		size_t start = work->out->size;

		buffer_append(work->out, cursor_take(&counter, work->to->read_each));
		if (work->plan->sums_threads)
			wire_set(work->out, start, read_member, value,
				 sum_over_threads(work, id, value));
	}
}

static void put_branches(struct rebuilding *work)
{
	struct branch_parts parts = sample_branch_parts(work->from, &work->sample);

	buffer_u64(work->out, parts.entries.left / WIRE_SIZE(perf_branch_entry));
	if (work->to->branch_index)
		buffer_append(work->out, parts.index);
	buffer_append(work->out, parts.entries);
	if (work->to->branch_counters)
		buffer_append(work->out, parts.counters);
}

static void put_registers(struct rebuilding *work, enum sample_field field)
{
	struct register_parts parts = sample_register_parts(work->from, &work->sample, field);

	if (work->from->simd == work->to->simd) {
		buffer_append(work->out, work->sample.fields[field]);
		return;
	}
	buffer_u64(work->out, parts.abi);
	buffer_append(work->out, parts.registers);
}

/*
 * An old add_callchain_ip() discards a chain with a context that it does not know, so
 * PERF_CONTEXT_USER takes the place of PERF_CONTEXT_USER_DEFERRED.
 */
static void put_merged_chain(struct rebuilding *work)
{
	const struct deferred_part *user = &work->job->user;
	struct cursor frames =
		wire_from(work->sample.fields[FIELD_CALLCHAIN], ip_callchain, callchain);
	struct cursor user_frames = buffer_view(&user->frames);
	size_t start = work->out->size, room = sample_room_for_frames(work->record);

	buffer_u64(work->out, 0);
	buffer_append(work->out, cursor_take(&frames, frames.left - DEFERRED_TAIL_SIZE));
	if (user->has_frames) {
		buffer_u64(work->out, (uint64_t)CONTEXT_USER);
		/* The survey of the samples has stated the loss of the frames that do not fit. */
		buffer_append(work->out, user_frames.left > room ? cursor_take(&user_frames, room)
								 : user_frames);
	}
	wire_set(work->out, start, ip_callchain, nr,
		 (work->out->size - start) / sizeof(uint64_t) - 1);
	conversion_note(work->job, work->record, frames,
			user->has_frames ? "deferred user call chain merged into the sample"
					 : "dropped the cookie of a deferred user call chain that "
					   "is not in the recording");
}

/* Returns false for a field that the raw data has no value for. */
static bool put_off_cpu_value(struct rebuilding *work, enum sample_field field)
{
	switch (field) {
	case FIELD_IP:
		buffer_u64(work->out, work->off_cpu.ip);
		return true;
	case FIELD_TID:
		buffer_u32(work->out, work->off_cpu.pid);
		buffer_u32(work->out, work->off_cpu.tid);
		return true;
	case FIELD_PERIOD:
		buffer_u64(work->out, work->off_cpu.period);
		return true;
	case FIELD_CALLCHAIN:
		buffer_append(work->out, work->off_cpu.callchain);
		return true;
	case FIELD_CGROUP:
		buffer_u64(work->out, work->off_cpu.cgroup);
		return true;
	default:
		return false;
	}
}

static void put_field(struct rebuilding *work, enum sample_field field)
{
	if (work->plan->copies_off_cpu && put_off_cpu_value(work, field))
		return;
	if (field == FIELD_CALLCHAIN && work->plan->merges_chains &&
	    sample_is_deferred(work->record->event, &work->sample))
		put_merged_chain(work);
	else if (field == FIELD_READ)
		put_counters(work);
	else if (field == FIELD_BRANCH_STACK)
		put_branches(work);
	else if (field == FIELD_REGS_USER || field == FIELD_REGS_INTR)
		put_registers(work, field);
	else if (field == FIELD_WEIGHT)
		buffer_u64(work->out, sample_weight(&work->sample));
	else
		buffer_append(work->out, work->sample.fields[field]);
}

bool sample_rewrite(struct conversion *job, const struct record *record, struct cursor *bytes,
		    struct error *error)
{
	const struct sample_plan *plan = sample_plan_of(job, record->event);
	struct rebuilding work = { job,		  record,
				   plan,	  &record->event->layout,
				   &plan->layout, .out = &job->scratch };

	sample_split(work.from, record->body, &work.sample);
	if (plan->copies_off_cpu)
		off_cpu_read(&work.sample, &work.off_cpu);
	record_begin(work.out, RECORD_SAMPLE, record->misc);
	for (size_t i = 0; i < FIELD_COUNT; i++)
		if (sample_has(work.to, sample_field_order[i]))
			put_field(&work, sample_field_order[i]);
	buffer_align(work.out, 8);
	if (work.out->size > RECORD_MAX_SIZE)
		return refuse(error, "a rewritten sample would have more than %d bytes",
			      RECORD_MAX_SIZE);
	*bytes = record_end(work.out);
	if (plan->sums_threads)
		conversion_note(job, record, *bytes,
				"per-thread counter values rewritten as totals, so that the target "
				"computes the right periods");
	if (plan->copies_off_cpu)
		conversion_note(job, record, *bytes,
				"off-CPU thread, period and call chain copied from the raw data");
	if (plan->drops_fields)
		conversion_note(job, record, *bytes,
				"rewritten without the fields that the target does not know");
	return true;
}
