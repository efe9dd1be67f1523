#include "checker/walk.h"

#include <errno.h>
#include <stdlib.h>

#include "checker/output/trace.h"
#include "format/read/inspect.h"
#include "format/read/stream.h"

struct pass {
	struct walk *walk;
	/* A model that has stopped costs nothing further. */
	struct model **running;
	size_t running_count;
	/* Types that they all simply deliver, unless something is odd about the record. */
	bool ordinary[RECORD_TYPE_END];
};

static void weigh_event(const struct pass *pass, struct event *event)
{
	event->contested = !pass->ordinary[RECORD_SAMPLE];
	for (size_t i = 0; i < pass->running_count && !event->contested; i++)
		event->contested = model_contests(pass->running[i], event);
}

/* Works out anew what the models that are still running need to be shown. */
static void regroup(struct pass *pass)
{
	struct walk *walk = pass->walk;
	struct events *events = &walk->recording->events;

	pass->running_count = 0;
	for (size_t i = 0; i < walk->model_count; i++)
		if (walk->models[i].running)
			pass->running[pass->running_count++] = &walk->models[i];
	for (uint32_t type = 0; type < RECORD_TYPE_END; type++) {
		pass->ordinary[type] = type < RECORD_FIRST_USER || type == RECORD_FINISHED_ROUND;
		for (size_t i = 0; i < pass->running_count; i++)
			pass->ordinary[type] &=
				release_knows_record(&pass->running[i]->release, type);
	}
	if (walk->recording->big_endian)
		pass->ordinary[RECORD_KSYMBOL] = pass->ordinary[RECORD_BPF_EVENT] = false;
	for (size_t i = 0; i < events->count; i++)
		weigh_event(pass, &events->list[i]);
}

static void offer(struct pass *pass, const struct record *record)
{
	bool any_stopped = false;

	for (size_t i = 0; i < pass->running_count; i++) {
		model_offer(pass->running[i], record);
		any_stopped |= !pass->running[i]->running;
	}
	if (any_stopped)
		regroup(pass);
}

static bool is_special(const struct pass *pass, const struct record *record)
{
	return record->flaw || record->size % 8 || record->type >= RECORD_TYPE_END ||
	       !pass->ordinary[record->type] ||
	       (record->type == RECORD_SAMPLE && record->event->contested);
}

/*
 * The fast path: consumes sound, uncontested samples for as long as they come, with
 * every check of `inspect_record`.
 */
static inline uint64_t consume_in_order(const struct recording *recording, struct cursor *buffered,
					bool big_endian)
{
	const struct events *events = &recording->events;
	uint32_t cpus = recording->facts.cpus_available;
	struct cursor unread = cursor_over(buffered->at, buffered->left, big_endian);
	uint64_t count = 0;

	for (;; count++) {
		struct cursor rest = unread;
		struct record_header header = record_header_read(&rest);

		if (header.type != RECORD_SAMPLE || header.size % 8 ||
		    header.size < RECORD_HEADER_SIZE)
			break;
		struct cursor body = cursor_take(&rest, header.size - RECORD_HEADER_SIZE);

		if (body.overrun)
			break;
		struct event *event = events_for_sample(events, body);

		if (!event || event->contested || !sample_fits(&event->layout, body) ||
		    !inspect_cpu_in_range(event, body, cpus))
			break;
		event->samples++;
		unread = rest;
	}
	cursor_skip(buffered, buffered->left - unread.left);
	return count;
}

/* Flattened, so that the cursors live in registers and each copy's byte order is a constant. */
static __attribute__((flatten, noinline)) uint64_t
consume_samples(const struct recording *recording, struct cursor *buffered)
{
	return buffered->big_endian ? consume_in_order(recording, buffered, true)
				    : consume_in_order(recording, buffered, false);
}

static void hurry_through_samples(struct walk *walk, struct stream *stream)
{
	struct cursor *buffered = stream_buffered(stream);
	struct counts *counts = &walk->counts;
	bool misaligned = !stream->wrapper && window_offset(&stream->window) % 8;

	/* The first few misaligned records are reported with their offsets. */
	if (!buffered || (misaligned && counts->misaligned.count < FINDING_PLACES))
		return;
	uint64_t count = consume_samples(walk->recording, buffered);

	counts->records[RECORD_SAMPLE] += count;
	counts->samples[stream->wrapper != 0][stream->part != 0] += count;
	counts->misaligned.count += misaligned ? count : 0;
}

static bool take_record(struct pass *pass, struct record *record, struct error *error)
{
	struct walk *walk = pass->walk;

	if (!inspect_record(walk->recording, record, error))
		return false;
	if (record->type == RECORD_ATTR && record->event)
		weigh_event(pass, record->event);
	if (is_special(pass, record))
		offer(pass, record);
	counts_count(&walk->counts, record);
	if (record->type == RECORD_SAMPLE && record->event)
		record->event->samples++;

	if (walk->trace) {
		trace_record(walk->trace, walk->recording, record);
		trace_reactions(walk->trace, walk->models, walk->model_count);
		if (ferror(walk->trace))
			return fail_errno(error, "cannot write the trace");
	}
	return (!walk->symbols || symbols_take(walk->symbols, record, error)) &&
	       (!walk->listing || listing_take(walk->listing, record, error));
}

static bool walk_part(struct pass *pass, uint32_t part, struct error *error)
{
	struct walk *walk = pass->walk;
	bool may_hurry = !walk->trace && !walk->symbols && !walk->listing;
	struct stream stream;
	struct record record;
	enum step step =
		stream_open(&stream, walk->recording, part, error) ? STEP_RECORD : STEP_ERROR;

	while (step == STEP_RECORD) {
		if (may_hurry)
			hurry_through_samples(walk, &stream);
		step = stream_next(&stream, &record, error);
		if (step == STEP_RECORD && !take_record(pass, &record, error))
			step = STEP_ERROR;
	}
	if (stream.unpacker.largest_yield > walk->counts.largest_yield)
		walk->counts.largest_yield = stream.unpacker.largest_yield;
	stream_close(&stream);
	return step == STEP_END;
}

static bool walk_parts(struct walk *walk, struct error *error)
{
	/* One spare, since calloc may fail a request for nothing. */
	struct pass pass = { .walk = walk,
			     .running = calloc(walk->model_count + 1, sizeof(struct model *)) };
	bool ok = pass.running || fail_memory(error);

	if (ok)
		regroup(&pass);
	for (uint32_t part = 0;
	     ok && walk->recording->has_records && part < walk->recording->part_count; part++)
		ok = walk_part(&pass, part, error);
	free(pass.running);
	return ok;
}

bool walk_run(struct walk *walk, struct error *error)
{
	for (size_t i = 0; i < walk->model_count; i++)
		model_open(&walk->models[i], walk->recording, &walk->counts);
	if (walk->trace) {
		trace_header(walk->trace, walk->recording);
		trace_reactions(walk->trace, walk->models, walk->model_count);
	}

	progress_begin(walk->progress, walk->trace ? NULL : "reading",
		       recording_size(walk->recording));
	if (!walk_parts(walk, error))
		return false;
	progress_clear(walk->progress);

	if (walk->listing)
		listing_finish(walk->listing);
	for (size_t i = 0; i < walk->model_count; i++)
		model_finish(&walk->models[i]);
	return !walk->symbols || symbols_finish(walk->symbols, error);
}
