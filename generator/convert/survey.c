/* Finds out what a source holds, and whether its damage allows going on. */
#include "generator/convert/steps.h"

#include <inttypes.h>

#include "format/read/limits.h"
#include "format/read/merge.h"

/* Keeps the payload of PERF_RECORD_HEADER_TRACING_DATA as a feature, unless it was cut. */
static bool keep_tracing_data(struct conversion *job, struct stream *stream,
			      const struct record *record, struct error *error)
{
	struct buffer *content = description_set_feature(&job->description, FEATURE_TRACING_DATA);

	if (record->payload > LIMIT_SECTION_SIZE)
		return refuse(error, "the tracing data has %" PRIu64 " bytes; the limit is %d",
			      record->payload, LIMIT_SECTION_SIZE);
	job->short_tracing_record = record->body.left < WIRE_SIZE(RECORD_TRACING_DATA);
	if (job->source->mode != MODE_PIPE && !job->source->events_closed)
		change_log_add(job->changes,
			       "moved the tracing data from a record to the TRACING_DATA feature");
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
		change_log_count(
			job->changes, UINT64_MAX,
			"dropped features whose id is too high for the header's feature bitmap");
	else
		buffer_append(description_set_feature(&job->description, feature->id),
			      cursor_from(record->body, WIRE_SIZE(RECORD_FEATURE)));
}

/* perf reads a pipe's features as they come, and some need the events or an earlier feature. */
static void note_order(struct conversion *job, const struct record *record)
{
	if (record->type == RECORD_ATTR && job->last_feature)
		job->features_are_misplaced = true;
	if (record->type != RECORD_FEATURE || !record->feature.section.size)
		return;
	if (record->feature.id <= job->last_feature || job->records[RECORD_SAMPLE] ||
	    job->end_marker)
		job->features_are_misplaced = true;
	job->last_feature = record->feature.id;
}

static bool survey_record(void *context, struct stream *stream, const struct record *record,
			  struct error *error)
{
	struct conversion *job = context;

	if (!damage_survey(job, stream, record, error))
		return false;
	if (!record->whole || !record_kind(record->type))
		return true;
	/* Even a flawed compressed record shows how the source was compressed. */
	if (!record_is_readable(record) && !record_is_compressed(record->type))
		return true;
	job->records[record->type]++;
	if (record->type == RECORD_SAMPLE) {
		record->event->samples++;
		return formats_survey(job, record) || fail_memory(error);
	}
	if (!build_ids_survey(job, record) ||
	    !stat_meaning_add(&job->stat.meaning, job->source, record))
		return fail_memory(error);
	if (record->type == RECORD_TRACING_DATA)
		return keep_tracing_data(job, stream, record, error);
	/* A second survey has the features already. */
	if (job->source->events_closed)
		return true;
	note_order(job, record);
	if (record->type == RECORD_FEATURE)
		keep_feature(job, record);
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
			return refuse(error, "the features exceed the limit of %d bytes in total",
				      LIMIT_SECTION_SIZE);
		if (!recording_load_feature(job->source, feature,
					    description_set_feature(&job->description, feature->id),
					    error))
			return false;
	}
	return true;
}

/* Reads the features in the order in which the result will have them, after all of the events. */
static void judge_features(struct conversion *job)
{
	for (unsigned int id = 0; id < FEATURE_BITS; id++)
		if (job->description.has_feature[id])
			job->health[id] =
				feature_read(id, buffer_view(&job->description.features[id]),
					     &job->source->facts, &job->source->events);
}

/* With the events and their groups known, the records that came before can be read after all. */
static bool survey_again(struct conversion *job, struct error *error)
{
	struct events *events = &job->source->events;

	memset(job->records, 0, sizeof(job->records));
	for (size_t i = 0; i < events->count; i++)
		events->list[i].samples = 0;
	if (!recording_visit_in_file_order(job->source, survey_record, job, error))
		return false;
	judge_features(job);
	return true;
}

static bool weigh_unknown_to_target(struct conversion *job, struct error *error)
{
	/* Without these, the target cannot name a sample's function or show a counter. */
	static const uint32_t needed[] = { RECORD_KSYMBOL, RECORD_AUXTRACE, RECORD_STAT,
					   RECORD_SCHEDSTAT_CPU, RECORD_SCHEDSTAT_DOMAIN };

	for (size_t i = 0; i < COUNT_OF(needed); i++)
		if (job->records[needed[i]] && !release_knows_record(job->target, needed[i]) &&
		    !conversion_accept_loss(job, error,
					    "the target does not know %s records, so the "
					    "information in them is lost",
					    record_name(needed[i])))
			return false;
	return true;
}

bool convert_survey(struct conversion *job, struct error *error)
{
	struct recording *source = job->source;

	if (!source->has_records)
		return damage_refuse(job, source->findings.worst, error);
	if (source->facts.directory_version > 1)
		return refuse(error,
			      "%s: directory format %" PRIu64
			      " is newer than perfcompat; please update your tool",
			      job->options->from, source->facts.directory_version);
	if (!load_features(job, error) ||
	    !recording_visit_in_file_order(source, survey_record, job, error))
		return false;
	source->events_closed = true;
	judge_features(job);
	if (job->options->formats_from) {
		if (!formats_supply(job, error))
			return false;
		judge_features(job);
	}
	bool attrs_are_late = findings_have(&source->findings, CAUSE_BEFORE_ATTR);

	if (attrs_are_late)
		change_log_add(job->changes, "attrs moved ahead of the records");
	if (job->features_are_misplaced)
		change_log_add(job->changes, "moved the features to directly after the attrs, "
					     "sorted and without duplicates");
	if ((attrs_are_late || job->features_are_misplaced) && !survey_again(job, error))
		return false;
	if (!damage_weigh(job, error))
		return false;
	if (!source->events.count)
		return refuse(error, "%s: the recording has no events", job->options->from);
	if (job->target)
		return weigh_unknown_to_target(job, error);
	return true;
}
