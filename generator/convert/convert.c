/* Runs the steps of a conversion, and copies the records from the source to the encoder. */
#include "generator/convert/convert.h"

#include "format/read/merge.h"
#include "format/read/open.h"
#include "format/write/destination.h"
#include "generator/convert/steps.h"
#include "generator/encode/mode_change.h"
#include "support/scoped.h"

/* The state of the second pass. */
struct copy {
	struct conversion *job;
	struct encoder *encoder;
	/* --max-size has been reached. */
	bool full;
};

static bool copy_payload(struct copy *copy, struct stream *stream, struct error *error)
{
	struct cursor piece;

	while (stream->payload_left) {
		if (!stream_payload(stream, &piece, error) ||
		    !encoder_put_payload(copy->encoder, piece, error))
			return false;
		if (!piece.left)
			return fail(error, "%s changed while it was being read",
				    copy->job->options->from);
	}
	return true;
}

/*
 * These records are not copied, because the encoder makes its own from the description and the
 * encoding. The rounds of a directory mean nothing once its files are merged.
 */
static bool belongs_to_encoding(const struct conversion *job, uint32_t type)
{
	if (type == RECORD_FINISHED_ROUND)
		return job->source->part_count > 1;
	return type == RECORD_ATTR || type == RECORD_FEATURE || type == RECORD_TRACING_DATA ||
	       record_is_compressed(type);
}

/* `stream` is NULL for a record that the converter has made itself. */
static bool put_converted(struct copy *copy, struct stream *stream, const struct record *record,
			  struct error *error)
{
	struct cursor bytes;
	bool has_room;

	if (copy->full)
		return true;
	if (!convert_record(copy->job, record, &bytes, error))
		return false;
	if (!bytes.left)
		return true;
	if (!encoder_has_room_for_record(copy->encoder, bytes.left + record->payload, &has_room,
					 error))
		return false;
	if (!has_room) {
		copy->full = true;
		change_log_add(copy->job->changes, "stopped early to stay within --max-size");
		return true;
	}
	if (bytes.left % 8 && !record_may_be_unaligned(record->type))
		copy->encoder->truth->malformed = true;
	if (!encoder_put(copy->encoder, bytes, error))
		return false;
	return !stream || copy_payload(copy, stream, error);
}

/* Finds the user frames that the sample has waited for, and writes the mappings that they need. */
static bool put_mappings_of_user_frames(struct copy *copy, const struct record *sample,
					struct error *error)
{
	struct conversion *job = copy->job;
	const struct events *events = &job->source->events;
	struct record mapping;

	if (!deferred_index_find(&job->deferred, events, sample, job->position, &job->user, error))
		return false;
	for (struct cursor rest = buffer_view(&job->user.mappings);
	     deferred_next_mapping(events, &rest, &mapping);) {
		conversion_note(
			job, &mapping, mapping.bytes,
			"added before a sample whose deferred call chain needs a later mapping");
		if (!put_converted(copy, NULL, &mapping, error))
			return false;
	}
	return true;
}

static bool copy_record(void *context, struct stream *stream, const struct record *record,
			struct error *error)
{
	struct copy *copy = context;

	copy->job->position++;
	if (copy->full || !record->whole || damage_cuts_payload(stream, record) ||
	    belongs_to_encoding(copy->job, record->type))
		return true;
	if (record->type == RECORD_SAMPLE && record_is_readable(record) &&
	    !put_mappings_of_user_frames(copy, record, error))
		return false;
	return put_converted(copy, stream, record, error);
}

/* These must come before the maps, with which a reader settles the CPUs of each event. */
static bool put_event_updates(struct conversion *job, struct encoder *encoder, struct error *error)
{
	struct cursor updates = buffer_view(&job->stat.updates);

	while (updates.left)
		if (!encoder_put(encoder,
				 cursor_take(&updates, wire_get(updates, perf_event_header, size)),
				 error))
			return false;
	return true;
}

static bool write_result(struct conversion *job, const struct encoding_options *options,
			 struct progress *progress, struct truth *truth, struct error *error)
{
	SCOPED(encoder_close) struct encoder encoder = { 0 };
	struct copy copy = { .job = job, .encoder = &encoder };

	if (!encoder_open(&encoder, options, &job->encoding, &job->description, truth, progress,
			  error))
		return false;
	if (job->source->has_kcore && job->encoding.container.mode == MODE_DIR &&
	    !kcore_copy(job, &encoder.writer.output, error))
		return false;
	if (!mode_change_put_build_ids(&encoder, job->changes, error) ||
	    !put_event_updates(job, &encoder, error))
		return false;
	if (!recording_visit_in_time_order(job->source, copy_record, &copy, error))
		return false;
	return encoder_finish(&encoder, error);
}

bool convert_recording(const struct convert_options *options,
		       const struct encoding_options *encoding_options, struct progress *progress,
		       struct truth *truth, struct change_log *changes, struct error *error)
{
	SCOPED(conversion_free) struct conversion job = { .options = options, .changes = changes };

	if (options->has_target)
		job.target = &options->target;
	if (!destination_spares_input(encoding_options->output, options->from, error))
		return false;
	if (options->formats_from &&
	    !destination_spares_input(encoding_options->output, options->formats_from, error))
		return false;
	if (!recording_open(options->from, true, progress, &job.source, error))
		return false;
	job.description.big_endian = job.source->big_endian;
	job.scratch.big_endian = job.source->big_endian;
	job.build_ids.entries.big_endian = job.source->big_endian;
	job.stat.updates.big_endian = job.source->big_endian;

	/* The source is read twice, and once more if its samples must be rewritten. */
	progress_begin(progress, "converting", 2 * recording_size(job.source));
	if (!convert_survey(&job, error) || !convert_encoding(&job, encoding_options, error) ||
	    !convert_events(&job, error) || !stat_plan(&job, error) ||
	    !convert_features(&job, error))
		return false;
	if (convert_needs_sample_survey(&job)) {
		progress_begin(progress, "rewriting", 2 * recording_size(job.source));
		if (!convert_sample_survey(&job, error))
			return false;
	}
	return write_result(&job, encoding_options, progress, truth, error);
}
