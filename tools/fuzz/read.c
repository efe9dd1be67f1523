/*
 * Fuzzes the reader, the models and the reports. Each input is walked twice, and the fast path
 * must come to the same result as the slow one.
 */
#include "checker/models/behaviours.h"
#include "checker/output/print.h"
#include "format/read/open.h"
#include "tools/fuzz/input.h"

static const char *const model_names[] = { "reference", "4.19", "5.10.223,-zstd", "6.3", "6.12",
					   "7.1",	"7.3" };
enum { MODELS = COUNT_OF(model_names) };

struct summary {
	enum state state;
	uint64_t misaligned;
	uint64_t samples[MODELS];
	enum outcome outcomes[MODELS];
};

/* With `slow_output`, the trace, the symbols and the listing keep the walk off its fast path. */
static void check(const char *path, FILE *slow_output, struct summary *summary)
{
	static struct release releases[MODELS];
	static struct model models[MODELS];
	static struct json_stream json;
	struct walk walk = { .models = models, .model_count = MODELS, .release_count = MODELS };
	struct symbols symbols = { 0 };
	struct listing listing = { .json = &json, .model = &models[2], .symbols = &symbols };
	struct error error;

	for (size_t i = 0; i < MODELS; i++) {
		if (!releases[i].version)
			release_parse(model_names[i], &releases[i], &error);
		if (!model_init(&models[i], &releases[i], COMMAND_SCRIPT,
				behaviour_of(&releases[i]), &error))
			abort();
	}
	if (!recording_open(path, false, NULL, &walk.recording, &error))
		abort();
	/* No path of a recording leads to an ELF file from here. */
	if (slow_output && symbols_open(&symbols, "/proc/self/fdinfo", walk.recording, &error)) {
		walk.trace = slow_output;
		json.out = slow_output;
		walk.symbols = &symbols;
		walk.listing = &listing;
	}
	if (!walk_run(&walk, &error))
		abort();
	if (slow_output) {
		print_table(&walk, path, slow_output);
		print_json(&walk, path, slow_output);
	}
	summary->state = walk.recording->findings.state;
	summary->misaligned = walk.counts.misaligned.count;
	for (size_t i = 0; i < MODELS; i++) {
		summary->samples[i] = models[i].samples;
		summary->outcomes[i] = models[i].outcome;
		model_free(&models[i]);
	}
	listing_free(&listing);
	symbols_free(&symbols);
	walk_free(&walk);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *nowhere;
	const char *path = fuzz_input_path(data, size);
	struct summary fast, slow;

	if (!nowhere)
		nowhere = fopen("/dev/null", "w");
	check(path, NULL, &fast);
	check(path, nowhere, &slow);
	if (fast.state != slow.state || fast.misaligned != slow.misaligned ||
	    memcmp(fast.samples, slow.samples, sizeof(fast.samples)) != 0 ||
	    memcmp(fast.outcomes, slow.outcomes, sizeof(fast.outcomes)) != 0)
		abort();
	return 0;
}
