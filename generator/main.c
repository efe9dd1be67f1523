/* perfcompat-gen: writes one variant of a recording, made up or real. */
#include <unistd.h>

#include "generator/convert/convert.h"
#include "generator/synthetic/catalogue.h"
#include "generator/synthetic/synthetic.h"
#include "support/program.h"

static bool generate(const struct recipe *recipe, struct progress *progress, struct error *error)
{
	bool to_stdout = strcmp(recipe->output, "-") == 0;
	struct truth truth = { 0 };

	if (to_stdout && isatty(STDOUT_FILENO))
		return fail(error,
			    "-o - would write binary data to the terminal; pipe it or name a file");
	bool ok = recipe->from ? convert_recording(recipe, &truth, progress, error)
			       : synthetic_write(recipe, &truth, progress, error);

	progress_clear(progress);
	if (ok && recipe->json)
		truth_print_json(&truth, to_stdout ? stderr : stdout);
	else if (ok)
		truth_print_changes(&truth, stderr);
	truth_free(&truth);
	return ok;
}

int main(int argc, char **argv)
{
	struct recipe recipe;
	struct error error;

	struct progress progress = program_start();
	bool ok = recipe_parse(argc, argv, &recipe, &error);

	if (ok && recipe.help)
		recipe_print_usage();
	else if (ok && recipe.version)
		puts("perfcompat-gen " PERFCOMPAT_VERSION);
	else if (ok && recipe.list)
		catalogue_print();
	else if (ok)
		ok = generate(&recipe, &progress, &error);
	recipe_free(&recipe);
	return program_finish("perfcompat-gen", &progress, EXIT_NOTHING_TO_REPORT,
			      ok ? NULL : &error);
}
