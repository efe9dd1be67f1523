/* The defaults of a recipe, and the combinations of options that make no sense. */
#include "generator/recipe.h"

#include <stdlib.h>
#include <string.h>

#include "format/layouts/mode.h"
#include "format/layouts/offsets.h"
#include "format/write/destination.h"

bool recipe_init(struct recipe *recipe, struct error *error)
{
	*recipe = (struct recipe){
		.encoding = encoding_options_default(),
		.mapping_form = UNSET,
		.tracing_record = UNSET,
		.samples = 100,
		.seed = 1,
		.maps = 1,
		.build_id_size = BUILD_ID_MAX_SIZE,
	};
	return release_parse(history_series[0], &recipe->writer, error);
}

void recipe_free(struct recipe *recipe)
{
	encoding_options_free(&recipe->encoding);
	free(recipe->records);
	free(recipe->features);
	free(recipe->dropped_features);
}

static bool settle_output(struct encoding_options *encoding, struct error *error)
{
	if (!encoding->output || !*encoding->output)
		return fail(error,
			    "no output was given; use -o PATH, or -o - for a pipe (see --help)");
	if (strcmp(encoding->output, "-") != 0)
		return true;
	if (encoding->mode != UNSET && encoding->mode != MODE_PIPE)
		return fail(error, "-o - writes a pipe, so it cannot be used with --mode %s",
			    mode_names[encoding->mode]);
	encoding->mode = MODE_PIPE;
	return true;
}

static bool check_truth_path(const struct recipe *recipe, struct error *error)
{
	const char *inputs[] = { recipe->assemble, recipe->added_text, recipe->convert.from };
	const char *path = recipe->encoding.truth_to;

	for (size_t i = 0; i < COUNT_OF(inputs); i++)
		if (inputs[i] && !destination_spares_input(path, inputs[i], error))
			return false;
	return true;
}

static bool check_outputs_differ(const struct recipe *recipe, struct error *error)
{
	static const char *const options[] = { "--samples-to", "--truth-to", "-o" };
	const char *paths[] = { recipe->samples_to, recipe->encoding.truth_to,
				recipe->encoding.output };

	for (size_t i = 0; i < COUNT_OF(paths); i++)
		for (size_t j = i + 1; j < COUNT_OF(paths); j++)
			if (paths[i] && paths[j] && destination_is_shared(paths[i], paths[j]))
				return fail(error, "%s and %s name the same file", options[i],
					    options[j]);
	return true;
}

static bool check_assembly(const struct recipe *recipe, struct error *error)
{
	if (recipe->convert.from)
		return fail(error, "give --from or --assemble, not both");
	if (recipe->content_option)
		return fail(error,
			    "--%s applies only to synthetic records, but --assemble takes all "
			    "records from the text",
			    recipe->content_option);
	if (recipe->has_writer)
		return fail(error, "--assemble writes exactly what the text says, so it cannot be "
				   "used with --writer; convert its output with --from and --for");
	return true;
}

bool recipe_settle(struct recipe *recipe, struct error *error)
{
	struct convert_options *convert = &recipe->convert;

	if (!settle_output(&recipe->encoding, error) || !check_outputs_differ(recipe, error))
		return false;
	if (recipe->assemble && !check_assembly(recipe, error))
		return false;
	if (convert->from && recipe->symfs)
		return fail(
			error,
			"--symfs applies only to synthetic records, but --from supplies real ones");
	if (recipe->encoding.truth_to && !check_truth_path(recipe, error))
		return false;
	if (convert->from && recipe->content_option)
		return fail(error,
			    "--%s applies only to synthetic records, but --from supplies real ones",
			    recipe->content_option);
	if ((convert->from || recipe->assemble) && recipe->encoding.damage >= DAMAGE_SAMPLE_SIZE)
		return fail(error, "--damage %s works on synthetic samples only",
			    damage_names[recipe->encoding.damage]);
	if (!convert->from && convert->has_target)
		return fail(error, "--for needs --from RECORDING");
	if (!convert->from && convert->formats_from)
		return fail(error, "--formats-from needs --from RECORDING");
	if (!convert->from && !recipe->assemble && convert->allow_loss)
		return fail(error, "--allow-loss needs --from RECORDING or --assemble TEXT");
	if (recipe->added_text && recipe->samples_to)
		return fail(error, "--samples-to cannot be used with --add; to list the samples, "
				   "run perfcompat-check --samples-to on the output");
	if (recipe->has_writer && convert->has_target)
		return fail(error, "give --writer or --for, not both");
	if (recipe->has_writer && release_is_beyond_history(&recipe->writer))
		return fail(error,
			    "--writer %s: that release is newer than any that perfcompat knows",
			    recipe->writer.name);
	if (recipe->attr_size % 8 || recipe->described_attr_size % 8 || recipe->grow % 8)
		return fail(error, "--attr-size, --desc-attr-size and --grow take multiples of 8");

	/* To write a recording as a release does is to convert it for that release. */
	if (convert->from && recipe->has_writer) {
		convert->target = recipe->writer;
		convert->has_target = true;
	}
	return true;
}
