/*
 * Streams a recording once. Every record is checked and counted, but a model is shown only those
 * that it could react to, and runs of plain records take fast_path.c.
 */
#include "checker/walk.h"

#include <errno.h>
#include <stdlib.h>

#include "checker/fast_path.h"
#include "checker/models/reading.h"
#include "checker/output/trace.h"
#include "format/read/consistency.h"
#include "format/read/inspect.h"
#include "format/read/limits.h"
#include "format/read/stream.h"
#include "support/scoped.h"

/* The state of one walk_run(). */
struct pass {
	struct walk *walk;
	/* The models that have not stopped. The others cost nothing further. */
	struct model **running;
	size_t running_count;
	struct routes routes;
	size_t event_count;
	/* That of the events, when they were last weighed. */
	uint64_t revision;
};

static enum path path_of(const struct pass *pass, const struct event *event)
{
	if (pass->routes.wanted_types[RECORD_SAMPLE])
		return PATH_TO_MODELS;
	for (size_t i = 0; i < pass->running_count; i++)
		if (model_may_misread(pass->running[i], event))
			return PATH_TO_MODELS;
	return counts_need_samples_of(event) ? PATH_SLOW : PATH_FAST;
}

static void weigh_event(struct pass *pass, size_t index)
{
	pass->routes.paths[index] = path_of(pass, &pass->walk->recording->events.list[index]);
	if (pass->routes.paths[index] != PATH_FAST)
		pass->routes.any_event_is_slow = true;
}

/* In pipe mode, each PERF_RECORD_HEADER_ATTR adds an event. */
static bool weigh_new_events(struct pass *pass, struct error *error)
{
	while (pass->event_count < pass->walk->recording->events.count) {
		if (!array_grow(&pass->routes.paths, pass->event_count,
				sizeof(*pass->routes.paths)))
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
	memset(pass->routes.wanted_types, 0, sizeof(pass->routes.wanted_types));
	for (size_t i = 0; i < walk->model_count; i++) {
		struct model *model = &walk->models[i];

		if (!model->running)
			continue;
		pass->running[pass->running_count++] = model;
		for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
			if (model_wants_type(model, type))
				pass->routes.wanted_types[type] = true;
	}
	pass->routes.any_event_is_slow = false;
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
		return pass->routes.wanted_types[record->type] || record_lacks_trailer(record);
	if (!inspect_cpu_in_range(record->event, record->body,
				  model_cpus_beyond_doubt(pass->walk->recording)))
		return true;
	size_t index = events_index_of(&pass->walk->recording->events, record->event);

	return index >= pass->event_count || pass->routes.paths[index] == PATH_TO_MODELS;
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
			fast_path_run(&pass->routes, &stream, &walk->counts);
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

	routes_find_shapes(&pass->routes);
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
	free(pass.routes.paths);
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
