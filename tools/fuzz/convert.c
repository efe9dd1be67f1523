/*
 * Fuzzes the converter: whatever it agrees to write must read back with the samples that it
 * states.
 */
#include "generator/convert/convert.h"
#include "format/read/merge.h"
#include "format/read/open.h"
#include "generator/command_line.h"
#include "tools/fuzz/input.h"

static const char *const encodings[][4] = {
	{ "--mode", "file", "--compress", "none" },
	{ "--mode", "pipe", "--compress", "unaligned" },
	{ "--mode", "dir", "--compress", "aligned" },
	{ "--for", "4.9", "--mode", "file" },
	{ "--for", "5.10.223,-zstd", "--mode", "pipe" },
	{ "--for", "6.12", "--unknown", "200" },
	{ "--for", "7.3", "--unknown", "50:32" },
};

static bool count_sample(void *count, struct stream *stream, const struct record *record,
			 struct error *error)
{
	(void)stream;
	(void)error;
	if (record->whole && record->type == RECORD_SAMPLE)
		*(uint64_t *)count += 1;
	return true;
}

static void expect_samples(const char *path, uint64_t stated)
{
	struct recording *recording;
	struct error error;
	uint64_t count = 0;

	if (!recording_open(path, false, NULL, &recording, &error) ||
	    !recording_visit_in_time_order(recording, count_sample, &count, &error) ||
	    recording->findings.state > STATE_MALFORMED || count != stated)
		abort();
	recording_close(recording);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* The size chooses the encoding, so that every input is a plain recording. */
	const char *const *encoding = encodings[size % COUNT_OF(encodings)];
	const char *output = strcmp(encoding[1], "dir") == 0 ? "fuzz-output.d" : "fuzz-output";
	const char *arguments[] = { "fuzz",	 "--allow-loss",
				    "--from",	 fuzz_input_path(data, size),
				    "-o",	 output,
				    encoding[0], encoding[1],
				    encoding[2], encoding[3] };
	struct truth truth = { 0 };
	struct change_log changes = { 0 };
	struct recipe recipe;
	struct error error;

	if (!command_line_parse(COUNT_OF(arguments), (char **)arguments, &recipe, &error))
		abort();
	if (convert_recording(&recipe.convert, &recipe.encoding, NULL, &truth, &changes, &error))
		expect_samples(output, truth.samples);
	else if (!error.refusal)
		abort();
	change_log_free(&changes);
	truth_free(&truth);
	recipe_free(&recipe);
	return 0;
}
