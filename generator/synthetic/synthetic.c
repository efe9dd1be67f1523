/* The order of a synthetic recording: a preamble, samples in rounds, and an end. */
#include "generator/synthetic/synthetic.h"

#include <inttypes.h>
#include <stdlib.h>

#include "format/text/task.h"
#include "generator/synthetic/catalogue.h"
#include "generator/synthetic/program_file.h"
#include "support/text_output.h"

enum {
	SHORTEST_ROUND = 25,
	LONGEST_ROUND = 4096,
	LIBRARY_BASE = 0x7f000000,
	LIBRARY_SIZE = 0x1000,
	/* Room under --max-size for the records that end a round or the recording, and for those
	   added midway. */
	CLOSING_BOUND = 96,
	SPECIMEN_BOUND = 256,
	MIDWAY_AUX_RECORDS = 8,
};

static bool put_built(struct synthetic *synthetic, struct error *error)
{
	struct buffer *record = &synthetic->record;
	uint32_t type = cursor_u32_at(buffer_view(record), 0);

	if (synthetic->listing)
		task_list(type, cursor_from(buffer_view(record), RECORD_HEADER_SIZE),
			  synthetic->listing);
	if (type < RECORD_FIRST_USER)
		sample_put_trailer(&synthetic->description.events.list[0].layout, &synthetic->now,
				   record);
	return encoder_put(&synthetic->encoder, record_end(record), error);
}

static void build_specimen(struct synthetic *synthetic, const struct specimen *specimen)
{
	struct variables variables = synthetic_variables(synthetic);
	struct mapping program = synthetic_program_identity(synthetic);

	if (specimen->template) {
		record_begin(&synthetic->record, specimen->number, specimen->misc);
		template_put(specimen->template, &variables, &synthetic->record);
	} else {
		build_id_record_write(&program, specimen->row == ROW_BUILD_ID_ALIGNED,
				      &synthetic->record);
	}
	if (specimen->row)
		truth_uses(synthetic->truth, specimen->row);
}

/* Branches of Intel BTS: from, to and flags. */
static bool put_trace_payload(struct synthetic *synthetic, uint64_t size, struct error *error)
{
	struct buffer *payload = &synthetic->record;

	for (payload->size = 0; payload->size < size;) {
		buffer_u64(payload, function_address(RUN_JOB));
		buffer_u64(payload, function_address(HASH_BLOCK));
		buffer_u64(payload, 0);
	}
	return encoder_put_payload(&synthetic->encoder, buffer_view(payload), error);
}

/* A size is forced on the finished record, trailer and all. */
static bool put_resized(struct synthetic *synthetic, uint16_t size, struct error *error)
{
	struct buffer *record = &synthetic->record;
	uint32_t type = cursor_u32_at(buffer_view(record), 0);
	size_t trailer = type < RECORD_FIRST_USER
				 ? synthetic->description.events.list[0].layout.trailer_size
				 : 0;
	size_t natural = record->size + trailer;

	synthetic->truth->malformed |=
		size < natural || (size % 8 && !record_may_be_unaligned(type));
	synthetic->truth->used.future |= size > natural;
	if (size >= natural) {
		buffer_resize(record, size - trailer);
		return put_built(synthetic, error);
	}
	buffer_resize(record, size);
	return encoder_put(&synthetic->encoder, record_end(record), error);
}

static bool put_specimen(struct synthetic *synthetic, const struct specimen *specimen,
			 uint16_t size, struct error *error)
{
	const uint64_t *written = synthetic->truth->records;

	/* perf sets up its counters only when it has both maps. */
	if (specimen->after == RECORD_CPU_MAP && !written[RECORD_THREAD_MAP] &&
	    !put_specimen(synthetic, catalogue_record(RECORD_THREAD_MAP, ""), 0, error))
		return false;
	if (specimen->after && !written[specimen->after] &&
	    !put_specimen(synthetic, catalogue_record(specimen->after, ""), 0, error))
		return false;
	build_specimen(synthetic, specimen);
	buffer_fill(&synthetic->record, 0, synthetic->recipe->grow);
	uint64_t payload =
		specimen->number == RECORD_AUXTRACE
			? cursor_u64_at(buffer_view(&synthetic->record), RECORD_HEADER_SIZE)
			: 0;

	if (specimen->fact && synthetic->listing)
		fprintf(synthetic->listing, "%s\n", specimen->fact);
	return (size ? put_resized(synthetic, size, error) : put_built(synthetic, error)) &&
	       (!payload || put_trace_payload(synthetic, payload, error));
}

static bool put_named(struct synthetic *synthetic, uint32_t type, const char *layout,
		      struct error *error)
{
	return put_specimen(synthetic, catalogue_record(type, layout), 0, error);
}

/* What the kernel writes goes among the samples; what perf writes goes before them. */
static bool put_requested(struct synthetic *synthetic, bool from_kernel, struct error *error)
{
	for (size_t i = 0; i < synthetic->recipe->record_count; i++) {
		const struct item_request *request = &synthetic->recipe->records[i];
		const struct specimen *specimen;

		if (!catalogue_find_record(request, &specimen, error))
			return false;
		if ((specimen->number < RECORD_FIRST_USER) == from_kernel &&
		    !put_specimen(synthetic, specimen, request->size, error))
			return false;
	}
	return true;
}

static bool put_writer_defaults(struct synthetic *synthetic, struct error *error)
{
	const struct release *writer = &synthetic->recipe->writer;
	bool *used = synthetic->truth->used.rows;
	bool ok = true;

	used[ROW_ID_INDEX_BY_DEFAULT] = release_has(writer, ROW_ID_INDEX_BY_DEFAULT);
	used[ROW_MAPS_BY_DEFAULT] = release_has(writer, ROW_MAPS_BY_DEFAULT);
	if (release_knows_record(writer, RECORD_TIME_CONV))
		ok = put_named(synthetic, RECORD_TIME_CONV,
			       release_has(writer, ROW_TIME_CONV_LONG) ? "long" : "short", error);
	if (ok && used[ROW_ID_INDEX_BY_DEFAULT])
		ok = put_named(synthetic, RECORD_ID_INDEX, "", error);
	if (ok && used[ROW_MAPS_BY_DEFAULT])
		ok = put_named(synthetic, RECORD_THREAD_MAP, "", error) &&
		     put_named(synthetic, RECORD_CPU_MAP,
			       release_has(writer, ROW_CPU_MAP_RANGE) ? "all_range" : "all", error);
	return ok;
}

static bool put_task(struct synthetic *synthetic, uint32_t type, uint32_t tid, struct error *error)
{
	struct variables variables = synthetic_variables(synthetic);

	variables.tid = tid;
	record_begin(&synthetic->record, type,
		     type == RECORD_COMM && tid == PROFILE_PID ? MISC_COMM_EXEC : 0);
	if (type == RECORD_COMM)
		template_put(tid == PROFILE_PID ? "u32:$pid u32:$tid str:demo"
						: "u32:$pid u32:$tid str:demo-worker",
			     &variables, &synthetic->record);
	else
		template_put("u32:$pid u32:$pid u32:$tid u32:$pid u64:$time", &variables,
			     &synthetic->record);
	return put_built(synthetic, error);
}

static bool put_process(struct synthetic *synthetic, struct error *error)
{
	struct mapping mapping = synthetic_program_mapping(synthetic);
	enum mapping_form form = synthetic->mapping_form;
	char library[48];

	if (!put_task(synthetic, RECORD_COMM, PROFILE_PID, error))
		return false;
	for (uint64_t i = 0; i <= synthetic->recipe->maps; i++) {
		mapping_write(&mapping, i && form == FORM_MMAP2_BUILD_ID ? FORM_MMAP2 : form,
			      &synthetic->record);
		if (!put_built(synthetic, error))
			return false;
		snprintf(library, sizeof(library), "/opt/demo/lib%" PRIu64 ".so", i);
		mapping.path = library;
		mapping.start = LIBRARY_BASE + i * LIBRARY_SIZE;
	}
	for (uint32_t tid = PROFILE_PID + 1; tid < PROFILE_PID + PROFILE_THREADS; tid++)
		if (!put_task(synthetic, RECORD_FORK, tid, error) ||
		    !put_task(synthetic, RECORD_COMM, tid, error))
			return false;
	return true;
}

static bool put_preamble(struct synthetic *synthetic, struct error *error)
{
	return put_writer_defaults(synthetic, error) && put_requested(synthetic, false, error) &&
	       put_process(synthetic, error) &&
	       (!release_knows_record(&synthetic->recipe->writer, RECORD_FINISHED_INIT) ||
		put_named(synthetic, RECORD_FINISHED_INIT, "", error));
}

static bool put_midway(struct synthetic *synthetic, struct error *error)
{
	static const char *const aux_layouts[] = { "",		"overwrite", "truncated",
						   "overwrite", "truncated", "" };
	const struct recipe *recipe = synthetic->recipe;

	for (int i = 0; recipe->auxtrace && i < 2; i++)
		if (!put_named(synthetic, RECORD_AUXTRACE, "", error))
			return false;
	for (size_t i = 0; recipe->aux_records && i < COUNT_OF(aux_layouts); i++) {
		bool suppressed = recipe->aux_records == AUX_OVERWRITE_SUPPRESSED &&
				  strcmp(aux_layouts[i], "overwrite") == 0;

		if (!suppressed && !put_named(synthetic, RECORD_AUX, aux_layouts[i], error))
			return false;
	}
	return put_requested(synthetic, true, error);
}

static bool put_round_end(struct synthetic *synthetic, struct error *error)
{
	record_begin(&synthetic->record, RECORD_FINISHED_ROUND, 0);
	return put_built(synthetic, error);
}

static uint64_t midway_bound(const struct recipe *recipe)
{
	uint64_t bound = (recipe->auxtrace || recipe->aux_records ? MIDWAY_AUX_RECORDS : 0) *
			 (SPECIMEN_BOUND + recipe->grow);

	for (size_t i = 0; i < recipe->record_count; i++)
		bound += SPECIMEN_BOUND + recipe->grow + recipe->records[i].size;
	return bound;
}

static bool put_samples(struct synthetic *synthetic, struct error *error)
{
	const struct recipe *recipe = synthetic->recipe;
	uint64_t quarter = recipe->samples / 4,
		 needed = synthetic_sample_size(synthetic) + CLOSING_BOUND;
	uint64_t round = quarter < SHORTEST_ROUND  ? SHORTEST_ROUND
			 : quarter > LONGEST_ROUND ? LONGEST_ROUND
						   : quarter;
	bool past_middle = false;

	progress_begin(synthetic->progress, "writing", recipe->samples);
	for (uint64_t index = 0; index < recipe->samples; index++) {
		bool has_room;

		if (!encoder_has_room(&synthetic->encoder,
				      needed + (past_middle ? 0 : midway_bound(recipe)), &has_room,
				      error))
			return false;
		if (!has_room)
			break;
		if (index && index % round == 0 &&
		    (!put_round_end(synthetic, error) ||
		     !progress_advance(synthetic->progress, round, error)))
			return false;
		if (index == recipe->samples / 2 && !(past_middle = put_midway(synthetic, error)))
			return false;
		if (!synthetic_put_sample(synthetic, index, error))
			return false;
	}
	return past_middle || put_midway(synthetic, error);
}

static bool put_records(struct synthetic *synthetic, struct error *error)
{
	if (!put_preamble(synthetic, error) || !put_samples(synthetic, error))
		return false;
	synthetic_close_features(synthetic);
	synthetic->now.time += synthetic->now.time ? PROFILE_PERIOD : 0;
	return put_task(synthetic, RECORD_EXIT, PROFILE_PID, error) &&
	       put_round_end(synthetic, error);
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

	synthetic->description.big_endian = synthetic->record.big_endian =
		recipe->encoding.endian == ENDIAN_BIG;
	synthetic->program = profile_program(recipe->build_id_size);
	synthetic->mapping_form = recipe->mapping_form == UNSET
					  ? usual_form
					  : (enum mapping_form)recipe->mapping_form;
	synthetic->encoding = (struct encoding){
		.container.permissions = output_default_permissions(),
		.container.end_marker =
			release_knows_record(writer, RECORD_FEATURE) ? writer->last_feature + 1 : 0,
		.container.short_tracing_record = recipe->tracing_record == 0,
		.split = recipe->has_writer && !release_has(writer, ROW_SPLIT_RECORD)
				 ? SPLIT_BETWEEN_RECORDS
				 : SPLIT_INSIDE_RECORD,
		.planned_samples = recipe->samples,
	};
	if (!encoding_settle(&synthetic->encoding, &recipe->encoding, writer, error) ||
	    !synthetic_describe_events(synthetic, error) ||
	    !synthetic_describe_features(synthetic, error))
		return false;
	note_layouts(synthetic);
	synthetic->ticks =
		calloc(synthetic->description.events.id_count, sizeof(*synthetic->ticks));
	return synthetic->ticks || fail_memory(error);
}

bool synthetic_write(const struct recipe *recipe, struct truth *truth, struct progress *progress,
		     struct error *error)
{
	struct synthetic synthetic = { .recipe = recipe, .truth = truth, .progress = progress };
	struct text_output listing = { 0 };
	bool ok = describe(&synthetic, error) &&
		  (!recipe->samples_to ||
		   text_output_begin(&listing, recipe->samples_to, "the samples", error));

	synthetic.listing = listing.file;
	ok = ok &&
	     (!recipe->symfs || program_file_write(&synthetic.program, recipe->symfs, error)) &&
	     encoder_open(&synthetic.encoder, &recipe->encoding, &synthetic.encoding,
			  &synthetic.description, truth, progress, error) &&
	     put_records(&synthetic, error) && encoder_finish(&synthetic.encoder, error) &&
	     text_output_commit(&listing, error);
	json_add_text(truth->encoding, "program", synthetic.program.path);
	text_output_end(&listing);
	encoder_close(&synthetic.encoder);
	description_free(&synthetic.description);
	buffer_free(&synthetic.record);
	free(synthetic.ticks);
	return ok;
}
