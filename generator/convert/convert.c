#include "generator/convert/convert.h"

#include <inttypes.h>
#include <stdlib.h>

#include "format/layouts/mapping.h"
#include "format/read/merge.h"
#include "format/read/open.h"
#include "format/write/destination.h"

/* What the padding of a record, or its entry in an index, can add under --max-size. */
enum { RECORD_OVERHEAD = 24 };

bool conversion_accept_loss(struct conversion *job, const char *loss, struct error *error)
{
	if (!job->recipe->allow_loss)
		return refuse(
			error,
			"samples would be lost or altered: %s. Pass --allow-loss to accept that",
			loss);
	struct change *change = truth_change(job->truth, 0, "%s", loss);

	if (change)
		change->lossy = true;
	return change || fail_memory(error);
}

static enum compression source_compression(const struct conversion *job)
{
	if (job->records[RECORD_COMPRESSED2])
		return COMPRESS_ALIGNED;
	return job->records[RECORD_COMPRESSED] ? COMPRESS_UNALIGNED : COMPRESS_NONE;
}

static bool target_reads_stored_pipe(const struct conversion *job)
{
	const struct release *target = job->target;
	const struct recording *source = job->source;

	return release_has(target, ROW_PIPE_IN_FILE) &&
	       (!job->records[RECORD_AUXTRACE_INFO] || release_has(target, ROW_PIPE_NO_SEEK)) &&
	       (!source->big_endian || target->is_reference ||
		!release_has(target, ROW_PIPE_HALVES_SWAPPED));
}

static void choose_for_target(struct conversion *job)
{
	const struct release *target = job->target;
	struct encoding *encoding = &job->encoding;
	uint32_t type =
		encoding->compression == COMPRESS_ALIGNED ? RECORD_COMPRESSED2 : RECORD_COMPRESSED;
	bool unswapped = job->source->big_endian && !release_has(target, ROW_SWAP_ALL);

	/* A directory is always merged: one file suits every release, and every command. */
	if (job->source->mode != MODE_PIPE || !target_reads_stored_pipe(job))
		encoding->container.mode = MODE_FILE;
	if (!release_knows_record(target, type) || !release_has(target, ROW_ZSTD) ||
	    !release_has(target, ROW_SPLIT_RECORD) || unswapped)
		encoding->compression = COMPRESS_NONE;
	encoding->container.end_marker =
		release_knows_record(target, RECORD_FEATURE) ? target->last_feature + 1 : 0;
	encoding->container.short_tracing_record = !release_has(target, ROW_TRACING_DATA_16);
}

static void note_encoding_changes(struct conversion *job)
{
	const struct container *container = &job->encoding.container;
	const struct recording *source = job->source;

	if (container->mode != source->mode)
		truth_change(job->truth, 0, "mode %s -> %s%s", mode_names[source->mode],
			     mode_names[container->mode],
			     source->part_count > 1 ? ", merged in time order" : "");
	if (source->has_kcore)
		truth_change(job->truth, 0,
			     "left out kcore_dir; give perf its kallsyms with --kallsyms");
	if (job->encoding.compression != source_compression(job))
		truth_change(job->truth, 0, "compression %s -> %s",
			     compression_names[source_compression(job)],
			     compression_names[job->encoding.compression]);
	if (container->mode == MODE_PIPE && container->end_marker != job->end_marker)
		truth_change(job->truth, 0, "end marker %" PRIu32 " -> %" PRIu32, job->end_marker,
			     container->end_marker);
}

static bool choose_encoding(struct conversion *job, struct error *error)
{
	const struct recording *source = job->source;

	if (job->recipe->endian != UNSET && (job->recipe->endian == 1) != source->big_endian)
		return refuse(error, "a recording keeps its byte order: raw data and stack dumps "
				     "cannot be swapped");
	job->encoding = (struct encoding){
		.container.mode = source->mode,
		.container.permissions = source->permissions,
		.container.data_files = source->part_count - 1,
		.container.end_marker = job->end_marker,
		.container.short_tracing_record = job->short_tracing_record,
		.compression = source_compression(job),
		.split = SPLIT_BETWEEN_RECORDS,
		.planned_samples = job->records[RECORD_SAMPLE],
	};
	if (job->target)
		choose_for_target(job);
	if (!encoding_settle(&job->encoding, job->recipe, job->target, error))
		return false;
	note_encoding_changes(job);
	return true;
}

static bool copy_payload(struct conversion *job, struct stream *stream, struct error *error)
{
	struct cursor piece;

	while (stream->payload_left) {
		if (!stream_payload(stream, &piece, error) ||
		    !encoder_put_payload(&job->encoder, piece, error))
			return false;
		if (!piece.left)
			return fail(error, "%s changed while it was being read", job->recipe->from);
	}
	return true;
}

/* The survey has put these into the description, or the encoder makes its own. */
static bool is_container(const struct conversion *job, uint32_t type)
{
	return type == RECORD_ATTR || type == RECORD_FEATURE || type == RECORD_TRACING_DATA ||
	       record_is_compressed(type) ||
	       (type == RECORD_FINISHED_ROUND && job->source->part_count > 1);
}

static bool copy_record(void *context, struct stream *stream, const struct record *record,
			struct error *error)
{
	struct conversion *job = context;
	/* Of a payload that was cut, nothing is kept. */
	bool is_cut = record->payload > stream->limit - window_offset(&stream->window) ||
		      record->payload > stream->input.size - window_offset(&stream->window);
	bool has_room;

	if (job->full || !record->whole || is_cut || is_container(job, record->type))
		return true;
	struct cursor bytes = convert_record(job, record);

	if (!bytes.left)
		return !bytes.overrun || fail_memory(error);
	if (!encoder_has_room(&job->encoder, bytes.left + record->payload + RECORD_OVERHEAD,
			      &has_room, error))
		return false;
	job->full = !has_room;
	if (job->full) {
		truth_change(job->truth, 0, "ended early, at --max-size");
		return true;
	}
	job->truth->malformed |= bytes.left % 8 && !record_may_be_unaligned(record->type);
	return encoder_put(&job->encoder, bytes, error) && copy_payload(job, stream, error);
}

/* A pipe has records in place of the build-id section. */
static bool put_build_id_records(struct conversion *job, struct error *error)
{
	struct cursor entries = buffer_view(&job->description.features[FEATURE_BUILD_ID]);

	if (job->encoding.container.mode != MODE_PIPE)
		return true;
	for (struct mapping file; entries.left && build_id_entry_read(&entries, &file);) {
		struct cursor record = build_id_record_write(&file, true, &job->scratch);

		if (record.overrun)
			continue;
		truth_change(job->truth, RECORD_BUILD_ID, "build-id entries written as records");
		if (!encoder_put(&job->encoder, record, error))
			return false;
	}
	return true;
}

static bool run(struct conversion *job, struct error *error)
{
	struct recording *source = job->source;

	job->description.big_endian = job->scratch.big_endian = job->build_ids.big_endian =
		source->big_endian;
	progress_begin(job->progress, "converting", 2 * recording_size(source));
	if (!convert_survey(job, error) || !choose_encoding(job, error) ||
	    !convert_header(job, error))
		return false;
	job->rewritten_events = calloc(source->events.count, sizeof(*job->rewritten_events));
	if (!job->rewritten_events)
		return fail_memory(error);
	for (size_t i = 0; i < source->events.count; i++)
		job->rewritten_events[i] =
			conversion_rewrites_samples(job, &source->events.list[i]);
	return encoder_open(&job->encoder, job->recipe, &job->encoding, &job->description,
			    job->truth, job->progress, error) &&
	       put_build_id_records(job, error) &&
	       recording_visit_in_time_order(source, copy_record, job, error) &&
	       encoder_finish(&job->encoder, error);
}

bool convert_recording(const struct recipe *recipe, struct truth *truth, struct progress *progress,
		       struct error *error)
{
	struct conversion job = { .recipe = recipe,
				  .target = recipe->has_target ? &recipe->target : NULL,
				  .truth = truth,
				  .progress = progress };
	bool ok = destination_spares_input(recipe->output, recipe->from, error) &&
		  recording_open(recipe->from, true, progress, &job.source, error) &&
		  run(&job, error);

	encoder_close(&job.encoder);
	description_free(&job.description);
	buffer_free(&job.scratch);
	free(job.rewritten_events);
	buffer_free(&job.build_ids);
	map_free(&job.build_ids_seen);
	recording_close(job.source);
	return ok;
}
