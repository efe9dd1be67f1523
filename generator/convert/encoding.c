/* Keeps as much of the source's encoding as the target can read, and logs the differences. */
#include "generator/convert/steps.h"

#include <inttypes.h>

static const char *compression_in_words(enum compression compression)
{
	if (compression == COMPRESS_NONE)
		return "none";
	return compression == COMPRESS_ALIGNED ? "PERF_RECORD_COMPRESSED2"
					       : "PERF_RECORD_COMPRESSED";
}

static enum compression source_compression(const struct conversion *job)
{
	if (job->records[RECORD_COMPRESSED2])
		return COMPRESS_ALIGNED;
	return job->records[RECORD_COMPRESSED] ? COMPRESS_UNALIGNED : COMPRESS_NONE;
}

/* Whether the target reads this pipe-mode data rightly from a regular file. */
static bool target_reads_stored_pipe(const struct conversion *job)
{
	const struct release *target = job->target;
	const struct events *events = &job->source->events;

	if (job->records[RECORD_AUXTRACE_INFO] && !release_has(target, ROW_PIPE_NO_SEEK))
		return false;
	/* perf buildid-list and perf inject take piped tracing data for records. */
	if (job->records[RECORD_TRACING_DATA] && !target->is_reference)
		return false;
	/* perf script would print no address for these. */
	for (size_t i = 0; i < events->count && !target->is_reference; i++)
		if (events->list[i].samples && attr_has_pmu_type(&events->list[i].attr))
			return false;
	if (job->source->big_endian && !target->is_reference &&
	    release_has(target, ROW_PIPE_HALVES_SWAPPED))
		return false;
	return release_has(target, ROW_PIPE_IN_FILE);
}

static void choose_for_target(struct conversion *job)
{
	const struct release *target = job->target;
	struct encoding *encoding = &job->encoding;
	uint32_t type =
		encoding->compression == COMPRESS_ALIGNED ? RECORD_COMPRESSED2 : RECORD_COMPRESSED;
	bool unswapped = job->source->big_endian && !release_has(target, ROW_SWAP_ALL);

	/* A directory is always merged: one file suits every release, and every command. */
	encoding->container.data_files = 0;
	if (job->source->has_kcore && release_has(target, ROW_DIR_DATA_FILE))
		encoding->container.mode = MODE_DIR;
	else if (job->source->mode != MODE_PIPE || !target_reads_stored_pipe(job))
		encoding->container.mode = MODE_FILE;
	if (!release_knows_record(target, type) || !release_has(target, ROW_ZSTD) ||
	    !release_has(target, ROW_SPLIT_RECORD) || unswapped)
		encoding->compression = COMPRESS_NONE;
	encoding->container.end_marker = release_end_marker(target);
	encoding->container.short_tracing_record = !release_has(target, ROW_TRACING_DATA_16);
}

static void note_encoding_changes(struct conversion *job)
{
	const struct container *container = &job->encoding.container;
	const struct recording *source = job->source;

	if (container->mode != source->mode)
		change_log_add(job->changes, "mode %s -> %s%s", mode_names[source->mode],
			       mode_names[container->mode],
			       source->part_count > 1 ? ", merged in time order" : "");
	else if (source->part_count > 1 && !container->data_files)
		change_log_add(job->changes,
			       "merged the data.N files into the file named data, in time order");
	if (job->encoding.compression != source_compression(job))
		change_log_add(job->changes, "changed the compression from %s to %s",
			       compression_in_words(source_compression(job)),
			       compression_in_words(job->encoding.compression));
	else if (job->encoding.compression != COMPRESS_NONE)
		change_log_add(job->changes, "compressed the records again, as one zstd frame");
	if (source->mode == MODE_PIPE && container->mode == MODE_PIPE &&
	    job->description.has_feature[FEATURE_TRACING_DATA] &&
	    container->short_tracing_record != job->short_tracing_record)
		change_log_add(
			job->changes,
			"resized the TRACING_DATA record to the size that the target expects");
	if (container->mode == MODE_PIPE && container->end_marker != job->end_marker)
		change_log_add(job->changes,
			       "changed the id that marks the end of the features from %" PRIu32
			       " to %" PRIu32,
			       job->end_marker, container->end_marker);
}

/* The writer lays out the usual header and attrs, whatever the source had. */
static void note_usual_layout(struct conversion *job)
{
	const struct recording *source = job->source;

	if (source->has_old_magic)
		change_log_add(job->changes, "magic PERFFILE -> PERFILE2");
	if (source->header_size > FILE_HEADER_SIZE)
		change_log_add(job->changes,
			       "dropped the last %" PRIu64 " bytes of the file header",
			       source->header_size - FILE_HEADER_SIZE);
	if (findings_have(&source->findings, CAUSE_STALE_ATTR_SIZE))
		change_log_add(job->changes, "stored each attr at the size that attr.size gives");
	if (source->mode != MODE_PIPE && source->attrs_offset > source->data.offset)
		change_log_add(job->changes, "attrs moved ahead of the records");
	if (source->event_types.size)
		change_log_add(job->changes, "dropped the obsolete event_types section");
	if (source->has_narrow_longs)
		change_log_add(job->changes, "wrote the feature bitmap in 64-bit words");
}

bool convert_encoding(struct conversion *job, const struct encoding_options *options,
		      struct error *error)
{
	const struct recording *source = job->source;

	if (options->endian != UNSET && (options->endian == ENDIAN_BIG) != source->big_endian)
		return refuse(error,
			      "--from cannot change the byte order, because raw data and stack "
			      "dumps cannot be byte-swapped; to swap everything else, dump the "
			      "recording and pass the text to --assemble with --endian");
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
	if (!encoding_settle(&job->encoding, options, job->target, error))
		return false;
	if (job->source->has_kcore && job->encoding.container.mode != MODE_DIR &&
	    !conversion_accept_loss(
		    job, error,
		    "kcore_dir needs a directory recording and perf 5.5 or later; without it, perf "
		    "resolves kernel addresses against the running kernel"))
		return false;
	note_encoding_changes(job);
	note_usual_layout(job);
	return true;
}
