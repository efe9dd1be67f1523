/* Finds out what a source holds, and whether its damage allows going on. */
#include "generator/convert/survey.h"

#include <inttypes.h>

#include "format/layouts/mapping.h"
#include "format/read/inspect.h"
#include "format/read/limits.h"
#include "format/read/merge.h"

static const char kernel_name[] = "[kernel.kallsyms]";

/* Keeps the payload of PERF_RECORD_HEADER_TRACING_DATA as a feature, unless it was cut. */
static bool keep_tracing_data(struct conversion *job, struct stream *stream,
			      const struct record *record, struct error *error)
{
	struct buffer *content = description_set_feature(&job->description, FEATURE_TRACING_DATA);

	if (record->payload > LIMIT_SECTION_SIZE)
		return refuse(error, "the tracing data has %" PRIu64 " bytes; the limit is %d",
			      record->payload, LIMIT_SECTION_SIZE);
	job->short_tracing_record = record->body.left < WIRE_SIZE(RECORD_TRACING_DATA);
	if (!stream_load_payload(stream, content, error))
		return false;
	job->description.has_feature[FEATURE_TRACING_DATA] = content->size == record->payload;
	return true;
}

static void keep_feature(struct conversion *job, const struct record *record)
{
	const struct feature *feature = &record->feature;

	if (!feature->section.size)
		job->end_marker = feature->id;
	else if (feature->id >= FEATURE_BITS || !feature->id)
		change_log_count(job->changes, UINT64_MAX,
				 "dropped features whose id no header can hold");
	else
		buffer_append(description_set_feature(&job->description, feature->id),
			      cursor_from(record->body, WIRE_SIZE(RECORD_FEATURE)));
}

/* Keeps the build id of a PERF_RECORD_MMAP2, once for each path. */
static bool keep_build_id(struct conversion *job, const struct record *record, struct error *error)
{
	struct mapping file = mapping_read(record->type, record->misc, record->body);
	bool is_kernel = strncmp(file.path, kernel_name, strlen(kernel_name)) == 0;
	uint64_t key = 0;

	/*
	 * perf finds [vdso] and the like by itself, but with a build id it would look for a file.
	 */
	if (!file.build_id.size || (*file.path == '[' && !is_kernel) || strlen(file.path) >= 4096)
		return true;
	if (is_kernel)
		file.path = kernel_name;
	for (const char *letter = file.path; *letter; letter++)
		key = scramble(key + (unsigned char)*letter);
	if (map_find(&job->build_ids_seen, key))
		return true;
	if (!map_insert(&job->build_ids_seen, key))
		return fail_memory(error);
	/* This is HOST_KERNEL_ID, which stands for the host as opposed to a guest. */
	file.pid = UINT32_MAX;
	build_id_entry_write(&file, job->target, &job->build_ids);
	return true;
}

static bool survey_record(void *context, struct stream *stream, const struct record *record,
			  struct error *error)
{
	struct conversion *job = context;

	if (!record->whole || !record_kind(record->type))
		return true;
	/* Even a flawed compressed record shows how the source was compressed. */
	if (!record_is_readable(record) && !record_is_compressed(record->type))
		return true;
	job->records[record->type]++;
	switch (record->type) {
	case RECORD_SAMPLE:
		record->event->samples++;
		break;
	case RECORD_TRACING_DATA:
		return keep_tracing_data(job, stream, record, error);
	case RECORD_STAT:
		if (inspect_stat_has_index(job->source, record))
			job->stat_has_indexes = true;
		break;
	case RECORD_FEATURE:
		keep_feature(job, record);
		break;
	case RECORD_MMAP2:
		if (job->target && !release_has(job->target, ROW_MMAP2_BUILD_ID))
			return keep_build_id(job, record, error);
		break;
	default:
		break;
	}
	return true;
}

static bool load_features(struct conversion *job, struct error *error)
{
	uint64_t total = 0;

	for (size_t i = 0; i < job->source->feature_count; i++) {
		const struct feature *feature = &job->source->features[i];

		if (feature->health == HEALTH_OUTSIDE)
			continue;
		total += feature->section.size;
		if (total > LIMIT_SECTION_SIZE)
			return refuse(
				error,
				"the features have more than %d bytes together, which is the limit",
				LIMIT_SECTION_SIZE);
		if (!recording_load_feature(job->source, feature,
					    description_set_feature(&job->description, feature->id),
					    error))
			return false;
	}
	return true;
}

static bool refuse_for_flaw(const struct conversion *job, enum cause cause, struct error *error)
{
	const char *detail = job->source->findings.by_cause[cause].detail;

	return refuse(error, "%s: %s%s%s", job->options->from, causes[cause].meaning,
		      *detail ? ": " : "", detail);
}

/* A flaw either ends the conversion, or loses samples that are in the file, or is merely logged. */
static bool weigh_flaw(struct conversion *job, enum cause cause, struct error *error)
{
	const struct findings *findings = &job->source->findings;
	char text[160];

	snprintf(text, sizeof(text), "%s (offset %" PRIu64 ")", causes[cause].meaning,
		 findings->by_cause[cause].places[0].offset);
	switch (cause) {
	case CAUSE_BAD_RECORD_SIZE:
	case CAUSE_BYTES_BEYOND_SIZE:
	case CAUSE_RECORD_OVERRUNS_DATA:
		/* A recorder that was killed can leave anything after its last whole record. */
		if (findings_have(findings, CAUSE_UNFINISHED))
			break;
		return conversion_accept_loss(job, text, error);
	case CAUSE_BAD_COMPRESSION:
	case CAUSE_BAD_SAMPLE:
	case CAUSE_UNKNOWN_ID:
		return conversion_accept_loss(job, text, error);
	case CAUSE_DIRECTORY_PART:
		/* perf inject leaves HEADER_DIR_FORMAT in a file that has every sample. */
		if (job->records[RECORD_SAMPLE])
			return conversion_accept_loss(job, text, error);
		return refuse_for_flaw(job, cause, error);
	case CAUSE_OVER_LIMIT:
		return refuse_for_flaw(job, cause, error);
	default:
		if (causes[cause].state < STATE_CUT && cause != CAUSE_TEXT_IN_STREAM)
			return true;
	}
	change_log_add(job->changes, "kept the whole records; %s", text);
	return true;
}

/* With the events known, the records that came before them can be read after all. */
static bool survey_again(struct conversion *job, struct error *error)
{
	struct events *events = &job->source->events;

	memset(job->records, 0, sizeof(job->records));
	for (size_t i = 0; i < events->count; i++)
		events->list[i].samples = 0;
	change_log_add(job->changes, "attrs moved ahead of the records");
	return recording_visit_in_file_order(job->source, survey_record, job, error);
}

bool convert_survey(struct conversion *job, struct error *error)
{
	struct recording *source = job->source;

	if (!source->has_records)
		return refuse_for_flaw(job, source->findings.worst, error);
	if (source->facts.directory_version > 1)
		return refuse(error,
			      "%s: directory format %" PRIu64
			      " is newer than perfcompat; please update your tool",
			      job->options->from, source->facts.directory_version);
	if (!load_features(job, error) ||
	    !recording_visit_in_file_order(source, survey_record, job, error))
		return false;
	source->events_closed = true;
	if (findings_have(&source->findings, CAUSE_BEFORE_ATTR) && !survey_again(job, error))
		return false;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		if (findings_have(&source->findings, cause) && !weigh_flaw(job, cause, error))
			return false;
	if (!source->events.count)
		return refuse(error, "%s: the recording describes no event", job->options->from);
	return true;
}
