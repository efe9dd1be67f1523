#include "checker/models/model.h"

#include <inttypes.h>
#include <stdio.h>

#include "format/read/limits.h"
#include "support/printable.h"

const char *const outcome_names[] = { "complete", "partial", "wrong",  "refused",
				      "crashed",  "erratic", "not-run" };
const char *const notice_names[] = { "none", "other", "update" };

static const struct behaviour *behaviour_of(const struct model *model)
{
	return model->release.is_reference ? &reference_behaviour : &perf_behaviour;
}

static uint64_t samples_seen(const struct model *model)
{
	uint64_t count = 0;

	for (int compressed = 0; compressed <= !model->drops_compressed; compressed++)
		for (int in_part = 0; in_part <= !model->drops_parts; in_part++)
			count += model->counts->samples[compressed][in_part];
	return count;
}

/* A file that perfcompat will not read through says nothing about perf. */
static bool stop_at_limit(struct model *model)
{
	const struct finding *limit = &model->recording->findings.by_cause[CAUSE_OVER_LIMIT];

	if (limit->count)
		model_stop(model, model->release.is_reference ? OUTCOME_REFUSED : OUTCOME_NOT_RUN,
			   CAUSE_OVER_LIMIT, limit->places[0]);
	return limit->count;
}

void model_open(struct model *model, const struct recording *recording, const struct counts *counts)
{
	const struct findings *findings = &recording->findings;

	model->recording = recording;
	model->counts = counts;
	model->running = true;
	if (stop_at_limit(model))
		return;
	if (recording->has_records)
		behaviour_of(model)->open(model);
	else
		model_stop(model, OUTCOME_REFUSED, findings->worst,
			   findings->by_cause[findings->worst].places[0]);
}

void model_offer(struct model *model, const struct record *record)
{
	if (model_sees(model, record) && !stop_at_limit(model))
		behaviour_of(model)->record(model, record);
}

void model_finish(struct model *model)
{
	if (model->running)
		behaviour_of(model)->finish(model);
	if (model->running)
		model->samples = samples_seen(model);
	model->running = false;
	/* It claimed success; what it left unread decides how right it was. */
	if (model->outcome != OUTCOME_COMPLETE || model->samples == counts_samples(model->counts))
		return;
	model->outcome = OUTCOME_PARTIAL;
	if (!model->cause)
		model->cause = model->drops_parts ? CAUSE_DIRECTORY_UNREAD : CAUSE_NO_ZSTD;
}

void model_free(struct model *model)
{
	map_free(&model->skipped_records.by_key);
	map_free(&model->skipped_features.by_key);
}

static void note_action(struct model *model, const char *verb, enum cause cause)
{
	model->last_verb = verb;
	model->last_cause = cause;
}

void model_stop(struct model *model, enum outcome outcome, enum cause cause, struct place place)
{
	if (outcome > model->outcome || !model->cause) {
		model->outcome = outcome;
		model->cause = cause;
		model->place = place;
	}
	model->samples = samples_seen(model);
	model->running = false;
	note_action(model, outcome == OUTCOME_ERRATIC ? "goes astray" : "stops", cause);
}

void model_lose(struct model *model, enum outcome outcome, enum cause cause, struct place place)
{
	if (outcome > model->outcome) {
		model->outcome = outcome;
		model->cause = cause;
		model->place = place;
	}
	note_action(model, outcome == OUTCOME_WRONG ? "misreads" : "loses data", cause);
}

void model_warn(struct model *model, enum notice notice, enum cause cause)
{
	if (notice > model->warnings[cause])
		model->warnings[cause] = notice;
	note_action(model, "warns", cause);
}

void model_skip(struct model *model, struct tally *tally, uint64_t key, enum cause cause)
{
	tally_add(tally, key);
	note_action(model, model->warnings[cause] ? "warns and skips" : "skips", cause);
}

enum notice model_notice(const struct model *model)
{
	enum notice notice = model->outcome == OUTCOME_REFUSED ? NOTICE_OTHER : NOTICE_NONE;

	for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
		if (model->warnings[cause] > notice)
			notice = model->warnings[cause];
	return notice;
}

bool model_sees(const struct model *model, const struct record *record)
{
	bool in_compressed = record->wrapper || record->flaw == CAUSE_CUT_COMPRESSED;

	return !(model->drops_compressed && in_compressed) &&
	       !(model->drops_parts && record->place.part);
}

void model_each_warning(const struct model *model, void (*emit)(void *context, const char *text),
			void *context)
{
	const char *plea =
		model->release.is_reference ? "; please update your tool" : "; asks to update perf";
	bool names_types = model->warnings[CAUSE_UNKNOWN_USER_TYPE] ||
			   model->warnings[CAUSE_UNKNOWN_KERNEL_TYPE];
	const struct tally *records = &model->skipped_records;
	const struct map *features = &model->skipped_features.by_key;
	char text[256];

	for (size_t i = 0; names_types && i < records->by_key.count; i++) {
		struct map_entry type = records->by_key.entries[i];

		if (release_knows_record(&model->release, type.key))
			continue;
		snprintf(text, sizeof(text),
			 "skipped %" PRIu64 " record%s of unknown type %" PRIu64 "%s", type.value,
			 plural(type.value), type.key, plea);
		emit(context, text);
	}
	if (records->others) {
		snprintf(text, sizeof(text),
			 "skipped %" PRIu64 " record%s of types beyond the first %d%s",
			 records->others, plural(records->others), LIMIT_NAMED_TYPES, plea);
		emit(context, text);
	}
	for (size_t i = 0; model->warnings[CAUSE_UNKNOWN_FEATURE] && i < features->count; i++) {
		snprintf(text, sizeof(text), "skipped unknown feature %" PRIu64 "%s",
			 features->entries[i].key,
			 model->warnings[CAUSE_UNKNOWN_FEATURE] == NOTICE_UPDATE ? plea : "");
		emit(context, text);
	}
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		if (!model->warnings[cause] || cause == CAUSE_UNKNOWN_USER_TYPE ||
		    cause == CAUSE_UNKNOWN_KERNEL_TYPE || cause == CAUSE_UNKNOWN_FEATURE)
			continue;
		snprintf(text, sizeof(text), "%s%s", causes[cause].meaning,
			 model->warnings[cause] == NOTICE_UPDATE ? plea : "");
		emit(context, text);
	}
}

bool model_contests(const struct model *model, const struct event *event)
{
	struct sample_layout own = sample_layout_of(&event->attr, &model->release);
	const struct sample_layout *real = &event->layout;

	return event->layout_uncertain || model_swaps_halves(model) || own.fields != real->fields ||
	       own.simd != real->simd ||
	       (sample_has(real, FIELD_READ) && own.read_each != real->read_each) ||
	       (sample_has(real, FIELD_BRANCH_STACK) &&
		(own.branch_index != real->branch_index ||
		 own.branch_counters != real->branch_counters));
}

enum sample_reading model_read_sample(const struct model *model, const struct record *record)
{
	const struct event *event = record->event;
	struct sample_layout layout = sample_layout_of(&event->attr, &model->release);
	struct sample own, real;

	if (!sample_split(&layout, record->body, &own))
		return READS_PAST_END;
	/* Bytes left over are all that shows of a field which nobody knows. */
	if (!sample_split(&event->layout, record->body, &real) ||
	    (event->layout_uncertain && real.leftover))
		return READS_SHIFTED;
	for (enum sample_field field = 0; field < FIELD_COUNT; field++)
		if (sample_has(&layout, field) && own.fields[field].at != real.fields[field].at)
			return READS_SHIFTED;
	if (layout.read_group && own.fields[FIELD_READ].left != real.fields[FIELD_READ].left)
		return READS_SHIFTED;
	return sample_has(&layout, FIELD_BRANCH_STACK) &&
			       layout.branch_index != event->layout.branch_index
		       ? READS_SHIFTED
		       : READS_RIGHT;
}
