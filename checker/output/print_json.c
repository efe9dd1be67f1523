#include "checker/output/print.h"

static const char *or_null(const char *text)
{
	return *text ? text : NULL;
}

static void add_place(json_object *parent, const struct recording *recording, struct place place)
{
	report_number(parent, "offset", place.offset);
	if (recording->mode == MODE_DIR)
		report_text(parent, "part", recording->parts[place.part].name);
}

static void add_finding(json_object *parent, const struct recording *recording,
			const struct finding *finding)
{
	report_number(parent, "count", finding->count);
	json_object *places = report_array(parent, "first");

	for (size_t i = 0; i < finding->count && i < FINDING_PLACES; i++)
		add_place(report_object(places, NULL), recording, finding->places[i]);
}

static void add_flaws(json_object *file, const struct recording *recording)
{
	json_object *flaws = report_array(file, "flaws");

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		const struct finding *finding = &recording->findings.by_cause[cause];

		if (!finding->count)
			continue;
		json_object *flaw = report_object(flaws, NULL);

		report_text(flaw, "cause", causes[cause].name);
		report_text(flaw, "meaning", causes[cause].meaning);
		report_text(flaw, "detail", finding->detail);
		add_finding(flaw, recording, finding);
	}
}

static void add_count(json_object *list, const char *key, uint64_t number, const char *name,
		      uint64_t count)
{
	json_object *entry = report_object(list, NULL);

	report_number(entry, key, number);
	report_text(entry, "name", name);
	report_number(entry, "count", count);
}

static void add_record_counts(json_object *list, const struct tally *tally)
{
	for (size_t i = 0; i < tally->counts.count; i++) {
		struct map_entry entry = tally->counts.entries[i];

		add_count(list, "type", entry.key, record_name(entry.key), entry.value);
	}
	if (tally->others) {
		json_object *others = report_object(list, NULL);

		report_text(others, "type", NULL);
		report_text(others, "name", "further unknown types");
		report_number(others, "count", tally->others);
	}
}

static void add_events(json_object *list, const struct events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->list[i];
		json_object *entry = report_object(list, NULL);

		report_text(entry, "name", event->name);
		report_number(entry, "attr_size", event->attr.size);
		report_number(entry, "samples", event->samples);
		json_object *fields = report_array(entry, "fields");

		for (enum sample_field field = 0; field < FIELD_COUNT; field++)
			if (sample_has(&event->layout, field))
				report_text(fields, NULL, sample_field_names[field]);
	}
}

static void add_writer(json_object *writer, const struct walk *walk)
{
	const struct feature_facts *facts = &walk->recording->facts;
	struct needs needs = census_needs(&walk->census, walk->recording);

	report_text(writer, "tool",
		    census_is_simpleperf(&walk->census, walk->recording) ? "simpleperf" : "perf");
	report_text(writer, "version", or_null(facts->version));
	report_text(writer, "oldest", needs_oldest(&needs));
	report_flag(writer, "future", needs.future);
	report_text(writer, "hostname", or_null(facts->hostname));
	report_text(writer, "kernel", or_null(facts->os_release));
	report_text(writer, "arch", or_null(facts->arch));
	report_text(writer, "command", or_null(facts->command));
}

static void add_content(json_object *file, const struct walk *walk)
{
	const struct recording *recording = walk->recording;
	const struct census *census = &walk->census;
	json_object *records = report_array(file, "records"),
		    *features = report_array(file, "features");

	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (census->records[type])
			add_count(records, "type", type, record_name(type), census->records[type]);
	add_record_counts(records, &census->unknown_records);
	for (uint64_t id = 0; id < FEATURE_BITS; id++)
		if (recording->facts.seen[id])
			add_count(features, "id", id, feature_name(id), 1);
	add_events(report_array(file, "events"), &recording->events);
	if (census->end_marker)
		report_number(file, "end_marker", census->end_marker);
	report_number(file, "lost", census->lost);
	report_number(file, "aux_gaps", census->aux_gaps);
}

static void add_file(json_object *file, const struct walk *walk, const char *path)
{
	const struct recording *recording = walk->recording;
	const struct findings *findings = &recording->findings;

	report_text(file, "path", path);
	report_text(file, "mode",
		    findings->state == STATE_NOT_PERF ? NULL : mode_names[recording->mode]);
	report_text(file, "state", state_names[findings->state]);
	report_number(file, "samples", census_samples(&walk->census));
	if (findings->worst) {
		report_text(file, "cause", causes[findings->worst].name);
		add_place(file, recording, findings->by_cause[findings->worst].places[0]);
	}
	report_text(file, "endian", recording->big_endian ? "big" : "little");
	report_text(file, "compression", census_compression(&walk->census));
	report_number(file, "bytes", recording_size(recording));
	json_object *files = report_array(file, "files");

	for (size_t i = 0; i < recording->part_count; i++) {
		json_object *part = report_object(files, NULL);

		report_text(part, "name", recording->parts[i].name);
		report_number(part, "bytes", recording->parts[i].size);
	}
	add_writer(report_object(file, "writer"), walk);
	add_content(file, walk);
	add_finding(report_object(file, "misaligned"), recording, &walk->census.misaligned);
	add_finding(report_object(file, "odd_sized"), recording, &walk->census.odd_sized);
	add_flaws(file, recording);
}

static void add_warning(void *list, const char *text)
{
	report_text(list, NULL, text);
}

static void add_model(json_object *reader, const struct model *model)
{
	const struct map *features = &model->skipped_features.counts;

	report_text(reader, "model", model->release.name);
	report_text(reader, "outcome", outcome_names[model->outcome]);
	report_text(reader, "notice", notice_names[model_notice(model)]);
	report_number(reader, "samples", model->samples);
	if (model->cause) {
		report_text(reader, "cause", causes[model->cause].name);
		add_place(reader, model->recording, model->place);
		report_text(reader, "meaning", causes[model->cause].meaning);
	} else {
		report_text(reader, "cause", NULL);
		report_text(reader, "offset", NULL);
	}
	report_flag(reader, "checked", release_is_checked(&model->release));
	report_flag(reader, "beyond_history", release_is_beyond_history(&model->release));
	add_record_counts(report_array(reader, "skipped"), &model->skipped_records);
	json_object *skipped = report_array(reader, "skipped_features");

	for (size_t i = 0; i < features->count; i++)
		report_number(skipped, NULL, features->entries[i].key);
	model_each_warning(model, add_warning, report_array(reader, "warnings"));
}

static void add_symbols(json_object *parent, const struct symbols *symbols)
{
	json_object *functions = report_array(parent, "functions"),
		    *files = report_array(parent, "build_ids");

	for (size_t i = 0; i < symbols->hot_count; i++) {
		json_object *entry = report_object(functions, NULL);

		report_text(entry, "name", symbols->hot[i].function->name);
		report_text(entry, "file", symbols->hot[i].binary->path);
		report_number(entry, "samples", symbols->hot[i].function->samples);
	}
	report_number(parent, "unresolved", symbols->unresolved);
	for (size_t i = 0; i < symbols->binary_count; i++) {
		const struct binary *binary = symbols->binaries[i];

		if (!binary->loaded)
			continue;
		json_object *entry = report_object(files, NULL);

		report_text(entry, "file", binary->path);
		report_text(entry, "check", build_id_check_names[binary_check(binary)]);
		report_text(entry, "recorded", or_null(build_id_text(&binary->expected).text));
		report_text(entry, "found", or_null(build_id_text(&binary->elf.build_id).text));
	}
}

void print_json(const struct walk *walk, const char *path, FILE *out)
{
	json_object *document = report_document();

	add_file(report_object(document, "file"), walk, path);
	json_object *readers = report_array(document, "readers");

	for (size_t i = 0; i < walk->model_count; i++)
		add_model(report_object(readers, NULL), &walk->models[i]);
	if (walk->symbols)
		add_symbols(report_object(document, "symbols"), walk->symbols);
	report_print(document, out);
}

void print_history_json(FILE *out)
{
	json_object *document = report_document();
	json_object *rows = report_array(document, "rows"),
		    *series = report_array(document, "series");
	json_object *cause_list = report_array(document, "causes");

	for (const struct row *row = history; row < history + ROW_COUNT; row++) {
		json_object *entry = report_object(rows, NULL);

		report_text(entry, "name", row->name);
		report_text(entry, "kind", row_kind_names[row->kind]);
		report_number(entry, "value", row->value);
		report_text(entry, "first", row->first);
		report_text(entry, "ended", or_null(row->ended));
		report_text(entry, "backports", or_null(row->backports));
		report_text(entry, "certainty", row->certainty);
		report_text(entry, "summary", row->summary);
	}
	for (const char *const *name = history_series; *name; name++)
		report_text(series, NULL, *name);
	for (enum cause cause = CAUSE_NONE + 1; cause < CAUSE_COUNT; cause++) {
		json_object *entry = report_object(cause_list, NULL);

		report_text(entry, "name", causes[cause].name);
		report_text(entry, "state", state_names[causes[cause].state]);
		report_text(entry, "meaning", causes[cause].meaning);
	}
	report_print(document, out);
}
