/*
 * Streams a recording once. Every record is checked and counted, but a model is shown only those
 * that it could react to, and runs of plain samples go through a tight loop of their own.
 */
#include "checker/walk.h"

#include <errno.h>
#include <stdlib.h>

#include "checker/models/reading.h"
#include "checker/output/trace.h"
#include "format/read/inspect.h"
#include "format/read/stream.h"
#include "support/scoped.h"

/* The state of one walk_run(). */
struct pass {
	struct walk *walk;
	/* The models that have not stopped. The others cost nothing further. */
	struct model **running;
	size_t running_count;
	/* By type: some running model wants even the sound records. */
	bool wanted_types[RECORD_TYPE_END];
	/* By the index of an event: some running model wants even its sound samples. */
	bool *wanted_events;
	size_t event_count;
	bool any_event_wanted;
	/* That of the events, when they were last weighed. */
	uint64_t revision;
};

static void weigh_event(struct pass *pass, size_t index)
{
	const struct event *event = &pass->walk->recording->events.list[index];
	/* The fast path does not look into raw data. */
	bool wanted = pass->wanted_types[RECORD_SAMPLE] || event->is_off_cpu;

	for (size_t i = 0; i < pass->running_count && !wanted; i++)
		wanted = model_may_misread(pass->running[i], event);
	pass->wanted_events[index] = wanted;
	if (wanted)
		pass->any_event_wanted = true;
}

/* In pipe mode, each PERF_RECORD_HEADER_ATTR adds an event. */
static bool weigh_new_events(struct pass *pass, struct error *error)
{
	while (pass->event_count < pass->walk->recording->events.count) {
		if (!array_grow(&pass->wanted_events, pass->event_count,
				sizeof(*pass->wanted_events)))
			return fail_memory(error);
		weigh_event(pass, pass->event_count++);
	}
	return true;
}

/* Asks the models that are still running what they need to be shown. */
static void regroup(struct pass *pass)
{
	struct walk *walk = pass->walk;

	pass->running_count = 0;
	memset(pass->wanted_types, 0, sizeof(pass->wanted_types));
	for (size_t i = 0; i < walk->model_count; i++) {
		struct model *model = &walk->models[i];

		if (!model->running)
			continue;
		pass->running[pass->running_count++] = model;
		for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
			if (model_wants_type(model, type))
				pass->wanted_types[type] = true;
	}
	pass->any_event_wanted = false;
	pass->revision = walk->recording->events.revision;
	for (size_t i = 0; i < pass->event_count; i++)
		weigh_event(pass, i);
}

static void offer(struct pass *pass, const struct record *record)
{
	bool any_stopped = false;

	for (size_t i = 0; i < pass->running_count; i++) {
		model_offer(pass->running[i], record);
		if (!pass->running[i]->running)
			any_stopped = true;
	}
	if (any_stopped)
		regroup(pass);
}

static bool is_wanted(const struct pass *pass, const struct record *record)
{
	if (record->flaw || record->size % 8 || record->type >= RECORD_TYPE_END)
		return true;
	if (record->type != RECORD_SAMPLE)
		return pass->wanted_types[record->type];
	if (misc_is_guest(record->misc))
		return true;
	size_t index = events_index_of(&pass->walk->recording->events, record->event);

	return index >= pass->event_count || pass->wanted_events[index];
}

/*
 * The fast path. It consumes sound samples that no model wants for as long as they come, and
 * returns their number. It makes every check that inspect_record() makes of a sample, and leaves
 * the first record that fails one to the slow path.
 */
static inline uint64_t consume_in_order(const struct pass *pass, struct cursor *buffered,
					bool big_endian)
{
	const struct recording *recording = pass->walk->recording;
	const struct events *events = &recording->events;
	const bool *wanted = pass->any_event_wanted ? pass->wanted_events : NULL;
	uint32_t cpus = recording->facts.cpus_available;
	struct cursor unread = cursor_over(buffered->at, buffered->left, big_endian);
	uint64_t count = 0;

	for (;; count++) {
		struct cursor rest = unread;
		struct record_header header = record_header_read(&rest);

		if (header.type != RECORD_SAMPLE || header.size % 8 ||
		    header.size < RECORD_HEADER_SIZE || misc_is_guest(header.misc))
			break;
		struct cursor body = cursor_take(&rest, header.size - RECORD_HEADER_SIZE);

		if (body.overrun)
			break;
		struct event *event = events_for_sample(events, body);

		if (!event || (wanted && wanted[events_index_of(events, event)]))
			break;
		if (!sample_fits(&event->layout, body) || !inspect_cpu_in_range(event, body, cpus))
			break;
		event->samples++;
		unread = rest;
	}
	cursor_skip(buffered, buffered->left - unread.left);
	return count;
}

/*
 * This is flattened so that the cursors stay in registers, and so that each of the two copies of
 * the loop has a constant byte order.
 */
static __attribute__((flatten, noinline)) uint64_t consume_samples(const struct pass *pass,
								   struct cursor *buffered)
{
	if (buffered->big_endian)
		return consume_in_order(pass, buffered, true);
	return consume_in_order(pass, buffered, false);
}

static void run_fast_path(const struct pass *pass, struct stream *stream)
{
	struct cursor *buffered = stream_buffered(stream);
	struct counts *counts = &pass->walk->counts;
	bool misaligned = !stream->wrapper && window_offset(&stream->window) % 8;

	/* The first few misaligned records take the slow path, which notes their offsets. */
	if (!buffered || (misaligned && counts->misaligned.count < FINDING_PLACES))
		return;
	uint64_t count = consume_samples(pass, buffered);

	counts->records[RECORD_SAMPLE] += count;
	counts->samples[stream->wrapper != 0][stream->part != 0] += count;
	if (misaligned)
		counts->misaligned.count += count;
}

static bool take_record(struct pass *pass, struct record *record, struct error *error)
{
	struct walk *walk = pass->walk;

	if (!inspect_record(walk->recording, record, error) || !weigh_new_events(pass, error))
		return false;
	/* An event's name and its group decide how its samples are read. */
	if (pass->revision != walk->recording->events.revision)
		regroup(pass);
	/*
	 * The record is counted afterwards, so that a model that stops at a sample has not read
	 * it.
	 */
	if (is_wanted(pass, record))
		offer(pass, record);
	counts_add(&walk->counts, record);
	if (record->type == RECORD_SAMPLE && record->event)
		record->event->samples++;

	if (walk->trace) {
		trace_record(walk->trace, walk->recording, record);
		trace_reactions(walk->trace, walk->models, walk->release_count);
		if (ferror(walk->trace))
			return fail_errno(error, "cannot write the trace");
	}
	if (walk->symbols && !symbols_take(walk->symbols, record, error))
		return false;
	if (walk->listing && !listing_take(walk->listing, record, error))
		return false;
	if (walk->observer && !walk->observer->take(walk->observer->context, record, error))
		return false;
	return true;
}

static bool walk_part(struct pass *pass, uint32_t part, struct error *error)
{
	struct walk *walk = pass->walk;
	bool has_fast_path = !walk->trace && !walk->symbols && !walk->listing && !walk->observer;
	SCOPED(stream_close) struct stream stream = { 0 };

	if (!stream_open(&stream, walk->recording, part, error))
		return false;
	for (;;) {
		struct record record;

		if (has_fast_path)
			run_fast_path(pass, &stream);
		enum step step = stream_next(&stream, &record, error);

		if (step == STEP_END)
			break;
		if (step == STEP_ERROR || !take_record(pass, &record, error))
			return false;
	}
	if (stream.unpacker.largest_yield > walk->counts.largest_yield)
		walk->counts.largest_yield = stream.unpacker.largest_yield;
	return true;
}

static bool walk_parts(struct pass *pass, struct error *error)
{
	const struct recording *recording = pass->walk->recording;

	regroup(pass);
	if (!weigh_new_events(pass, error))
		return false;
	for (uint32_t part = 0; recording->has_records && part < recording->part_count; part++)
		if (!walk_part(pass, part, error))
			return false;
	return true;
}

static bool walk_records(struct walk *walk, struct error *error)
{
	struct pass pass = { .walk = walk };

	/* There is one spare, since calloc() may return NULL for a size of zero. */
	pass.running = calloc(walk->model_count + 1, sizeof(struct model *));
	if (!pass.running)
		return fail_memory(error);
	bool ok = walk_parts(&pass, error);

	free(pass.running);
	free(pass.wanted_events);
	return ok;
}

bool walk_run(struct walk *walk, struct error *error)
{
	for (size_t i = 0; i < walk->model_count; i++)
		model_open(&walk->models[i], walk->recording, &walk->counts);
	if (walk->trace) {
		trace_header(walk->trace, walk->recording);
		trace_reactions(walk->trace, walk->models, walk->release_count);
	}

	progress_begin(walk->progress, walk->trace ? NULL : "reading",
		       recording_size(walk->recording));
	if (!walk_records(walk, error))
		return false;
	progress_clear(walk->progress);

	if (walk->listing && !listing_finish(walk->listing, error))
		return false;
	if (walk->observer && !walk->observer->finish(walk->observer->context, error))
		return false;
	for (size_t i = 0; i < walk->model_count; i++)
		model_finish(&walk->models[i]);
	if (walk->symbols)
		return symbols_finish(walk->symbols, error);
	return true;
}

void walk_free(struct walk *walk)
{
	counts_free(&walk->counts);
	recording_close(walk->recording);
}
