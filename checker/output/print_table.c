/*
 * The default output of perfcompat-check: the file and its flaws, a table of the models, and the
 * hottest functions.
 */
#include "checker/output/print.h"

#include <inttypes.h>

#include "checker/output/warnings.h"
#include "support/printable.h"

enum { MOST_FUNCTIONS = 20, MOST_FILES = 16 };

static void print_place(FILE *out, const struct recording *recording, struct place place)
{
	if (recording->mode == MODE_DIR)
		fprintf(out, "%s+", PRINTABLE(recording->parts[place.part].name));
	fprintf(out, "%" PRIu64, place.offset);
}

static void print_places(FILE *out, const struct recording *recording,
			 const struct finding *finding)
{
	fprintf(out, " at offset%s ", plural(finding->count));
	for (size_t i = 0; i < finding->count && i < FINDING_PLACES; i++) {
		if (i > 0)
			fputs(", ", out);
		print_place(out, recording, finding->places[i]);
	}
	if (finding->count > FINDING_PLACES)
		fprintf(out, " and %" PRIu64 " more", finding->count - FINDING_PLACES);
	fputc('\n', out);
}

/* A file that is beyond a limit was not read through, and may well be sound. */
const char *state_in_words(const struct recording *recording)
{
	if (recording->findings.worst == CAUSE_OVER_LIMIT)
		return "not checked";
	return state_names[recording->findings.state];
}

static void print_summary(FILE *out, const struct walk *walk, const char *path)
{
	const struct recording *recording = walk->recording;
	const char *compression = counts_compression(&walk->counts);
	uint64_t samples = counts_samples(&walk->counts);

	fprintf(out, "%s: %s", PRINTABLE(path), state_in_words(recording));
	if (recording->findings.state != STATE_NOT_PERF) {
		fprintf(out, "; %s mode, %s-endian", mode_names[recording->mode],
			recording->big_endian ? "big" : "little");
		if (strcmp(compression, "none") != 0)
			fprintf(out, ", compressed with PERF_RECORD_COMPRESSED%s",
				strcmp(compression, "aligned") ? "" : "2");
		fprintf(out, "; %" PRIu64 " sample%s, %" PRIu64 " bytes", samples, plural(samples),
			recording_size(recording));
	}
	fputc('\n', out);
}

static void print_parts(FILE *out, const struct recording *recording)
{
	for (size_t i = 0; i < recording->part_count && i < MOST_FILES; i++)
		fprintf(out, "  %-10s %12" PRIu64 " bytes\n", PRINTABLE(recording->parts[i].name),
			recording->parts[i].size);
	if (recording->part_count > MOST_FILES)
		fprintf(out, "  and %zu more files; --json lists them\n",
			recording->part_count - MOST_FILES);
}

void print_findings(FILE *out, const struct recording *recording)
{
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		const struct finding *finding = &recording->findings.by_cause[cause];

		if (!finding->count)
			continue;
		fprintf(out, "  %s: %s\n   ", causes[cause].name, causes[cause].meaning);
		if (*finding->detail)
			fprintf(out, " %s,", finding->detail);
		print_places(out, recording, finding);
	}
	for (size_t i = 0; i < recording->part_count; i++)
		if (recording->parts[i].skipped)
			fprintf(out, "  skipped %" PRIu64 " bytes of %s\n",
				recording->parts[i].skipped, PRINTABLE(recording->parts[i].name));
}

static void print_misaligned(FILE *out, const struct walk *walk)
{
	const struct finding *misaligned = &walk->counts.misaligned;

	if (misaligned->count) {
		fprintf(out, "  %" PRIu64 " misaligned record%s (this is not damage)",
			misaligned->count, plural(misaligned->count));
		print_places(out, walk->recording, misaligned);
	}
}

static void print_warning(void *out, const char *text)
{
	fprintf(out, "    warning: %s\n", text);
}

/* Prints what the model skipped, where no warning names it already. */
static void print_quiet_skips(FILE *out, const struct model *model)
{
	const struct map *records = &model->skipped_records.by_key;
	const struct map *features = &model->skipped_features.by_key;

	for (size_t i = 0; i < records->count; i++) {
		struct map_entry type = records->entries[i];

		if (release_knows_record(&model->release, type.key))
			fprintf(out, "    skipped %" PRIu64 " %s record%s\n", type.value,
				record_name(type.key), plural(type.value));
	}
	if (!features->count || model->warnings[REASON_UNKNOWN_FEATURE])
		return;
	fprintf(out, "    skipped feature%s", plural(features->count));
	for (size_t i = 0; i < features->count; i++)
		fprintf(out, "%s %" PRIu64, i ? "," : "", features->entries[i].key);
	fputc('\n', out);
}

static bool is_unchecked(const struct model *model)
{
	return !model->release.is_reference && !release_is_checked(&model->release);
}

static void print_unmodelled(FILE *out, const struct model *model)
{
	if (model->reason == REASON_NOT_MODELLED)
		fprintf(out, ": %s", model->unmodelled);
}

static void print_model(FILE *out, const struct model *model, int name_width)
{
	fprintf(out, "%s%-*s  %-8s  %-6s  %9" PRIu64, model->release.name,
		name_width - (int)strlen(model->release.name), is_unchecked(model) ? "*" : "",
		outcome_names[model->outcome], notice_names[model_notice(model)], model->samples);
	if (model->reason) {
		fprintf(out, "  %s at offset ", reasons[model->reason].name);
		print_place(out, model->recording, model->place);
	}
	print_unmodelled(out, model);
	fputc('\n', out);
	warnings_print(model, print_warning, out);
	print_quiet_skips(out, model);
	if (release_is_beyond_history(&model->release))
		fputs("    this release is newer than any that perfcompat knows, so it was "
		      "modelled as the newest known one\n",
		      out);
}

/* Shows the other commands of a release, where they end differently from perf script. */
static void print_commands(FILE *out, const struct walk *walk, size_t index)
{
	const struct model *script = &walk->models[index];

	for (size_t i = index; i < walk->model_count; i += walk->release_count) {
		const struct model *model = &walk->models[i];

		if (!model_applies(model) ||
		    (model->outcome == script->outcome && model->reason == script->reason))
			continue;
		fprintf(out, "    %s: %s", command_names[model->command],
			outcome_names[model->outcome]);
		if (model->reason)
			fprintf(out, ", %s", reasons[model->reason].name);
		print_unmodelled(out, model);
		fputc('\n', out);
	}
}

static void print_models(FILE *out, const struct walk *walk)
{
	bool any_unchecked = false;
	int name_width = (int)strlen("reference");

	for (size_t i = 0; i < walk->model_count; i++) {
		/* One more column leaves room for the asterisk. */
		int width = (int)strlen(walk->models[i].release.name) + 1;

		if (width > name_width)
			name_width = width;
		if (is_unchecked(&walk->models[i]))
			any_unchecked = true;
	}
	fprintf(out, "\n%-*s  %-8s  %-6s  %9s  %s\n", name_width, "model", "outcome", "notice",
		"samples", "cause");
	for (size_t i = 0; i < walk->release_count; i++) {
		print_model(out, &walk->models[i], name_width);
		print_commands(out, walk, i);
	}
	if (any_unchecked)
		fputs("\n* this model has not been checked against a real perf binary\n", out);
}

static void print_symbols(FILE *out, const struct symbols *symbols, uint64_t total)
{
	fprintf(out, "\n%9s  %6s  function\n", "samples", "share");
	for (size_t i = 0; i < symbols->hot_count && i < MOST_FUNCTIONS; i++) {
		const struct function *function = symbols->hot[i].function;

		fprintf(out, "%9" PRIu64 "  %5.1f%%  %s", function->samples,
			100.0 * (double)function->samples / (double)total,
			PRINTABLE(function->name));
		fprintf(out, " (%s)\n", PRINTABLE(symbols->hot[i].binary->path));
	}
	if (symbols->unresolved)
		fprintf(out, "%9" PRIu64 "  %5.1f%%  unresolved\n", symbols->unresolved,
			100.0 * (double)symbols->unresolved / (double)total);
	fputc('\n', out);
	for (size_t i = 0; i < symbols->binary_count; i++) {
		const struct binary *binary = symbols->binaries[i];
		enum build_id_check check = binary_check_build_id(binary);

		if (!binary->loaded)
			continue;
		fprintf(out, "%s: %s%s", PRINTABLE(binary->path),
			check == BUILD_ID_MISSING ? "file " : "build id ",
			build_id_check_names[check]);
		if (check == BUILD_ID_MISMATCH)
			fprintf(out, ": recorded %s, found %s",
				build_id_text(&binary->expected).text,
				binary->elf.build_id.size
					? build_id_text(&binary->elf.build_id).text
					: "none");
		fputc('\n', out);
	}
}

void print_table(const struct walk *walk, const char *path, FILE *out)
{
	print_summary(out, walk, path);
	if (walk->recording->part_count > 1)
		print_parts(out, walk->recording);
	print_findings(out, walk->recording);
	print_misaligned(out, walk);
	print_models(out, walk);
	if (walk->symbols)
		print_symbols(out, walk->symbols, counts_samples(&walk->counts));
}

void print_flaws(const struct recording *recording, const char *path, FILE *out)
{
	fprintf(out, "%s: %s\n", PRINTABLE(path), state_in_words(recording));
	print_findings(out, recording);
}

void print_history_table(FILE *out)
{
	fprintf(out, "%-26s %-7s %-6s %s\n", "row", "first", "ended", "change");
	for (const struct row *row = history; row < history + ROW_COUNT; row++)
		fprintf(out, "%-26s %-7s %-6s %s\n", row->name, row->first, row->ended,
			row->summary);
}
