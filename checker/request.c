/* Parses the arguments of perfcompat-check. */
#include "checker/request.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "checker/models/behaviours.h"
#include "support/argument.h"

/* --help is in parts, because C guarantees only 4095 characters in a string literal. */
static const char usage[] =
	"Usage: perfcompat-check [--as MODEL]... [OPTION]... PATH|-\n"
	"  or:  perfcompat-check --dump [--offsets] PATH|-\n"
	"  or:  perfcompat-check --values [--as MODEL] [--json] PATH|-\n"
	"\n"
	"Validate a perf.data file, directory or pipe (-), and predict what any number\n"
	"of perf releases would do with it, in one pass and without running perf.\n"
	"PATH can also be a jitdump; only --json, --dump and --offsets then apply.\n"
	"\n"
	"Examples:\n"
	"  $ perfcompat-check --as all perf.data\n"
	"  $ perf record -o - true | perfcompat-check --as 5.10,-zstd --as 6.12 -\n"
	"  $ perfcompat-check --dump --offsets perf.data\n"
	"\n"
	"Options:\n"
	"  --as MODEL         predict what this release does; see Models\n"
	"  --every-command    predict perf report too, or for counters perf stat report\n"
	"  --json             print one JSON object instead of the table\n"
	"  --trace            show each record and how each model reacts to it; on\n"
	"                     standard error with --json\n"
	"  --symfs DIR        look for the mapped files under DIR, check their build\n"
	"                     ids, and count the user samples in each function\n"
	"  --samples-to FILE  write the samples that the first model reads to FILE\n"
	"  --columns LIST     with --samples-to, write only these values, as plain text\n"
	"  --dump             print the recording in the text form, as lines of JSON\n"
	"  --offsets          with --dump, add each line's offset in the file\n"
	"  --values           print a digest of each kind of value, such as periods or\n"
	"                     build ids, as one model reads them; reference reads them\n"
	"                     as the writer meant them. perfcompat convert checks its\n"
	"                     output by comparing these digests.\n"
	"  --layouts          print the layout of every record and feature, and exit\n"
	"  --history          print the history of the format and of perf, and exit\n"
	"  -h, --help         print this help and exit\n"
	"  --version          print the version and exit\n";

static const char models_help[] =
	"\n"
	"Models:\n"
	"  A model replays the code that one perf release reads files with, bugs\n"
	"  included, and predicts the result of perf script. MODEL is one of:\n"
	"\n"
	"  reference           an ideal reader that knows the whole format (the default)\n"
	"  all                 reference, and every release that perfcompat knows\n"
	"  6.12.117            that release; 6.12 means its latest point release\n"
	"  5.10.223,-zstd      a release with a build option switched off\n"
	"  6.15,+skip-unknown  a release with a backport: any row of --history can be\n"
	"                      switched on (+) or off (-)\n"
	"\n"
	"  A version newer than perfcompat knows is modelled as the newest known one,\n"
	"  and marked. The notice column says what perf would print: a request to update\n"
	"  perf (update), another warning or error (other), or nothing (none). A model\n"
	"  knows only what the file shows: it cannot see that an unknown record hid\n"
	"  samples, or that a pipe was cut exactly between two records. The manual's\n"
	"  causes.md explains each cause, and lists what the models leave out.\n"
	"\n"
	"Sample listing:\n"
	"  With --samples-to, each sample is one line of JSON, with the values that the\n"
	"  release would read. perfcompat-gen --samples-to writes the true values in the\n"
	"  same form. Lines whose only key is cpus, lost, gaps or task are not samples:\n"
	"  they come from CPU_MAP, LOST, AUX, and COMM or FORK records. Numbers above\n"
	"  2^53 are decimal strings.\n"
	"\n"
	"  With --columns, as in --columns tid,time,ip, each sample is one line of those\n"
	"  values, formatted as perf script formats them, with - for a missing one. The\n"
	"  columns are tid, cpu, time, period, addr, weight, ip, regs_intr, regs_user,\n"
	"  branch_stack, phys_addr, data_page_size, code_page_size, and:\n"
	"\n"
	"  event, member      the index of the event, and its place in a group read\n"
	"  function, stack    the names of the function and the frames; needs --symfs\n"
	"  inside             the type of the compressed record that held it, or 0\n"
	"\n"
	"Offsets:\n"
	"  With --offsets, every line but the header ends with \"at\", the byte offset of:\n"
	"\n"
	"  a record           its perf_event_header, within its own file or data.N;\n"
	"                     likewise for an attr or feature stored as a record\n"
	"  compressed data    the compressed record that completes the line's record\n"
	"  a file's attr      its perf_file_attr\n"
	"  a file's feature   its section\n"
	"\n"
	"  Carriage returns that a terminal added to the file are not counted.\n";

static const char json_help[] =
	"\n"
	"JSON output:\n"
	"  The object has \"schema\": 1, \"file\" and \"readers\". The keys of \"file\" are:\n"
	"\n"
	"  state              intact, unfinished, cut, malformed or not-perf; unless\n"
	"                     intact, cause and offset say why and where\n"
	"  mode, endian       file, pipe or dir; little or big\n"
	"  compression        none, unaligned or aligned\n"
	"  samples            the number of SAMPLE records\n"
	"  bytes, files       the total size; each file's size and its bytes that were\n"
	"                     skipped because of damage\n"
	"  writer             what the features say about the writer, and the oldest\n"
	"                     release that knows everything in the file\n"
	"  events, records    what the file holds; so do features, end_marker,\n"
	"                     guest_samples, aux_type, aux_bytes and aux_gaps\n"
	"  lost_samples       the sum of the LOST_SAMPLES records\n"
	"  lost_records       the sum of the LOST records\n"
	"  lost               the first of those two that is not 0, since perf record\n"
	"                     reports the same loss in both\n"
	"  rows               the rows of --history that the file uses\n"
	"  misaligned         records that do not start on an 8-byte boundary: their\n"
	"                     count, and the places of the first eight\n"
	"  odd_sized          the same for the records whose size causes that\n"
	"  flaws              the same for each cause that was found\n"
	"\n"
	"  \"readers\" has one object for each model, in the order given:\n"
	"\n"
	"  model, outcome     as in the table; so is notice\n"
	"  samples            the samples read; if the model stops, those before that\n"
	"  cause, offset      why and where it stopped or first lost data, or null\n"
	"  meaning            the cause in words\n"
	"  detail             with the cause not-modelled, the content in question\n"
	"  commands           with --every-command, the keys from outcome to detail for\n"
	"                     each perf command that suits the file\n"
	"  skipped            the records that it skipped; see also skipped_features\n"
	"  warnings           what it warned about\n"
	"  checked            whether the model was checked against a real perf binary\n"
	"  beyond_history     whether the release is newer than perfcompat knows\n"
	"\n"
	"  A record inside a compressed record has the offset of the compressed record.\n"
	"  In a directory, \"part\" names the file that an offset is in. In all output,\n"
	"  control characters and bytes that are not UTF-8 are written as \\xNN.\n";

static const char limits_help[] =
	"\n"
	"Limits:\n"
	"  events             65,536, with 4,194,304 ids in total\n"
	"  an attr            4,096 bytes\n"
	"  a parsed feature   64 MiB\n"
	"  a directory        16,384 files\n"
	"  compression        a zstd window of 128 MiB; no nested compressed records\n"
	"\n"
	"  A file beyond a limit may well be valid, so the table calls it \"not checked\".\n"
	"  In JSON it is malformed with the cause over-limit, reference is refused, and\n"
	"  the other models are not-run. Unknown record types after the first 1,024 are\n"
	"  counted together. Memory use grows with the events, ids and features, with\n"
	"  the mappings under --symfs, and with the deferred call chains under --values.\n"
	"\n"
	"Exit status:\n"
	"  0  the file is intact, and every model reads all of it correctly\n"
	"  1  the file is damaged, a model's outcome is not complete, or a build id\n"
	"     does not match\n"
	"  2  the check could not be done, for example because of a bad option\n";

void request_print_usage(void)
{
	fputs(usage, stdout);
	fputs(models_help, stdout);
	fputs(json_help, stdout);
	fputs(limits_help, stdout);
}

static bool append_model(struct request *request, struct release release, enum command command,
			 struct error *error)
{
	if (!array_grow(&request->models, request->model_count, sizeof(*request->models)))
		return fail_memory(error);
	return model_init(&request->models[request->model_count++], &release, command,
			  behaviour_of(&release), error);
}

static bool add_model(struct request *request, const char *name, struct error *error)
{
	struct release release;

	if (!release_parse(name, &release, error))
		return false;
	return append_model(request, release, COMMAND_SCRIPT, error);
}

/* Repeats the list of models once for each further command. */
static bool add_other_commands(struct request *request, struct error *error)
{
	for (enum command command = COMMAND_SCRIPT + 1; command < COMMAND_COUNT; command++)
		for (size_t i = 0; i < request->release_count; i++)
			if (!append_model(request, request->models[i].release, command, error))
				return false;
	return true;
}

static bool add_models(struct request *request, const char *name, struct error *error)
{
	if (strcmp(name, "all") != 0)
		return add_model(request, name, error);
	if (!add_model(request, "reference", error))
		return false;
	for (const char *const *series = history_series; *series; series++)
		if (!add_model(request, *series, error))
			return false;
	return true;
}

bool request_parse(struct request *request, int argc, char **argv, struct error *error)
{
	static const struct option options[] = {
		{ "as", required_argument, NULL, 'a' },
		{ "every-command", no_argument, NULL, 'e' },
		{ "json", no_argument, NULL, 'j' },
		{ "trace", no_argument, NULL, 't' },
		{ "symfs", required_argument, NULL, 's' },
		{ "samples-to", required_argument, NULL, 'l' },
		{ "columns", required_argument, NULL, 'c' },
		{ "dump", no_argument, NULL, 'd' },
		{ "offsets", no_argument, NULL, 'o' },
		{ "values", no_argument, NULL, 'v' },
		{ "layouts", no_argument, NULL, 'L' },
		{ "history", no_argument, NULL, 'H' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};

	for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
		switch (option) {
		case 'a':
			if (!add_models(request, optarg, error))
				return false;
			break;
		case 's':
			request->symfs = optarg;
			break;
		case 'l':
			request->samples_to = optarg;
			break;
		case 'c':
			if (!columns_parse(optarg, &request->columns, error))
				return false;
			break;
		case 'e':
			request->every_command = true;
			break;
		case 'j':
			request->json = true;
			break;
		case 't':
			request->trace = true;
			break;
		case 'd':
			request->dump = true;
			break;
		case 'o':
			request->offsets = DUMP_WITH_OFFSETS;
			break;
		case 'v':
			request->values = true;
			break;
		case 'L':
			request->layouts = true;
			break;
		case 'H':
			request->history = true;
			break;
		case 'h':
			request->help = true;
			break;
		case 'V':
			request->version = true;
			break;
		default:
			return argument_bad_option(option, argv, error);
		}
	}
	if (request->history || request->layouts || request->help || request->version)
		return true;
	if (argc - optind != 1)
		return fail(error, "expected one recording, or - for standard input; see --help");
	request->path = argv[optind];
	if (request->dump &&
	    (request->model_count || request->trace || request->symfs || request->samples_to))
		return fail(error, "--dump prints the file without replaying it, so it cannot be "
				   "used with --as, --trace, --symfs or --samples-to");
	if (request->offsets == DUMP_WITH_OFFSETS && !request->dump)
		return fail(error, "--offsets needs --dump");
	if (request->columns.count && !request->samples_to)
		return fail(error, "--columns needs --samples-to");
	if (request->values && (request->model_count > 1 || request->dump || request->trace ||
				request->symfs || request->samples_to || request->every_command))
		return fail(error, "--values can be combined only with --json and one --as");
	request->wants_replay = request->model_count || request->every_command || request->trace ||
				request->symfs || request->samples_to;
	if (!request->model_count && !add_model(request, "reference", error))
		return false;
	request->release_count = request->model_count;
	if (request->every_command)
		return add_other_commands(request, error);
	return true;
}

void request_free(struct request *request)
{
	for (size_t i = 0; i < request->model_count; i++)
		model_free(&request->models[i]);
	free(request->models);
}
