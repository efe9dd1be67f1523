/*
 * perfcompat-check reads a recording once, reports its flaws, and predicts what each of the chosen
 * perf releases does with it. walk.c does the reading, models/ the predicting, and output/ the
 * reporting.
 */
#include <sys/stat.h>

#include "checker/output/print.h"
#include "checker/output/print_jitdump.h"
#include "checker/output/print_layouts.h"
#include "checker/request.h"
#include "checker/values/values.h"
#include "format/read/open.h"
#include "format/text/dump.h"
#include "format/write/destination.h"
#include "support/program.h"
#include "support/scoped.h"
#include "support/text_output.h"

static bool has_findings(const struct walk *walk)
{
	for (size_t i = 0; i < walk->model_count; i++)
		if (walk->models[i].outcome != OUTCOME_COMPLETE && model_applies(&walk->models[i]))
			return true;
	for (size_t i = 0; walk->symbols && i < walk->symbols->binary_count; i++)
		if (binary_check_build_id(walk->symbols->binaries[i]) == BUILD_ID_MISMATCH)
			return true;
	return walk->recording->findings.state != STATE_INTACT;
}

static void print_result(const struct request *request, const struct walk *walk)
{
	if (walk->trace == stdout)
		putchar('\n');
	if (request->json)
		print_json(walk, request->path, stdout);
	else
		print_table(walk, request->path, stdout);
}

static bool check_jitdump(const struct request *request, struct recording *file,
			  enum exit_status *status, struct error *error)
{
	SCOPED(jitdump_free) struct jitdump jitdump = { .file = file };

	if (!jitdump_read_all(&jitdump, error))
		return false;
	if (request->json)
		print_jitdump_json(&jitdump, request->path, stdout);
	else
		print_jitdump_table(&jitdump, request->path, stdout);
	if (file->findings.state != STATE_INTACT)
		*status = EXIT_FINDINGS;
	return true;
}

static bool check(const struct request *request, struct progress *progress,
		  enum exit_status *status, struct error *error)
{
	SCOPED(walk_free)
	struct walk walk = { .models = request->models,
			     .model_count = request->model_count,
			     .release_count = request->release_count,
			     .progress = progress };
	SCOPED(symbols_free) struct symbols symbols = { 0 };
	SCOPED(listing_free)
	struct listing listing = { .model = &request->models[0], .columns = request->columns };
	SCOPED(text_output_end) struct text_output samples = { 0 };

	if (!recording_open(request->path, false, progress, &walk.recording, error))
		return false;
	if (!request->wants_replay && recording_is_jitdump(walk.recording))
		return check_jitdump(request, walk.recording, status, error);
	if (request->trace)
		walk.trace = request->json ? stderr : stdout;
	if (request->symfs) {
		if (!symbols_open(&symbols, request->symfs, walk.recording, error))
			return false;
		walk.symbols = &symbols;
		listing.symbols = &symbols;
	}
	if (request->samples_to) {
		if (!destination_spares_input(request->samples_to, request->path, error))
			return false;
		if (!text_output_begin(&samples, request->samples_to, "the samples", error))
			return false;
		listing.json = samples.json;
		walk.listing = &listing;
	}
	if (!walk_run(&walk, error) || !text_output_commit(&samples, error))
		return false;
	print_result(request, &walk);
	if (has_findings(&walk))
		*status = EXIT_FINDINGS;
	return true;
}

/* Standard output holds only the text form, so the recording's flaws go to standard error. */
static bool dump(const struct request *request, struct progress *progress, enum exit_status *status,
		 struct error *error)
{
	SCOPED(walk_free) struct walk walk = { 0 };
	struct stat output;

	if (!recording_open(request->path, false, progress, &walk.recording, error))
		return false;
	/* A progress line would get in the way of text that reaches a terminal, as through jq. */
	if (fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode))
		progress_begin(progress, "dumping", recording_size(walk.recording));
	if (!dump_recording(walk.recording, request->offsets, stdout, error))
		return false;
	progress_clear(progress);
	if (walk.recording->has_kcore)
		fputs("perfcompat-check: kcore_dir is not part of the dump; if you assemble a "
		      "directory from this text, copy each kcore_dir* into it\n",
		      stderr);
	if (walk.recording->findings.state != STATE_INTACT) {
		print_flaws(walk.recording, request->path, stderr);
		*status = EXIT_FINDINGS;
	}
	return true;
}

static bool print_values(const struct request *request, struct progress *progress,
			 enum exit_status *status, struct error *error)
{
	SCOPED(walk_free) struct walk walk = { 0 };
	struct digests digests = { 0 };

	if (!recording_open(request->path, true, progress, &walk.recording, error))
		return false;
	/* The recording is read twice. */
	progress_begin(progress, "reading values", 2 * recording_size(walk.recording));
	if (!values_digest(walk.recording, &request->models[0].release, &digests, error))
		return false;
	progress_clear(progress);
	digests_print(&digests, request->json, stdout);
	if (walk.recording->findings.state != STATE_INTACT)
		*status = EXIT_FINDINGS;
	return true;
}

static bool run(int argc, char **argv, struct progress *progress, enum exit_status *status,
		struct error *error)
{
	SCOPED(request_free) struct request request = { 0 };

	if (!request_parse(&request, argc, argv, error))
		return false;
	if (request.help)
		request_print_usage();
	else if (request.version)
		puts("perfcompat-check " PERFCOMPAT_VERSION);
	else if (request.history && request.json)
		print_history_json(request.models, request.model_count, stdout);
	else if (request.history)
		print_history_table(stdout);
	else if (request.layouts && request.json)
		print_layouts_json(stdout);
	else if (request.layouts)
		print_layouts_table(stdout);
	else if (request.dump)
		return dump(&request, progress, status, error);
	else if (request.values)
		return print_values(&request, progress, status, error);
	else
		return check(&request, progress, status, error);
	return true;
}

int main(int argc, char **argv)
{
	struct progress progress = program_start();
	enum exit_status status = EXIT_NOTHING_TO_REPORT;
	struct error error;
	bool ok = run(argc, argv, &progress, &status, &error);

	return program_finish("perfcompat-check", &progress, status, ok ? NULL : &error);
}
