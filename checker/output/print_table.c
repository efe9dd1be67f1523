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
		fputs(i ? ", " : "", out);
		print_place(out, recording, finding->places[i]);
	}
	if (finding->count > FINDING_PLACES)
		fprintf(out, " and %" PRIu64 " more", finding->count - FINDING_PLACES);
	fputc('\n', out);
}

static void print_file(FILE *out, const struct walk *walk, const char *path)
{
	const struct recording *recording = walk->recording;
	const struct counts *counts = &walk->counts;
	const char *compression = counts_compression(counts);

	fprintf(out, "%s: %s", PRINTABLE(path), state_names[recording->findings.state]);
	if (recording->findings.state != STATE_NOT_PERF) {
		fprintf(out, "; %s mode, %s-endian", mode_names[recording->mode],
			recording->big_endian ? "big" : "little");
		if (strcmp(compression, "none") != 0)
			fprintf(out, ", %s compression", compression);
		fprintf(out, "; %" PRIu64 " sample%s, %" PRIu64 " bytes", counts_samples(counts),
			plural(counts_samples(counts)), recording_size(recording));
	}
	fputc('\n', out);
	for (size_t i = 0; recording->part_count > 1 && i < recording->part_count && i < MOST_FILES;
	     i++)
		fprintf(out, "  %-10s %12" PRIu64 " bytes\n", PRINTABLE(recording->parts[i].name),
			recording->parts[i].size);
	if (recording->part_count > MOST_FILES)
		fprintf(out, "  and %zu more files; --json lists them\n",
			recording->part_count - MOST_FILES);

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		const struct finding *finding = &recording->findings.by_cause[cause];

		if (!finding->count)
			continue;
		fprintf(out, "  %s: %s\n   ", causes[cause].name, causes[cause].meaning);
		if (*finding->detail)
			fprintf(out, " %s,", finding->detail);
		print_places(out, recording, finding);
	}
	if (counts->misaligned.count) {
		fprintf(out, "  %" PRIu64 " misaligned record%s", counts->misaligned.count,
			plural(counts->misaligned.count));
		print_places(out, recording, &counts->misaligned);
	}
}

static void print_warning(void *out, const char *text)
{
	fprintf(out, "    warning: %s\n", text);
}

/* What a warning does not already name. */
static void print_quiet_skips(FILE *out, const struct model *model)
{
	const struct map *records = &model->skipped_records.by_key,
			 *features = &model->skipped_features.by_key;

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

static const char *model_mark(const struct model *model)
{
	return model->release.is_reference || release_is_checked(&model->release) ? "" : "*";
}

static void print_models(FILE *out, const struct walk *walk)
{
	bool any_unchecked = false;
	int width = 9;

	for (size_t i = 0; i < walk->model_count; i++)
		if ((int)strlen(walk->models[i].release.name) + 1 > width)
			width = (int)strlen(walk->models[i].release.name) + 1;
	fprintf(out, "\n%-*s  %-8s  %-6s  %9s  %s\n", width, "model", "outcome", "notice",
		"samples", "cause");
	for (const struct model *model = walk->models; model < walk->models + walk->model_count;
	     model++) {
		fprintf(out, "%s%-*s  %-8s  %-6s  %9" PRIu64, model->release.name,
			width - (int)strlen(model->release.name), model_mark(model),
			outcome_names[model->outcome], notice_names[model_notice(model)],
			model->samples);
		if (model->reason) {
			fprintf(out, "  %s at offset ", reasons[model->reason].name);
			print_place(out, walk->recording, model->place);
		}
		fputc('\n', out);
		warnings_print(model, print_warning, out);
		print_quiet_skips(out, model);
		if (release_is_beyond_history(&model->release))
			fputs("    newer than the history table: replayed with the newest rows\n",
			      out);
		any_unchecked |= *model_mark(model) != '\0';
	}
	if (any_unchecked)
		fputs("\n* no real binary has checked this model\n", out);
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
	print_file(out, walk, path);
	print_models(out, walk);
	if (walk->symbols)
		print_symbols(out, walk->symbols, counts_samples(&walk->counts));
}

void print_history_table(FILE *out)
{
	fprintf(out, "%-26s %-7s %-6s %s\n", "row", "first", "ended", "change");
	for (const struct row *row = history; row < history + ROW_COUNT; row++)
		fprintf(out, "%-26s %-7s %-6s %s\n", row->name, row->first, row->ended,
			row->summary);
}
