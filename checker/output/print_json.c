/*
 * The output of `perfcompat-check --json`. The runner and users' scripts parse it, so its keys are
 * a stable interface.
 */
#include "checker/output/print.h"
#include "checker/output/warnings.h"

static const char *or_null(const char *text)
{
	return *text ? text : NULL;
}

static void add_place(json_object *parent, const struct recording *recording, struct place place)
{
	json_add_number(parent, "offset", place.offset);
	if (recording->mode == MODE_DIR)
		json_add_text(parent, "part", recording->parts[place.part].name);
}

static void add_finding(json_object *parent, const struct recording *recording,
			const struct finding *finding)
{
	json_add_number(parent, "count", finding->count);
	json_object *places = json_add_array(parent, "first");

	for (size_t i = 0; i < finding->count && i < FINDING_PLACES; i++)
		add_place(json_add_object(places, NULL), recording, finding->places[i]);
}

static void add_flaws(json_object *file, const struct recording *recording)
{
	json_object *flaws = json_add_array(file, "flaws");

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		const struct finding *finding = &recording->findings.by_cause[cause];

		if (!finding->count)
			continue;
		json_object *flaw = json_add_object(flaws, NULL);

		json_add_text(flaw, "cause", causes[cause].name);
		json_add_text(flaw, "meaning", causes[cause].meaning);
		json_add_text(flaw, "detail", finding->detail);
		add_finding(flaw, recording, finding);
	}
}

static void add_count(json_object *list, const char *key, uint64_t number, const char *name,
		      uint64_t count)
{
	json_object *entry = json_add_object(list, NULL);

	json_add_number(entry, key, number);
	json_add_text(entry, "name", name);
	json_add_number(entry, "count", count);
}

static void add_record_counts(json_object *list, const struct tally *tally)
{
	for (size_t i = 0; i < tally->by_key.count; i++) {
		struct map_entry entry = tally->by_key.entries[i];

		add_count(list, "type", entry.key, record_name(entry.key), entry.value);
	}
	if (tally->others) {
		json_object *others = json_add_object(list, NULL);

		json_add_text(others, "type", NULL);
		json_add_text(others, "name", "further unknown types");
		json_add_number(others, "count", tally->others);
	}
}

static void add_events(json_object *list, const struct events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->list[i];
		json_object *entry = json_add_object(list, NULL);

		json_add_text(entry, "name", event->name);
		json_add_number(entry, "attr_size", event->attr.size);
		json_add_number(entry, "samples", event->samples);
		json_object *fields = json_add_array(entry, "fields");

		for (enum sample_field field = 0; field < FIELD_COUNT; field++)
			if (sample_has(&event->layout, field))
				json_add_text(fields, NULL, sample_field_name(field));
	}
}

static void add_writer(json_object *writer, const struct walk *walk)
{
	const struct feature_facts *facts = &walk->recording->facts;
	struct rows_used used = counts_rows_used(&walk->counts, walk->recording);

	json_add_text(writer, "tool",
		      counts_is_simpleperf(&walk->counts, walk->recording) ? "simpleperf" : "perf");
	json_add_text(writer, "version", or_null(facts->version));
	json_add_text(writer, "oldest", rows_used_oldest_release(&used));
	json_add_flag(writer, "future", used.future);
	json_add_text(writer, "hostname", or_null(facts->hostname));
	json_add_text(writer, "kernel", or_null(facts->os_release));
	json_add_text(writer, "arch", or_null(facts->arch));
	json_add_text(writer, "command", or_null(facts->command));
}

/* How the recording is stored counts here, though it is no evidence of the `oldest` writer. */
static void add_rows(json_object *list, const struct walk *walk)
{
	const struct recording *recording = walk->recording;
	struct rows_used used = counts_rows_used(&walk->counts, recording);

	used.rows[ROW_DIR_DATA_FILE] = recording->mode == MODE_DIR;
	used.rows[ROW_DIRECTORY] = recording->mode == MODE_DIR && recording->part_count > 1;
	for (size_t id = 0; id < ROW_COUNT; id++)
		if (used.rows[id] || walk->counts.variants[id])
			json_add_text(list, NULL, history[id].name);
}

static void add_content(json_object *file, const struct walk *walk)
{
	const struct recording *recording = walk->recording;
	const struct counts *counts = &walk->counts;
	json_object *records = json_add_array(file, "records");
	json_object *features = json_add_array(file, "features");

	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (counts->records[type])
			add_count(records, "type", type, record_name(type), counts->records[type]);
	add_record_counts(records, &counts->unknown_records);
	for (uint64_t id = 0; id < FEATURE_BITS; id++)
		if (recording->facts.seen[id])
			add_count(features, "id", id, feature_name(id), 1);
	add_events(json_add_array(file, "events"), &recording->events);
	if (counts->end_marker)
		json_add_number(file, "end_marker", counts->end_marker);
	json_add_number(file, "lost", counts_lost(counts));
	json_add_number(file, "lost_samples", counts->lost_samples);
	json_add_number(file, "lost_records", counts->lost_records);
	json_add_number(file, "guest_samples", counts->guest_samples);
	json_add_number(file, "aux_gaps", counts->aux_gaps);
	add_rows(json_add_array(file, "rows"), walk);
}

static void add_file(json_object *file, const struct walk *walk, const char *path)
{
	const struct recording *recording = walk->recording;
	const struct findings *findings = &recording->findings;

	json_add_text(file, "path", path);
	json_add_text(file, "mode",
		      findings->state == STATE_NOT_PERF ? NULL : mode_names[recording->mode]);
	json_add_text(file, "state", state_names[findings->state]);
	json_add_number(file, "samples", counts_samples(&walk->counts));
	if (findings->worst) {
		json_add_text(file, "cause", causes[findings->worst].name);
		add_place(file, recording, findings->by_cause[findings->worst].places[0]);
	}
	json_add_text(file, "endian", recording->big_endian ? "big" : "little");
	json_add_text(file, "compression", counts_compression(&walk->counts));
	json_add_number(file, "bytes", recording_size(recording));
	json_object *files = json_add_array(file, "files");

	for (size_t i = 0; i < recording->part_count; i++) {
		json_object *part = json_add_object(files, NULL);

		json_add_text(part, "name", recording->parts[i].name);
		json_add_number(part, "bytes", recording->parts[i].size);
	}
	add_writer(json_add_object(file, "writer"), walk);
	add_content(file, walk);
	add_finding(json_add_object(file, "misaligned"), recording, &walk->counts.misaligned);
	add_finding(json_add_object(file, "odd_sized"), recording, &walk->counts.odd_sized);
	add_flaws(file, recording);
}

static void add_warning(void *list, const char *text)
{
	json_add_text(list, NULL, text);
}

static void add_verdict(json_object *reader, const struct model *model)
{
	json_add_text(reader, "outcome", outcome_names[model->outcome]);
	json_add_text(reader, "notice", notice_names[model_notice(model)]);
	json_add_number(reader, "samples", model->samples);
	if (model->reason) {
		json_add_text(reader, "cause", reasons[model->reason].name);
		add_place(reader, model->recording, model->place);
		json_add_text(reader, "meaning", reasons[model->reason].meaning);
		if (model->reason == REASON_NOT_MODELLED)
			json_add_text(reader, "detail", model->unmodelled);
	} else {
		json_add_text(reader, "cause", NULL);
		json_add_text(reader, "offset", NULL);
	}
}

static void add_model(json_object *reader, const struct model *model)
{
	const struct map *features = &model->skipped_features.by_key;

	json_add_text(reader, "model", model->release.name);
	add_verdict(reader, model);
	json_add_flag(reader, "checked", release_is_checked(&model->release));
	json_add_flag(reader, "beyond_history", release_is_beyond_history(&model->release));
	add_record_counts(json_add_array(reader, "skipped"), &model->skipped_records);
	json_object *skipped = json_add_array(reader, "skipped_features");

	for (size_t i = 0; i < features->count; i++)
		json_add_number(skipped, NULL, features->entries[i].key);
	warnings_print(model, add_warning, json_add_array(reader, "warnings"));
}

static void add_reader(json_object *reader, const struct walk *walk, size_t index)
{
	add_model(reader, &walk->models[index]);
	if (walk->model_count == walk->release_count)
		return;
	json_object *commands = json_add_object(reader, "commands");

	for (size_t i = index; i < walk->model_count; i += walk->release_count) {
		const struct model *model = &walk->models[i];

		if (model_applies(model))
			add_verdict(json_add_object(commands, command_names[model->command]),
				    model);
	}
}

static void add_symbols(json_object *parent, const struct symbols *symbols)
{
	json_object *functions = json_add_array(parent, "functions");
	json_object *files = json_add_array(parent, "build_ids");

	for (size_t i = 0; i < symbols->hot_count; i++) {
		json_object *entry = json_add_object(functions, NULL);

		json_add_text(entry, "name", symbols->hot[i].function->name);
		json_add_text(entry, "file", symbols->hot[i].binary->path);
		json_add_number(entry, "samples", symbols->hot[i].function->samples);
	}
	json_add_number(parent, "unresolved", symbols->unresolved);
	for (size_t i = 0; i < symbols->binary_count; i++) {
		const struct binary *binary = symbols->binaries[i];

		if (!binary->loaded)
			continue;
		json_object *entry = json_add_object(files, NULL);

		json_add_text(entry, "file", binary->path);
		json_add_text(entry, "check", build_id_check_names[binary_check_build_id(binary)]);
		json_add_text(entry, "recorded", or_null(build_id_text(&binary->expected).text));
		json_add_text(entry, "found", or_null(build_id_text(&binary->elf.build_id).text));
	}
}

void print_json(const struct walk *walk, const char *path, FILE *out)
{
	json_object *document = json_new_document();

	add_file(json_add_object(document, "file"), walk, path);
	json_object *readers = json_add_array(document, "readers");

	for (size_t i = 0; i < walk->release_count; i++)
		add_reader(json_add_object(readers, NULL), walk, i);
	if (walk->symbols)
		add_symbols(json_add_object(document, "symbols"), walk->symbols);
	json_print_document(document, out);
}

void print_history_json(FILE *out)
{
	json_object *document = json_new_document();
	json_object *rows = json_add_array(document, "rows");
	json_object *series = json_add_array(document, "series");
	json_object *checked = json_add_array(document, "checked");
	json_object *cause_list = json_add_array(document, "causes");

	for (const struct row *row = history; row < history + ROW_COUNT; row++) {
		json_object *entry = json_add_object(rows, NULL);

		json_add_text(entry, "name", row->name);
		json_add_text(entry, "kind", row_kind_names[row->kind]);
		json_add_number(entry, "value", row->value);
		json_add_text(entry, "first", row->first);
		json_add_text(entry, "ended", or_null(row->ended));
		json_add_text(entry, "backports", or_null(row->backports));
		json_add_text(entry, "certainty", row->certainty);
		json_add_text(entry, "commit", history_commits[row - history]);
		json_add_text(entry, "summary", row->summary);
	}
	for (const char *const *name = history_series; *name; name++)
		json_add_text(series, NULL, *name);
	for (const char *const *name = history_checked_builds; *name; name++)
		json_add_text(checked, NULL, *name);
	for (enum reason reason = REASON_NONE + 1; reason < REASON_COUNT; reason++) {
		json_object *entry = json_add_object(cause_list, NULL);
		json_add_text(entry, "name", reasons[reason].name);
		json_add_text(entry, "state", state_names[reasons[reason].state]);
		json_add_text(entry, "meaning", reasons[reason].meaning);
	}
	json_print_document(document, out);
}
