/* The model that keeps every rule: it reads all it can and says what it could not. */
#include "checker/models/model.h"

static void check_attr(struct model *model, const struct attr *attr)
{
	if (attr->reserved || attr->used_size > model->release.attr_size ||
	    attr_bits_any(attr_unknown_bits(attr, &model->release)))
		model_warn(model, NOTICE_UPDATE, CAUSE_UNKNOWN_ATTR_BITS);
}

static void check_feature(struct model *model, const struct feature *feature)
{
	if (!release_knows_feature(&model->release, feature->id)) {
		model_warn(model, NOTICE_UPDATE, CAUSE_UNKNOWN_FEATURE);
		model_skip(model, &model->skipped_features, feature->id, CAUSE_UNKNOWN_FEATURE);
	} else if (feature->id == FEATURE_EVENT_DESC) {
		check_attr(model, &model->recording->facts.described);
	}
}

static void refuse_as_newer(struct model *model, enum cause cause, struct place place)
{
	model_warn(model, NOTICE_UPDATE, cause);
	model_stop(model, OUTCOME_REFUSED, cause, place);
}

static void open_recording(struct model *model)
{
	const struct recording *recording = model->recording;

	for (size_t i = 0; i < recording->events.count; i++)
		check_attr(model, &recording->events.list[i].attr);
	for (size_t i = 0; i < recording->feature_count; i++)
		check_feature(model, &recording->features[i]);
	if (recording->facts.directory_version > 1)
		refuse_as_newer(model, CAUSE_DIRECTORY_VERSION, (struct place){ 0 });
}

static void take_record(struct model *model, const struct record *record)
{
	const struct feature *feature = &model->recording->piped_feature;

	if (!record->whole)
		return;
	if (!release_knows_record(&model->release, record->type)) {
		model_warn(model, NOTICE_UPDATE, unknown_type_cause(record->type));
		model_skip(model, &model->skipped_records, record->type,
			   unknown_type_cause(record->type));
		model->drops_compressed |= record_is_compressed(record->type);
	} else if (record_is_compressed(record->type) && !model_has(model, ROW_ZSTD)) {
		model_stop(model, OUTCOME_REFUSED, CAUSE_NO_ZSTD, record->place);
	} else if (record->flaw == CAUSE_SHORT_RECORD) {
		model_skip(model, &model->skipped_records, record->type, record->flaw);
	} else if (record->type == RECORD_SAMPLE &&
		   (record->flaw == CAUSE_BAD_SAMPLE || !record->event)) {
		model_stop(model, OUTCOME_REFUSED, record->flaw, record->place);
	} else if (record->type == RECORD_SAMPLE &&
		   model_read_sample(model, record) != READS_RIGHT) {
		refuse_as_newer(model, CAUSE_UNKNOWN_SAMPLE_LAYOUT, record->place);
	} else if (record->type == RECORD_ATTR && record->event) {
		check_attr(model, &record->event->attr);
	} else if (record->type == RECORD_FEATURE && feature->section.size) {
		check_feature(model, feature);
	}
}

/* Damage after which some samples may be missing, with the most telling first. */
static const enum cause losses[] = {
	CAUSE_UNFINISHED,      CAUSE_DIRECTORY_PART,	CAUSE_BYTES_BEYOND_SIZE,
	CAUSE_BAD_RECORD_SIZE, CAUSE_BAD_COMPRESSION,	CAUSE_RECORD_OVERRUNS_DATA,
	CAUSE_CUT_RECORD,      CAUSE_CUT_RECORD_HEADER, CAUSE_CUT_PAYLOAD,
	CAUSE_CUT_COMPRESSED,
};

/* Damage is judged last, so that the whole records of every file count. */
static void finish(struct model *model)
{
	const struct findings *findings = &model->recording->findings;

	for (size_t i = 0; i < COUNT_OF(losses); i++) {
		if (findings_have(findings, losses[i])) {
			model_stop(model, OUTCOME_REFUSED, losses[i],
				   findings->by_cause[losses[i]].places[0]);
			return;
		}
	}
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		if (findings_have(findings, cause))
			model_warn(model, NOTICE_OTHER, cause);
}

const struct behaviour reference_behaviour = { open_recording, take_record, finish };
