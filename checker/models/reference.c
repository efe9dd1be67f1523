/*
 * The reference model: a reader that keeps every compatibility rule. It mirrors no perf release.
 * It reads all that it can, says what it skipped, and never delivers a wrong value.
 */
#include "checker/models/behaviours.h"
#include "checker/models/reading.h"

static void check_attr(struct model *model, const struct attr *attr)
{
	if (attr->reserved || attr->used_size > model->release.attr_size ||
	    attr_bits_any(attr_unknown_bits(attr, &model->release)))
		model_warn(model, NOTICE_UPDATE, REASON_UNKNOWN_ATTR_BITS);
}

static void check_feature(struct model *model, const struct feature *feature)
{
	if (!release_knows_feature(&model->release, feature->id)) {
		model_warn(model, NOTICE_UPDATE, REASON_UNKNOWN_FEATURE);
		model_skip_unknown_feature(model, feature->id);
	} else if (feature->health == HEALTH_NEWER) {
		model_warn(model, NOTICE_UPDATE, REASON_FEATURE_VERSION);
	} else if (feature->id == FEATURE_EVENT_DESC) {
		check_attr(model, &model->recording->facts.described);
	}
}

static void refuse_as_newer(struct model *model, enum reason reason, struct place place)
{
	model_warn(model, NOTICE_UPDATE, reason);
	model_stop(model, OUTCOME_REFUSED, reason, place);
}

static void open_recording(struct model *model)
{
	const struct recording *recording = model->recording;

	if (recording->header_size > FILE_HEADER_SIZE)
		model_warn(model, NOTICE_UPDATE, REASON_HEADER_TOO_LARGE);
	for (size_t i = 0; i < recording->events.count; i++)
		check_attr(model, &recording->events.list[i].attr);
	for (size_t i = 0; i < recording->feature_count; i++)
		check_feature(model, &recording->features[i]);
	if (recording->facts.directory_version > 1)
		refuse_as_newer(model, REASON_DIRECTORY_VERSION, (struct place){ 0 });
}

static bool admit(struct model *model, const struct record *record)
{
	/* finish() judges damage. */
	if (!record->whole)
		return false;
	if (!release_knows_record(&model->release, record->type)) {
		enum reason reason = reason_of_unknown_type(record->type);

		model_warn(model, NOTICE_UPDATE, reason);
		model_skip_record(model, record->type, reason);
		if (record_is_compressed(record->type))
			model->drops_compressed = true;
		return false;
	}
	if (record->flaw == CAUSE_SHORT_RECORD && !record_is_compressed(record->type)) {
		model_skip_record(model, record->type, REASON_SHORT_RECORD);
		return false;
	}
	return true;
}

static void take_doubtful_sample(struct model *model, const struct record *record)
{
	if (record->flaw == CAUSE_BAD_SAMPLE || !record->event)
		model_stop(model, OUTCOME_REFUSED, reason_of_flaw(record->flaw), record->place);
	else if (model_read_sample(model, record) != READS_RIGHT)
		refuse_as_newer(model, REASON_UNKNOWN_SAMPLE_LAYOUT, record->place);
}

static void take_attr(struct model *model, const struct record *record)
{
	if (record->event)
		check_attr(model, &record->event->attr);
}

static void take_feature(struct model *model, const struct record *record)
{
	/* An empty feature is the writer's end marker. */
	if (record->feature.section.size)
		check_feature(model, &record->feature);
}

static void take_compressed(struct model *model, const struct record *record)
{
	if (!model_has(model, ROW_ZSTD))
		model_stop(model, OUTCOME_REFUSED, REASON_NO_ZSTD, record->place);
	else if (record->flaw == CAUSE_SHORT_RECORD)
		model_skip_record(model, record->type, REASON_SHORT_RECORD);
}

/* Damage after which some samples may be missing, with the most telling first. */
static const enum cause losses[] = {
	CAUSE_BLANK_HEADER,	 CAUSE_HEADER_OVERWRITTEN,
	CAUSE_OVERWRITTEN,	 CAUSE_LOST_BYTE,
	CAUSE_UNFINISHED,	 CAUSE_DIRECTORY_PART,
	CAUSE_BYTES_BEYOND_SIZE, CAUSE_BAD_RECORD_SIZE,
	CAUSE_BAD_COMPRESSION,	 CAUSE_RECORD_OVERRUNS_DATA,
	CAUSE_CUT_RECORD,	 CAUSE_CUT_RECORD_HEADER,
	CAUSE_CUT_PAYLOAD,	 CAUSE_CUT_COMPRESSED,
	CAUSE_MISSING_FILE,	 CAUSE_ZEROED,
	CAUSE_NO_RECORD,
};

/* Damage is judged last, so that the whole records of every file count. */
static void finish(struct model *model)
{
	const struct findings *findings = &model->recording->findings;

	for (size_t i = 0; i < COUNT_OF(losses); i++) {
		if (findings_have(findings, losses[i])) {
			model_stop(model, OUTCOME_REFUSED, reason_of_flaw(losses[i]),
				   findings->by_cause[losses[i]].places[0]);
			return;
		}
	}
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		if (findings_have(findings, cause))
			model_warn(model, NOTICE_OTHER, reason_of_flaw(cause));
}

static const struct record_rule rules[RECORD_TYPE_END] = {
	[RECORD_ATTR] = { take_attr },
	[RECORD_FEATURE] = { take_feature },
	[RECORD_COMPRESSED] = { take_compressed },
	[RECORD_COMPRESSED2] = { take_compressed },
};

const struct behaviour reference_behaviour = {
	.open = open_recording,
	.admit = admit,
	.rules = rules,
	.take_doubtful_sample = take_doubtful_sample,
	.finish = finish,
};
