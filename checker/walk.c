/*
 * Streams a recording once. Every record is checked and counted, but a model is shown only those
 * that it could react to, and runs of plain samples go through a tight loop of their own.
 */
#include "checker/walk.h"

#include <errno.h>
#include <stdlib.h>

#include "checker/models/reading.h"
#include "checker/output/trace.h"
#include "format/read/consistency.h"
#include "format/read/inspect.h"
#include "format/read/limits.h"
#include "format/read/stream.h"
#include "support/scoped.h"

/* The way that the sound samples of an event take. */
enum path { PATH_FAST, PATH_SLOW, PATH_TO_MODELS };

/* The state of one walk_run(). */
struct pass {
	struct walk *walk;
	/* The models that have not stopped. The others cost nothing further. */
	struct model **running;
	size_t running_count;
	/* By type: some running model wants even the sound records. */
	bool wanted_types[RECORD_TYPE_END];
	/* By the index of an event. */
	enum path *paths;
	size_t event_count;
	bool any_event_is_slow;
	/* That of the events, when they were last weighed. */
	uint64_t revision;
};

static enum path path_of(const struct pass *pass, const struct event *event)
{
	if (pass->wanted_types[RECORD_SAMPLE])
		return PATH_TO_MODELS;
	for (size_t i = 0; i < pass->running_count; i++)
		if (model_may_misread(pass->running[i], event))
			return PATH_TO_MODELS;
	return counts_need_samples_of(event) ? PATH_SLOW : PATH_FAST;
}

static void weigh_event(struct pass *pass, size_t index)
{
	pass->paths[index] = path_of(pass, &pass->walk->recording->events.list[index]);
	if (pass->paths[index] != PATH_FAST)
		pass->any_event_is_slow = true;
}

/* In pipe mode, each PERF_RECORD_HEADER_ATTR adds an event. */
static bool weigh_new_events(struct pass *pass, struct error *error)
{
	while (pass->event_count < pass->walk->recording->events.count) {
		if (!array_grow(&pass->paths, pass->event_count, sizeof(*pass->paths)))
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
	pass->any_event_is_slow = false;
	pass->revision = walk->recording->events.revision;
	for (size_t i = 0; i < pass->event_count; i++)
		weigh_event(pass, i);
}

static void offer(struct pass *pass, const struct record *record)
{
	bool any_changed = false;

	for (size_t i = 0; i < pass->running_count; i++) {
		struct model *model = pass->running[i];
		bool might_miss_records = model->may_miss_records;

		model_offer(model, record);
		if (!model->running || model->may_miss_records != might_miss_records)
			any_changed = true;
	}
	if (any_changed)
		regroup(pass);
}

static bool is_wanted(const struct pass *pass, const struct record *record)
{
	if (record->flaw || record->size % 8 || record->type >= RECORD_TYPE_END)
		return true;
	if (record->type != RECORD_SAMPLE)
		return pass->wanted_types[record->type] || record_lacks_trailer(record);
	if (!inspect_cpu_in_range(record->event, record->body,
				  model_cpus_beyond_doubt(pass->walk->recording)))
		return true;
	size_t index = events_index_of(&pass->walk->recording->events, record->event);

	return index >= pass->event_count || pass->paths[index] == PATH_TO_MODELS;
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
	const enum path *paths = pass->any_event_is_slow ? pass->paths : NULL;
	uint32_t cpus = model_cpus_beyond_doubt(recording);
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

		if (!event || (paths && paths[events_index_of(events, event)] != PATH_FAST))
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

/* A payload that the file does not hold whole is left to the stream, which reports the cut. */
static bool take_tracing_data(struct stream *stream, struct record *record, struct error *error)
{
	SCOPED_BUFFER payload = { .big_endian = stream->recording->big_endian };

	record->feature.health = HEALTH_OUTSIDE;
	if (record->payload > LIMIT_SECTION_SIZE)
		return true;
	if (!stream_load_payload(stream, &payload, error))
		return false;
	if (payload.size == record->payload)
		inspect_tracing_data(stream->recording, record, buffer_view(&payload));
	return true;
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
	if (!counts_add(&walk->counts, &walk->recording->events, record))
		return fail_memory(error);
	if (record->type == RECORD_SAMPLE && record->event)
		record->event->samples++;

	if (walk->trace) {
		trace_record(walk->trace, walk->recording, record);
		trace_reactions(walk->trace, walk->models, walk->release_count);
		if (ferror(walk->trace))
			return fail_errno(error, "cannot write the trace");
	}
	/* The listing's model finds no function in a mapping that it has missed. */
	bool is_missed = walk->listing && walk->listing->model->misses_record;

	if (walk->symbols && !is_missed && !symbols_take(walk->symbols, record, error))
		return false;
	if (walk->listing && !listing_take(walk->listing, record, error))
		return false;
	return true;
}

static bool walk_part(struct pass *pass, uint32_t part, struct error *error)
{
	struct walk *walk = pass->walk;
	bool has_fast_path = !walk->trace && !walk->symbols && !walk->listing;
	SCOPED(stream_close) struct stream stream = { 0 };
	SCOPED_BUFFER head = { .big_endian = walk->recording->big_endian };

	if (!stream_open(&stream, walk->recording, part, error))
		return false;
	for (;;) {
		struct record record;

		if (has_fast_path)
			run_fast_path(pass, &stream);
		enum step step = stream_next(&stream, &record, error);

		if (step == STEP_END)
			break;
		if (step == STEP_ERROR)
			return false;
		/* Loading the payload moves the stream, so the record needs bytes of its own. */
		if (record.whole && record.type == RECORD_TRACING_DATA) {
			head.size = 0;
			buffer_append(&head, record.bytes);
			record.bytes = buffer_view(&head);
			record.body = cursor_from(record.bytes, RECORD_HEADER_SIZE);
			if (!take_tracing_data(&stream, &record, error))
				return false;
		}
		if (!take_record(pass, &record, error))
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
	free(pass.paths);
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
	/* A pipe can bring its tracing data at any time, and perf stat needs none. */
	if (walk->recording->mode == MODE_PIPE && counts_samples(&walk->counts))
		consistency_check_tracepoints(walk->recording, (struct place){ 0 });

	if (walk->listing && !listing_finish(walk->listing, error))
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
