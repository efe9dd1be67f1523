/*
 * perfcompat-gen writes one variant of a recording. The records come from a source, which is
 * synthetic/, convert/ or assemble/, and go through the encoder in encode/.
 */
#include <unistd.h>

#include "generator/assemble/assemble.h"
#include "generator/command_line.h"
#include "generator/convert/convert.h"
#include "generator/synthetic/catalogue.h"
#include "generator/synthetic/program_file.h"
#include "generator/synthetic/synthetic.h"
#include "support/program.h"
#include "support/scoped.h"

/* With --symfs, a text can map the program of the synthetic recordings and so have functions. */
static bool assemble(const struct recipe *recipe, struct progress *progress, struct truth *truth,
		     struct change_log *changes, struct error *error)
{
	struct program program = profile_program(BUILD_ID_MAX_SIZE);

	if (!assemble_text(recipe->assemble, &recipe->encoding, recipe->convert.allow_loss,
			   progress, truth, changes, error))
		return false;
	return !recipe->symfs || program_file_write(&program, recipe->symfs, error);
}

static bool write_from_source(const struct recipe *recipe, struct progress *progress,
			      struct truth *truth, struct change_log *changes, struct error *error)
{
	if (recipe->convert.from)
		return convert_recording(&recipe->convert, &recipe->encoding, progress, truth,
					 changes, error);
	if (recipe->assemble)
		return assemble(recipe, progress, truth, changes, error);
	return synthetic_write(recipe, truth, progress, error);
}

static void print_json(const struct recipe *recipe, const struct truth *truth,
		       const struct change_log *changes, FILE *out)
{
	struct program program = profile_program(recipe->build_id_size);
	bool is_synthetic = !recipe->convert.from && !recipe->assemble;
	struct json_stream stream = { .out = out }, *json = &stream;

	json_stream_begin_document(json);
	truth_add_to_json(truth, json);
	if (is_synthetic || recipe->symfs)
		profile_describe_program(&program, json);
	change_log_add_to_json(changes, json);
	json_stream_end_document(json);
}

static bool generate(const struct recipe *recipe, struct progress *progress, struct error *error)
{
	bool to_stdout = strcmp(recipe->encoding.output, "-") == 0;
	SCOPED(truth_free) struct truth truth = { 0 };
	SCOPED(change_log_free) struct change_log changes = { 0 };

	if (to_stdout && isatty(STDOUT_FILENO))
		return fail(error,
			    "-o - would write binary data to the terminal; pipe it or name a file");
	if (!write_from_source(recipe, progress, &truth, &changes, error))
		return false;

	progress_clear(progress);
	if (recipe->json)
		print_json(recipe, &truth, &changes, to_stdout ? stderr : stdout);
	else
		change_log_print(&changes, stderr);
	return true;
}

static bool run(int argc, char **argv, struct progress *progress, struct error *error)
{
	SCOPED(recipe_free) struct recipe recipe = { 0 };

	if (!command_line_parse(argc, argv, &recipe, error))
		return false;
	if (recipe.help)
		command_line_print_usage();
	else if (recipe.version)
		puts("perfcompat-gen " PERFCOMPAT_VERSION);
	else if (recipe.list)
		catalogue_print();
	else
		return generate(&recipe, progress, error);
	return true;
}

int main(int argc, char **argv)
{
	struct progress progress = program_start();
	struct error error;
	bool ok = run(argc, argv, &progress, &error);

	return program_finish("perfcompat-gen", &progress, EXIT_NOTHING_TO_REPORT,
			      ok ? NULL : &error);
}
