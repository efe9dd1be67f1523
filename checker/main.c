/* perfcompat-check: replays a recording as each perf release would. */
#include <getopt.h>
#include <stdlib.h>

#include "checker/models/behaviours.h"
#include "checker/output/print.h"
#include "format/read/open.h"
#include "format/write/destination.h"
#include "support/argument.h"
#include "support/program.h"
#include "support/text_output.h"

static const char usage[] =
	"Usage: perfcompat-check [--as MODEL]... [--json] [--trace] PATH|-\n"
	"\n"
	"Replay a perf.data file, directory or pipe as each perf release would.\n"
	"\n"
	"Options:\n"
	"  --as MODEL         'reference' (the default), 'all', or a version with\n"
	"                     history rows switched after commas: 6.12, 6.12.117,\n"
	"                     5.10.223,-zstd, 6.15,+skip-unknown\n"
	"  --json             print one JSON object in place of the table\n"
	"  --trace            show the replay record by record; with --json, on\n"
	"                     standard error\n"
	"  --symfs DIR        check build ids and name functions, from the files\n"
	"                     under DIR\n"
	"  --samples-to FILE  write what the first model delivers, as lines of JSON\n"
	"  --history          print the history table and exit\n"
	"  -h, --help         print this help and exit\n"
	"  --version          print the version and exit\n"
	"\n"
	"Exit status:\n"
	"  0  the file is intact and every model is complete\n"
	"  1  findings, a build id that does not match among them\n"
	"  2  the job could not be done\n";

struct request {
	const char *path, *symfs, *samples_to;
	bool json, trace, history, help, version;
	struct model *models;
	size_t model_count;
};

static bool add_model(struct request *request, const char *name, struct error *error)
{
	struct release release;

	if (!release_parse(name, &release, error))
		return false;
	if (!array_grow(&request->models, request->model_count, sizeof(*request->models)))
		return fail_memory(error);
	return model_init(&request->models[request->model_count++], &release,
			  behaviour_of(&release), error);
}

static bool add_models(struct request *request, const char *name, struct error *error)
{
	if (strcmp(name, "all") != 0)
		return add_model(request, name, error);
	bool ok = add_model(request, "reference", error);

	for (const char *const *series = history_series; ok && *series; series++)
		ok = add_model(request, *series, error);
	return ok;
}

static bool parse_arguments(int argc, char **argv, struct request *request, struct error *error)
{
	static const struct option options[] = {
		{ "as", required_argument, NULL, 'a' },
		{ "json", no_argument, NULL, 'j' },
		{ "trace", no_argument, NULL, 't' },
		{ "symfs", required_argument, NULL, 's' },
		{ "samples-to", required_argument, NULL, 'l' },
		{ "history", no_argument, NULL, 'H' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};

	for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
		if (option == '?' || option == ':')
			return argument_bad_option(option, argv, error);
		if (option == 'a' && !add_models(request, optarg, error))
			return false;
		request->symfs = option == 's' ? optarg : request->symfs;
		request->samples_to = option == 'l' ? optarg : request->samples_to;
		request->json |= option == 'j';
		request->trace |= option == 't';
		request->history |= option == 'H';
		request->help |= option == 'h';
		request->version |= option == 'V';
	}
	if (request->history || request->help || request->version)
		return true;
	if (argc - optind != 1)
		return fail(error, "expected one recording, or - for standard input; see --help");
	request->path = argv[optind];
	return request->model_count || add_model(request, "reference", error);
}

static bool has_findings(const struct walk *walk)
{
	for (size_t i = 0; i < walk->model_count; i++)
		if (walk->models[i].outcome != OUTCOME_COMPLETE)
			return true;
	for (size_t i = 0; walk->symbols && i < walk->symbols->binary_count; i++)
		if (binary_check_build_id(walk->symbols->binaries[i]) == BUILD_ID_MISMATCH)
			return true;
	return walk->recording->findings.state != STATE_INTACT;
}

static bool check(const struct request *request, struct progress *progress,
		  enum exit_status *status, struct error *error)
{
	struct walk walk = { .models = request->models,
			     .model_count = request->model_count,
			     .progress = progress };
	struct symbols symbols = { 0 };
	struct listing listing = { .model = request->models };
	struct text_output samples = { 0 };
	bool ok = recording_open(request->path, false, progress, &walk.recording, error);

	if (request->trace)
		walk.trace = request->json ? stderr : stdout;
	if (ok && request->symfs) {
		walk.symbols = listing.symbols = &symbols;
		ok = symbols_open(&symbols, request->symfs, walk.recording, error);
	}
	if (ok && request->samples_to) {
		ok = destination_spares_input(request->samples_to, request->path, error) &&
		     text_output_begin(&samples, request->samples_to, "the samples", error);
		listing.out = samples.file;
		walk.listing = &listing;
	}
	ok = ok && walk_run(&walk, error) && text_output_commit(&samples, error);
	if (ok) {
		fputs(walk.trace == stdout ? "\n" : "", stdout);
		(request->json ? print_json : print_table)(&walk, request->path, stdout);
		*status = has_findings(&walk) ? EXIT_FINDINGS : EXIT_NOTHING_TO_REPORT;
	}
	text_output_end(&samples);
	listing_free(&listing);
	symbols_free(&symbols);
	counts_free(&walk.counts);
	recording_close(walk.recording);
	return ok;
}

int main(int argc, char **argv)
{
	enum exit_status status = EXIT_NOTHING_TO_REPORT;
	struct request request = { 0 };
	struct error error;

	struct progress progress = program_start();
	bool ok = parse_arguments(argc, argv, &request, &error);

	if (ok && request.help)
		fputs(usage, stdout);
	else if (ok && request.version)
		puts("perfcompat-check " PERFCOMPAT_VERSION);
	else if (ok && request.history)
		(request.json ? print_history_json : print_history_table)(stdout);
	else if (ok)
		ok = check(&request, &progress, &status, &error);
	for (size_t i = 0; i < request.model_count; i++)
		model_free(&request.models[i]);
	free(request.models);
	return program_finish("perfcompat-check", &progress, status, ok ? NULL : &error);
}
