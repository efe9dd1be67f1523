/*
 * The output of `perfcompat-check --json`. The runner and users' scripts parse it, so its keys are
 * a stable interface.
 */
#include <fnmatch.h>
#include <time.h>

#include "checker/output/print.h"
#include "checker/output/warnings.h"
#include "support/json_stream.h"

static const char *or_null(const char *text)
{
	return *text ? text : NULL;
}

static void add_place(struct json_stream *json, const struct recording *recording,
		      struct place place)
{
	json_stream_unsigned(json, "offset", place.offset);
	if (recording->mode == MODE_DIR)
		json_stream_printable(json, "part", recording->parts[place.part].name);
}

static void add_finding(struct json_stream *json, const struct recording *recording,
			const struct finding *finding)
{
	json_stream_unsigned(json, "count", finding->count);
	json_stream_open_array(json, "first");
	for (size_t i = 0; i < finding->count && i < FINDING_PLACES; i++) {
		json_stream_open_object(json, NULL);
		add_place(json, recording, finding->places[i]);
		json_stream_close(json);
	}
	json_stream_close(json);
}

void add_flaws(struct json_stream *json, const struct recording *recording)
{
	json_stream_open_array(json, "flaws");
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		const struct finding *finding = &recording->findings.by_cause[cause];

		if (!finding->count)
			continue;
		json_stream_open_object(json, NULL);
		json_stream_printable(json, "cause", causes[cause].name);
		json_stream_printable(json, "meaning", causes[cause].meaning);
		json_stream_printable(json, "detail", finding->detail);
		add_finding(json, recording, finding);
		json_stream_close(json);
	}
	json_stream_close(json);
}

static void add_count(struct json_stream *json, const char *key, uint64_t number, const char *name,
		      uint64_t count)
{
	json_stream_open_object(json, NULL);
	json_stream_unsigned(json, key, number);
	json_stream_printable(json, "name", name);
	json_stream_unsigned(json, "count", count);
	json_stream_close(json);
}

static void add_record_counts(struct json_stream *json, const struct tally *tally)
{
	for (size_t i = 0; i < tally->by_key.count; i++) {
		struct map_entry entry = tally->by_key.entries[i];

		add_count(json, "type", entry.key, record_name(entry.key), entry.value);
	}
	if (tally->others) {
		json_stream_open_object(json, NULL);
		json_stream_printable(json, "type", NULL);
		json_stream_printable(json, "name", "further unknown types");
		json_stream_unsigned(json, "count", tally->others);
		json_stream_close(json);
	}
}

/* As `perf record -k 1` asks for. */
static bool uses_monotonic_clock(const struct event *event)
{
	return attr_has_flag(&event->attr, ATTR_FLAG(use_clockid)) &&
	       wire_get(buffer_view(&event->attr_bytes), perf_event_attr, clockid) ==
		       CLOCK_MONOTONIC;
}

static void add_events(struct json_stream *json, const struct events *events)
{
	json_stream_open_array(json, "events");
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->list[i];

		json_stream_open_object(json, NULL);
		json_stream_printable(json, "name", event->name);
		json_stream_unsigned(json, "attr_size", event->attr.size);
		json_stream_unsigned(json, "samples", event->samples);
		json_stream_flag(json, "monotonic", uses_monotonic_clock(event));
		json_stream_open_array(json, "fields");
		for (enum sample_field field = 0; field < FIELD_COUNT; field++)
			if (sample_has(&event->layout, field))
				json_stream_printable(json, NULL, sample_field_name(field));
		json_stream_close(json);
		json_stream_close(json);
	}
	json_stream_close(json);
}

static void add_writer(struct json_stream *json, const struct walk *walk)
{
	const struct feature_facts *facts = &walk->recording->facts;
	struct rows_used used = counts_rows_used(&walk->counts, walk->recording);

	json_stream_open_object(json, "writer");
	json_stream_printable(json, "tool",
			      counts_is_simpleperf(&walk->counts, walk->recording) ? "simpleperf"
										   : "perf");
	json_stream_printable(json, "version", or_null(facts->version));
	json_stream_printable(json, "oldest", rows_used_oldest_release(&used));
	json_stream_flag(json, "future", used.future);
	json_stream_printable(json, "hostname", or_null(facts->hostname));
	json_stream_printable(json, "kernel", or_null(facts->os_release));
	json_stream_printable(json, "arch", or_null(facts->arch));
	json_stream_printable(json, "command", or_null(facts->command));
	json_stream_close(json);
}

/* How the recording is stored counts here, though it is no evidence of the `oldest` writer. */
static void add_rows(struct json_stream *json, const struct walk *walk)
{
	const struct recording *recording = walk->recording;
	struct rows_used used = counts_rows_used(&walk->counts, recording);

	used.rows[ROW_DIR_DATA_FILE] = recording->mode == MODE_DIR;
	used.rows[ROW_DIRECTORY] = recording->mode == MODE_DIR && recording->part_count > 1;
	json_stream_open_array(json, "rows");
	for (size_t id = 0; id < ROW_COUNT; id++)
		if (used.rows[id] || walk->counts.variants[id])
			json_stream_printable(json, NULL, history[id].name);
	json_stream_close(json);
}

static void add_content(struct json_stream *json, const struct walk *walk)
{
	const struct recording *recording = walk->recording;
	const struct counts *counts = &walk->counts;

	json_stream_open_array(json, "records");
	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (counts->records[type])
			add_count(json, "type", type, record_name(type), counts->records[type]);
	add_record_counts(json, &counts->unknown_records);
	json_stream_close(json);
	json_stream_open_array(json, "features");
	for (uint64_t id = 0; id < FEATURE_BITS; id++)
		if (recording->facts.seen[id])
			add_count(json, "id", id, feature_name(id), 1);
	json_stream_close(json);
	add_events(json, &recording->events);
	if (counts->end_marker)
		json_stream_unsigned(json, "end_marker", counts->end_marker);
	json_stream_unsigned(json, "lost", counts_lost(counts));
	json_stream_unsigned(json, "lost_samples", counts->lost_samples);
	json_stream_unsigned(json, "lost_records", counts->lost_records);
	json_stream_unsigned(json, "guest_samples", counts->guest_samples);
	json_stream_unsigned(json, "aux_gaps", counts->aux_gaps);
	json_stream_unsigned(json, "aux_collisions", counts->aux_collisions);
	json_stream_unsigned(json, "aux_type", counts->aux_type);
	json_stream_unsigned(json, "aux_bytes", counts->aux_bytes);
	json_stream_unsigned(json, "map_timeouts", counts->map_timeouts);
	json_stream_flag(json, "converts_tsc", counts->converts_tsc);
	add_rows(json, walk);
}

static void add_file(struct json_stream *json, const struct walk *walk, const char *path)
{
	const struct recording *recording = walk->recording;
	const struct findings *findings = &recording->findings;

	json_stream_printable(json, "path", path);
	json_stream_printable(json, "mode",
			      findings->state == STATE_NOT_PERF ? NULL
								: mode_names[recording->mode]);
	json_stream_printable(json, "state", state_names[findings->state]);
	json_stream_unsigned(json, "samples", counts_samples(&walk->counts));
	if (findings->worst) {
		json_stream_printable(json, "cause", causes[findings->worst].name);
		add_place(json, recording, findings->by_cause[findings->worst].places[0]);
	}
	json_stream_printable(json, "endian", recording->big_endian ? "big" : "little");
	json_stream_printable(json, "compression", counts_compression(&walk->counts));
	json_stream_unsigned(json, "bytes", recording_size(recording));
	json_stream_open_array(json, "files");
	for (size_t i = 0; i < recording->part_count; i++) {
		json_stream_open_object(json, NULL);
		json_stream_printable(json, "name", recording->parts[i].name);
		json_stream_unsigned(json, "bytes", recording->parts[i].size);
		json_stream_unsigned(json, "skipped", recording->parts[i].skipped);
		json_stream_close(json);
	}
	json_stream_close(json);
	add_writer(json, walk);
	add_content(json, walk);
	json_stream_open_object(json, "misaligned");
	add_finding(json, recording, &walk->counts.misaligned);
	json_stream_close(json);
	json_stream_open_object(json, "odd_sized");
	add_finding(json, recording, &walk->counts.odd_sized);
	json_stream_close(json);
	add_flaws(json, recording);
}

static void add_warning(void *json, const char *text)
{
	json_stream_printable(json, NULL, text);
}

static void add_verdict(struct json_stream *json, const struct model *model)
{
	json_stream_printable(json, "outcome", outcome_names[model->outcome]);
	json_stream_printable(json, "notice", notice_names[model_notice(model)]);
	json_stream_unsigned(json, "samples", model->samples);
	if (model->reason) {
		json_stream_printable(json, "cause", reasons[model->reason].name);
		add_place(json, model->recording, model->place);
		json_stream_printable(json, "meaning", reasons[model->reason].meaning);
		if (model->reason == REASON_NOT_MODELLED)
			json_stream_printable(json, "detail", model->unmodelled);
	} else {
		json_stream_printable(json, "cause", NULL);
		json_stream_printable(json, "offset", NULL);
	}
}

static void add_release(struct json_stream *json, const struct release *release)
{
	json_stream_printable(json, "model", release->name);
	json_stream_flag(json, "checked", release_is_checked(release));
	json_stream_flag(json, "beyond_history", release_is_beyond_history(release));
}

static void add_model(struct json_stream *json, const struct model *model)
{
	const struct map *features = &model->skipped_features.by_key;

	add_release(json, &model->release);
	add_verdict(json, model);
	json_stream_open_array(json, "skipped");
	add_record_counts(json, &model->skipped_records);
	json_stream_close(json);
	json_stream_open_array(json, "skipped_features");
	for (size_t i = 0; i < features->count; i++)
		json_stream_unsigned(json, NULL, features->entries[i].key);
	json_stream_close(json);
	json_stream_open_array(json, "warnings");
	warnings_print(model, add_warning, json);
	json_stream_close(json);
}

static void add_reader(struct json_stream *json, const struct walk *walk, size_t index)
{
	add_model(json, &walk->models[index]);
	if (walk->model_count == walk->release_count)
		return;
	json_stream_open_object(json, "commands");
	for (size_t i = index; i < walk->model_count; i += walk->release_count) {
		const struct model *model = &walk->models[i];

		if (!model_applies(model))
			continue;
		json_stream_open_object(json, command_names[model->command]);
		add_verdict(json, model);
		json_stream_close(json);
	}
	json_stream_close(json);
}

static void add_symbols(struct json_stream *json, const struct symbols *symbols)
{
	json_stream_open_object(json, "symbols");
	json_stream_open_array(json, "functions");
	for (size_t i = 0; i < symbols->hot_count; i++) {
		json_stream_open_object(json, NULL);
		json_stream_printable(json, "name", symbols->hot[i].function->name);
		json_stream_printable(json, "file", symbols->hot[i].binary->path);
		json_stream_unsigned(json, "samples", symbols->hot[i].function->samples);
		json_stream_close(json);
	}
	json_stream_close(json);
	json_stream_open_array(json, "build_ids");
	for (size_t i = 0; i < symbols->binary_count; i++) {
		const struct binary *binary = symbols->binaries[i];

		if (!binary->loaded)
			continue;
		json_stream_open_object(json, NULL);
		json_stream_printable(json, "file", binary->path);
		json_stream_printable(json, "check",
				      build_id_check_names[binary_check_build_id(binary)]);
		json_stream_unsigned(json, "samples", binary->samples);
		json_stream_printable(json, "recorded",
				      or_null(build_id_text(&binary->expected).text));
		json_stream_printable(json, "found",
				      or_null(build_id_text(&binary->elf.build_id).text));
		json_stream_close(json);
	}
	json_stream_close(json);
	json_stream_open_array(json, "jitdumps");
	for (size_t i = 0; i < symbols->binary_count; i++) {
		const struct binary *binary = symbols->binaries[i];

		if (fnmatch("*/jit-[0-9]*.dump", binary->path, 0) != 0)
			continue;
		json_stream_open_object(json, NULL);
		json_stream_printable(json, "file", binary->path);
		json_stream_unsigned(json, "pid", binary->pid);
		json_stream_close(json);
	}
	json_stream_close(json);
	json_stream_unsigned(json, "kernel_samples", symbols->kernel_samples);
	json_stream_flag(json, "kernel_is_hidden", symbols->kernel_is_hidden);
	json_stream_unsigned(json, "unresolved", symbols->unresolved);
	json_stream_close(json);
}

void print_json(const struct walk *walk, const char *path, FILE *out)
{
	struct json_stream stream = { .out = out }, *json = &stream;

	json_stream_begin_document(json);
	json_stream_open_object(json, "file");
	add_file(json, walk, path);
	json_stream_close(json);
	json_stream_open_array(json, "readers");
	for (size_t i = 0; i < walk->release_count; i++) {
		json_stream_open_object(json, NULL);
		add_reader(json, walk, i);
		json_stream_close(json);
	}
	json_stream_close(json);
	if (walk->symbols)
		add_symbols(json, walk->symbols);
	json_stream_end_document(json);
}

static void add_names(struct json_stream *json, const char *key, const char *const *names)
{
	json_stream_open_array(json, key);
	for (; *names; names++)
		json_stream_printable(json, NULL, *names);
	json_stream_close(json);
}

void print_history_json(const struct model *models, size_t model_count, FILE *out)
{
	struct json_stream stream = { .out = out }, *json = &stream;

	json_stream_begin_document(json);
	json_stream_open_array(json, "rows");
	for (const struct row *row = history; row < history + ROW_COUNT; row++) {
		json_stream_open_object(json, NULL);
		json_stream_printable(json, "name", row->name);
		json_stream_printable(json, "kind", row_kind_names[row->kind]);
		json_stream_unsigned(json, "value", row->value);
		json_stream_printable(json, "first", row->first);
		json_stream_printable(json, "ended", or_null(row->ended));
		json_stream_printable(json, "backports", or_null(row->backports));
		json_stream_printable(json, "certainty", row->certainty);
		json_stream_printable(json, "commit", row->commit);
		json_stream_printable(json, "summary", row->summary);
		json_stream_close(json);
	}
	json_stream_close(json);
	add_names(json, "series", history_series);
	add_names(json, "checked", history_checked_builds);
	json_stream_open_array(json, "models");
	for (size_t i = 0; i < model_count; i++) {
		json_stream_open_object(json, NULL);
		add_release(json, &models[i].release);
		json_stream_close(json);
	}
	json_stream_close(json);
	json_stream_open_array(json, "causes");
	for (enum reason reason = REASON_NONE + 1; reason < REASON_COUNT; reason++) {
		json_stream_open_object(json, NULL);
		json_stream_printable(json, "name", reasons[reason].name);
		json_stream_printable(json, "state", state_names[reasons[reason].state]);
		json_stream_printable(json, "meaning", reasons[reason].meaning);
		json_stream_close(json);
	}
	json_stream_close(json);
	json_stream_end_document(json);
}
