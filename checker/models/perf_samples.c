/*
 * Replays evsel__parse_sample(), and what machines__deliver_event() and deliver_sample_value() then
 * do with a sample. delivery.c produces the resulting samples.
 */
#include "checker/models/perf.h"

#include "checker/models/reading.h"
#include "format/layouts/off_cpu.h"
#include "format/read/deferred.h"
#include "format/read/inspect.h"

/*
 * perf_event__all64_swap() swaps a sample as 64-bit words, which exchanges the 32-bit halves of
 * each. evsel__parse_sample() undoes that if evsel->needs_swap is set, and only the attrs of a
 * file get that flag.
 */
bool perf_swaps_halves(const struct model *model)
{
	return model->recording->big_endian && model->recording->mode == MODE_PIPE &&
	       model_has(model, ROW_PIPE_HALVES_SWAPPED);
}

uint32_t perf_cpu_limit(const struct model *model)
{
	uint32_t cpus = perf_state_of(model)->cpus_available;

	if (!model_has(model, ROW_CPU_CLAMP))
		return UINT32_MAX;
	return cpus && cpus < PERF_MAX_NR_CPUS ? cpus : PERF_MAX_NR_CPUS;
}

/* evlist__deliver_deferred_callchain() parses a waiting sample anew, and so undoes the clamp. */
static bool is_parsed_again(const struct record *record)
{
	struct sample sample;

	return sample_split(&record->event->layout, record->body, &sample) &&
	       sample_is_deferred(record->event, &sample);
}

void perf_distort_identity(const struct model *model, const struct record *record,
			   const struct sample *sample, struct sample_identity *identity)
{
	if (perf_swaps_halves(model)) {
		identity->tid = identity->pid;
		identity->cpu = wire_get(sample->fields[FIELD_CPU], sample_cpu, res);
	}
	if (identity->cpu >= perf_cpu_limit(model) && identity->cpu != UINT32_MAX &&
	    !is_parsed_again(record))
		identity->cpu = 0;
}

#define UNCOUNTED_CPUS \
	"a pipe that has no NRCPUS feature and was recorded on a machine with more CPUs than " \
	"this one"

/* perf_env__nr_cpus_avail() fills in this machine's number the first time that it is asked. */
static bool may_count_own_cpus(const struct model *model)
{
	return model_has(model, ROW_CPU_CLAMP) && !model->recording->facts.cpus_available;
}

void perf_check_trailer_cpus(struct model *model)
{
	uint32_t cpus = model->counts->trailer_cpus[perf_swaps_halves(model)];

	if (cpus > perf_cpu_limit(model))
		model_warn(model, NOTICE_OTHER, REASON_CPU_OUT_OF_RANGE);
	else if (may_count_own_cpus(model) && cpus > model_cpus_beyond_doubt(model->recording))
		model_give_up(model, UNCOUNTED_CPUS,
			      (struct place){ 0, model->recording->data.offset });
}

/*
 * perf_session__deliver_event() replaces a CPU beyond its limit by CPU 0. Without that, an old
 * machine__resolve() looks for the CPU's socket outside env.cpu.
 */
static void check_cpu(struct model *model, const struct record *record)
{
	const struct perf_state *perf = perf_state_of(model);
	const struct event *event = record->event;
	enum reason reason = record->flaw ? REASON_CPU_OUT_OF_RANGE : REASON_CPU_LIMIT;

	if (!inspect_cpu_in_range(event, record->body, perf_cpu_limit(model))) {
		model_warn(model, NOTICE_OTHER, reason);
		if (!is_parsed_again(record))
			model_lose(model, OUTCOME_WRONG, reason, record->place);
	} else if (may_count_own_cpus(model) &&
		   !inspect_cpu_in_range(event, record->body,
					 model_cpus_beyond_doubt(model->recording))) {
		model_give_up(model, UNCOUNTED_CPUS, record->place);
	} else if (perf->has_cpu_ids && record->flaw == CAUSE_CPU_OUT_OF_RANGE &&
		   inspect_cpu_in_range(event, record->body, BIT(31))) {
		model_stop(model, OUTCOME_ERRATIC, reason, record->place);
	}
}

static bool halves_differ(const struct record *record, enum sample_field field)
{
	int offset = sample_field_offset(&record->event->layout, field);

	if (offset < 0)
		return false;
	uint64_t word = cursor_u64_at(record->body, offset);

	return word >> 32 != (uint32_t)word;
}

/* A release that misreads the size of a counter's entry takes other words for the ids. */
static void check_misread_counters(struct model *model, const struct record *record)
{
	struct sample_layout layout = event_layout_for(record->event, &model->release);
	struct sample sample;

	if (!sample_has(&layout, FIELD_READ) || !layout.read_id ||
	    !sample_split(&layout, record->body, &sample))
		return;
	struct cursor values = cursor_from(sample.fields[FIELD_READ], layout.read_head);

	while (values.left) {
		uint64_t id = cursor_u64_at(cursor_take(&values, layout.read_each),
					    layout.read_id_offset);

		if (!map_find(&model->recording->events.index_by_id, id))
			model_warn(model, NOTICE_OTHER, REASON_UNKNOWN_COUNTER);
	}
}

/* With the halves exchanged, the first bytes of PERF_SAMPLE_RAW are taken for its size. */
static enum outcome outcome_of_swapped_raw(const struct record *record)
{
	struct sample sample;

	sample_split(&record->event->layout, record->body, &sample);
	uint32_t size = (uint32_t)cursor_u64_at(sample.fields[FIELD_RAW], 0);

	return size > record->size ? OUTCOME_REFUSED : OUTCOME_ERRATIC;
}

/* Replays evsel__parse_sample(). */
void perf_take_doubtful_sample(struct model *model, const struct record *record)
{
	enum sample_reading reading = READS_RIGHT;

	if (perf_swaps_halves(model) && sample_has(&record->event->layout, FIELD_RAW)) {
		model_stop(model, outcome_of_swapped_raw(record), REASON_HALVES_SWAPPED,
			   record->place);
		return;
	}
	if (model_may_misread(model, record->event))
		reading = model_read_sample(model, record);
	if (reading == READS_SHIFTED)
		check_misread_counters(model, record);
	if (reading == READS_PAST_END)
		model_stop(model, OUTCOME_REFUSED, REASON_UNKNOWN_SAMPLE_LAYOUT, record->place);
	else if (reading == READS_SHIFTED)
		model_lose(model, OUTCOME_WRONG, REASON_UNKNOWN_SAMPLE_LAYOUT, record->place);
	else if (perf_swaps_halves(model) &&
		 (halves_differ(record, FIELD_TID) || halves_differ(record, FIELD_CPU)))
		model_lose(model, OUTCOME_WRONG, REASON_HALVES_SWAPPED, record->place);
	else if (!perf_swaps_halves(model))
		check_cpu(model, record);
}

/* The last fields, which evsel__parse_sample() reads with no check that they are there. */
#define UNCHECKED_FIELDS \
	(BIT(FIELD_PHYS_ADDR) | BIT(FIELD_CGROUP) | BIT(FIELD_DATA_PAGE_SIZE) | \
	 BIT(FIELD_CODE_PAGE_SIZE))

void perf_meet_bad_sample(struct model *model, const struct record *record)
{
	struct event checked = *record->event;
	struct sample_layout own = event_layout_for(&checked, &model->release);

	if (!sample_has(&own, FIELD_AUX))
		checked.attr.bits.sample_type &= ~UNCHECKED_FIELDS;
	struct sample_layout before_unchecked = event_layout_for(&checked, &model->release);

	/* __set_offcpu_sample() checks the raw data. */
	if (checked.is_off_cpu && model_has(model, ROW_OFF_CPU_RAW)) {
		model_stop_at_flaw(model, OUTCOME_REFUSED, record);
		return;
	}
	/* evsel__parse_sample() swaps the raw data before it checks its size. */
	if (record->body.big_endian && sample_has(&own, FIELD_RAW))
		model_stop_at_flaw(model, OUTCOME_ERRATIC, record);
	else if (sample_fits(&own, record->body) || perf_swaps_halves(model))
		model_give_up(model,
			      "a sample that is too short, and that this release parses with a "
			      "different layout",
			      record->place);
	else if (sample_fits(&before_unchecked, record->body))
		model_stop(model, OUTCOME_ERRATIC, REASON_READS_PAST_RECORD, record->place);
	else
		model_stop_at_flaw(model, OUTCOME_REFUSED, record);
}

/* Whether perf_session__queue_event() takes the samples, to sort them by their times. */
static bool queues_samples(const struct events *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (!sample_has(&events->list[i].layout, FIELD_TIME) ||
		    !attr_has_flag(&events->list[i].attr, ATTR_FLAG(sample_id_all)))
			return false;
	return true;
}

/* Replays deliver_sample_value() and deliver_sample_group(). */
static void weigh_counter_reads(struct model *model)
{
	const struct counter_reads *reads = &model->counts->reads;

	if (reads->out_of_order.count) {
		model_give_up(model, "counter values that are not in time order",
			      reads->out_of_order.places[0]);
		return;
	}
	if (reads->empty_groups.count) {
		/*
		 * It fails. An old perf says so only if the sample leaves its queue before the last
		 * flush, and without rounds no queued sample does.
		 */
		bool says_so = model_has(model, ROW_QUEUE_ERROR);

		model->refuses_in_silence = !says_so &&
					    !model->counts->records[RECORD_FINISHED_ROUND] &&
					    queues_samples(&model->recording->events);
		model_stop(model,
			   says_so || model->refuses_in_silence ? OUTCOME_REFUSED : OUTCOME_ERRATIC,
			   REASON_EMPTY_GROUP, reads->empty_groups.places[0]);
		return;
	}
	if (reads->unknown_ids.count)
		model_warn(model, NOTICE_OTHER, REASON_UNKNOWN_COUNTER);
	if (model_has(model, ROW_THREAD_COUNTS))
		return;
	if (reads->altered_by_thread.count)
		model_lose(model, OUTCOME_WRONG, REASON_THREAD_COUNTS,
			   reads->altered_by_thread.places[0]);
	if (reads->hidden_by_thread.count)
		model_lose(model, OUTCOME_PARTIAL, REASON_THREAD_COUNTS,
			   reads->hidden_by_thread.places[0]);
}

#define BPF_OUTPUT_FIELDS (BIT(FIELD_RAW) | BIT(FIELD_TIME) | BIT(FIELD_CPU) | BIT(FIELD_PERIOD))

/* Names what the samples of an event have that the model cannot follow, or returns NULL. */
static const char *unmodelled_event(const struct model *model, const struct event *event)
{
	if (event_reads_without_id(event))
		return "counter values without ids, in an event that perf has not checked";
	if (event->attr.type == EVENT_TRACEPOINT && !event->has_format &&
	    model_has(model, ROW_TRACEEVENT))
		return "samples of a tracepoint whose format the pipe does not hold";
	/* An old evsel__new_idx() adds these fields to the attr that it has read. */
	if (event->attr.type == EVENT_SOFTWARE && event->attr.config == SOFTWARE_BPF_OUTPUT &&
	    model_has(model, ROW_BPF_OUTPUT_FORCED) && BPF_OUTPUT_FIELDS & ~event->layout.fields)
		return "a bpf-output event whose samples lack raw data, time, CPU or period";
	if (event->is_off_cpu && model->recording->big_endian)
		return "off-CPU samples of the other byte order";
	return NULL;
}

/*
 * perf script chooses its columns by attr.type. For a type that the kernel gave to a PMU, its
 * process_attr() leaves them out, and so did an old perf_session__check_output_opt().
 */
static bool script_omits_fields(const struct model *model, const struct event *event)
{
	if (model->command != COMMAND_SCRIPT || !attr_has_pmu_type(&event->attr))
		return false;
	return model->recording->mode == MODE_PIPE || !model_has(model, ROW_SCRIPT_PMU_TYPES);
}

/* perf_event__attr_swap() leaves out the mask, by which perf script -F iregs names the values. */
static bool script_misnames_registers(const struct model *model, const struct event *event)
{
	uint64_t mask =
		wire_get(buffer_view(&event->attr_bytes), perf_event_attr, sample_regs_intr);

	return model->command == COMMAND_SCRIPT && model->recording->big_endian &&
	       sample_has(&event->layout, FIELD_REGS_INTR) && mask != __builtin_bswap64(mask);
}

static void weigh_events(struct model *model)
{
	const struct events *events = &model->recording->events;
	struct place start = { 0, model->recording->data.offset };

	for (size_t i = 0; model->running && i < events->count; i++) {
		const struct event *event = &events->list[i];

		if (event->samples && unmodelled_event(model, event))
			model_give_up(model, unmodelled_event(model, event), start);
		else if (event->samples && script_omits_fields(model, event))
			model_stop(model, OUTCOME_ERRATIC, REASON_PMU_TYPE, start);
		else if (event->samples && script_misnames_registers(model, event))
			model_lose(model, OUTCOME_WRONG, REASON_REGS_UNSWAPPED, start);
		else if (event->samples && event->attr.type == EVENT_TRACEPOINT &&
			 !model_has(model, ROW_TRACEEVENT))
			model_lose(model, OUTCOME_WRONG, REASON_NO_TRACEEVENT, start);
	}
}

void perf_finish_samples(struct model *model)
{
	const struct counts *counts = model->counts;
	const struct events *events = &model->recording->events;
	struct place start = { 0, model->recording->data.offset };

	/* evlist__event2evsel() goes by one id, and machines__deliver_event() by the other. */
	if (counts->ids_differ.count && events->count > 1)
		model_give_up(
			model,
			"a sample whose PERF_SAMPLE_ID differs from its PERF_SAMPLE_IDENTIFIER",
			counts->ids_differ.places[0]);
	else if (counts->odd_raw.count)
		model_give_up(model, "unpadded raw sample data of the other byte order",
			      counts->odd_raw.places[0]);
	else if (counts_samples(counts) && !events_agree(events))
		model_give_up(model, "events whose samples have the id at different offsets",
			      start);
	else if (counts->guest_samples && perf_state_of(model)->has_guests)
		model_give_up(model, "guest samples that perf inject has merged in", start);
	else
		weigh_events(model);
	if (model->running)
		weigh_counter_reads(model);
	if (model->running && counts->off_cpu_in_raw.count && !model_has(model, ROW_OFF_CPU_RAW))
		model_lose(model, OUTCOME_WRONG, REASON_OFF_CPU, counts->off_cpu_in_raw.places[0]);
	/* thread__find_map() filters them out unless perf_guest is set. */
	if (model->running && counts->guest_samples)
		model_lose(model, OUTCOME_PARTIAL, REASON_GUEST_SAMPLES, start);
}
