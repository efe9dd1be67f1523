/* The order of a synthetic recording: a preamble, samples in rounds, and an end. */
#include "generator/synthetic/synthetic.h"

#include "generator/synthetic/additions.h"
#include "generator/synthetic/events.h"
#include "generator/synthetic/features.h"
#include "generator/synthetic/program_file.h"
#include "generator/synthetic/records.h"
#include "generator/synthetic/sample.h"
#include "support/scoped.h"
#include "support/text_output.h"

/* The number of samples between two PERF_RECORD_FINISHED_ROUND. */
enum { SHORTEST_ROUND = 25, LONGEST_ROUND = 4096 };

/* Room under --max-size for the records that end a round or the recording, and for a specimen. */
enum { CLOSING_BOUND = 96, SPECIMEN_BOUND = 256, MIDWAY_AUX_RECORDS = 8 };

/* The records that this release of perf record synthesizes unasked. */
static bool put_writer_defaults(struct synthetic *synthetic, struct error *error)
{
	const struct release *writer = &synthetic->recipe->writer;
	const char *time_conv = release_has(writer, ROW_TIME_CONV_LONG) ? "long" : "short";
	const char *cpu_map = release_has(writer, ROW_CPU_MAP_RANGE) ? "all_range" : "all";

	if (release_knows_record(writer, RECORD_TIME_CONV) &&
	    !synthetic_put_specimen(synthetic, RECORD_TIME_CONV, time_conv, error))
		return false;
	if (release_has(writer, ROW_ID_INDEX_BY_DEFAULT)) {
		truth_uses(synthetic->truth, ROW_ID_INDEX_BY_DEFAULT);
		if (!synthetic_put_specimen(synthetic, RECORD_ID_INDEX, "", error))
			return false;
	}
	if (!release_has(writer, ROW_MAPS_BY_DEFAULT))
		return true;
	truth_uses(synthetic->truth, ROW_MAPS_BY_DEFAULT);
	if (!synthetic_put_specimen(synthetic, RECORD_THREAD_MAP, "", error))
		return false;
	return synthetic_put_specimen(synthetic, RECORD_CPU_MAP, cpu_map, error);
}

static bool put_preamble(struct synthetic *synthetic, struct error *error)
{
	if (!put_writer_defaults(synthetic, error) ||
	    !synthetic_put_requested(synthetic, false, error) ||
	    !additions_put(synthetic, AT_FIRST, error) || !synthetic_put_process(synthetic, error))
		return false;
	if (release_knows_record(&synthetic->recipe->writer, RECORD_FINISHED_INIT))
		return synthetic_put_specimen(synthetic, RECORD_FINISHED_INIT, "", error);
	return true;
}

static bool put_midway(struct synthetic *synthetic, struct error *error)
{
	static const char *const aux_layouts[] = { "",		"overwrite", "truncated",
						   "overwrite", "truncated", "" };
	const struct recipe *recipe = synthetic->recipe;

	for (int i = 0; recipe->auxtrace && i < 2; i++)
		if (!synthetic_put_specimen(synthetic, RECORD_AUXTRACE, "", error))
			return false;
	for (size_t i = 0; recipe->aux_records && i < COUNT_OF(aux_layouts); i++) {
		bool suppressed = recipe->aux_records == AUX_OVERWRITE_SUPPRESSED &&
				  strcmp(aux_layouts[i], "overwrite") == 0;

		if (!suppressed &&
		    !synthetic_put_specimen(synthetic, RECORD_AUX, aux_layouts[i], error))
			return false;
	}
	if (!synthetic_put_requested(synthetic, true, error))
		return false;
	return additions_put(synthetic, AT_MIDDLE, error);
}

static uint64_t midway_bound(const struct synthetic *synthetic)
{
	const struct recipe *recipe = synthetic->recipe;
	uint64_t bound = additions_size(synthetic, AT_MIDDLE);

	if (recipe->auxtrace || recipe->aux_records)
		bound += MIDWAY_AUX_RECORDS * (SPECIMEN_BOUND + recipe->grow);
	for (size_t i = 0; i < recipe->record_count; i++)
		bound += SPECIMEN_BOUND + recipe->grow + recipe->records[i].size;
	return bound;
}

static uint64_t round_length(uint64_t samples)
{
	if (samples / 4 < SHORTEST_ROUND)
		return SHORTEST_ROUND;
	return samples / 4 > LONGEST_ROUND ? LONGEST_ROUND : samples / 4;
}

static bool put_samples(struct synthetic *synthetic, struct error *error)
{
	const struct recipe *recipe = synthetic->recipe;
	uint64_t needed = synthetic_sample_size(synthetic) + CLOSING_BOUND +
			  additions_size(synthetic, AT_LAST);
	uint64_t round = round_length(recipe->samples), midway = midway_bound(synthetic);
	bool past_middle = false;

	progress_begin(synthetic->progress, "writing", recipe->samples);
	for (uint64_t index = 0; index < recipe->samples; index++) {
		bool has_room;

		if (!encoder_has_room(&synthetic->encoder, needed + (past_middle ? 0 : midway),
				      &has_room, error))
			return false;
		if (!has_room)
			break;
		if (index && index % round == 0 &&
		    (!synthetic_put_round_end(synthetic, error) ||
		     !progress_advance(synthetic->progress, round, error)))
			return false;
		if (index == recipe->samples / 2) {
			if (!put_midway(synthetic, error))
				return false;
			past_middle = true;
		}
		if (!synthetic_put_sample(synthetic, index, error))
			return false;
	}
	if (!past_middle)
		return put_midway(synthetic, error);
	return true;
}

static bool put_records(struct synthetic *synthetic, struct error *error)
{
	if (!put_preamble(synthetic, error) || !put_samples(synthetic, error) ||
	    !additions_put(synthetic, AT_LAST, error))
		return false;
	synthetic_close_features(synthetic);
	if (synthetic->now.time)
		synthetic->now.time += PROFILE_PERIOD;
	if (!synthetic_put_exit(synthetic, error))
		return false;
	return synthetic_put_round_end(synthetic, error);
}

static void note_layouts(const struct synthetic *synthetic)
{
	const struct recipe *recipe = synthetic->recipe;
	const struct attr_bits *bits = &synthetic->description.events.list[0].attr.bits;
	bool *used = synthetic->truth->used.rows;

	used[ROW_MMAP2_BUILD_ID] = synthetic->mapping_form == FORM_MMAP2_BUILD_ID;
	used[ROW_MMAP2_BUILD_ID_BY_DEFAULT] =
		used[ROW_MMAP2_BUILD_ID] && recipe->mapping_form == UNSET;
	used[ROW_AUX_SUPPRESSED] = recipe->aux_records == AUX_OVERWRITE_SUPPRESSED;
	used[ROW_BRANCH_FLAGS] = bits->branch_type & BRANCH_PRIV_SAVE;
	used[ROW_DATA_SRC_REGION] = bits->sample_type & BIT(FIELD_DATA_SRC) &&
				    release_has(&recipe->writer, ROW_DATA_SRC_REGION);
}

static bool describe(struct synthetic *synthetic, struct error *error)
{
	const struct recipe *recipe = synthetic->recipe;
	const struct release *writer = &recipe->writer;
	enum mapping_form usual_form = release_has(writer, ROW_MMAP2_BUILD_ID_BY_DEFAULT)
					       ? FORM_MMAP2_BUILD_ID
					       : FORM_MMAP2;

	synthetic->description.big_endian = recipe->encoding.endian == ENDIAN_BIG;
	synthetic->record.big_endian = synthetic->description.big_endian;
	synthetic->program = profile_program(recipe->build_id_size);
	synthetic->mapping_form = recipe->mapping_form == UNSET
					  ? usual_form
					  : (enum mapping_form)recipe->mapping_form;
	synthetic->encoding = (struct encoding){
		.container.permissions = output_default_permissions(),
		.container.end_marker = release_end_marker(writer),
		.container.short_tracing_record = recipe->tracing_record == 0,
		.split = recipe->has_writer && !release_has(writer, ROW_SPLIT_RECORD)
				 ? SPLIT_BETWEEN_RECORDS
				 : SPLIT_INSIDE_RECORD,
		.planned_samples = recipe->samples,
	};
	if (!encoding_settle(&synthetic->encoding, &recipe->encoding, writer, error) ||
	    !synthetic_describe_events(synthetic, error) || !additions_load(synthetic, error) ||
	    !synthetic_describe_features(synthetic, error) || !additions_describe(synthetic, error))
		return false;
	note_layouts(synthetic);
	return true;
}

static void synthetic_free(struct synthetic *synthetic)
{
	encoder_close(&synthetic->encoder);
	description_free(&synthetic->description);
	buffer_free(&synthetic->record);
	additions_free(synthetic);
	map_free(&synthetic->ticks);
}

bool synthetic_write(const struct recipe *recipe, struct truth *truth, struct progress *progress,
		     struct error *error)
{
	SCOPED(synthetic_free)
	struct synthetic synthetic = { .recipe = recipe, .truth = truth, .progress = progress };
	SCOPED(text_output_end) struct text_output listing = { 0 };

	if (!describe(&synthetic, error))
		return false;
	if (recipe->samples_to &&
	    !text_output_begin(&listing, recipe->samples_to, "the samples", error))
		return false;
	synthetic.listing = listing.json;
	if (recipe->symfs && !program_file_write(&synthetic.program, recipe->symfs, error))
		return false;
	if (!encoder_open(&synthetic.encoder, &recipe->encoding, &synthetic.encoding,
			  &synthetic.description, truth, progress, error))
		return false;
	if (!put_records(&synthetic, error) || !encoder_finish(&synthetic.encoder, error))
		return false;
	return text_output_commit(&listing, error);
}
