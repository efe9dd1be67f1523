/* Runs a model's rules, and keeps its result. */
#include "checker/models/model.h"

#include <stdlib.h>
#include <unistd.h>

const char *const outcome_names[] = { "complete", "partial", "wrong",  "refused",
				      "crashed",  "erratic", "not-run" };
const char *const command_names[] = { "script", "report", "stat report" };
const char *const notice_names[] = { "none", "other", "update" };

bool model_init(struct model *model, const struct release *release, enum command command,
		const struct behaviour *behaviour, struct error *error)
{
	*model = (struct model){ .release = *release, .command = command, .behaviour = behaviour };
	if (!behaviour->state_size)
		return true;
	model->state = calloc(1, behaviour->state_size);
	if (!model->state)
		return fail_memory(error);
	return true;
}

void model_free(struct model *model)
{
	free(model->state);
	map_free(&model->skipped_records.by_key);
	map_free(&model->skipped_features.by_key);
}

/* Samples are counted once for all models. These are the ones so far that reach this reader. */
static uint64_t samples_seen(const struct model *model)
{
	uint64_t count = 0;

	for (int compressed = 0; compressed < 2; compressed++) {
		for (int in_part = 0; in_part < 2; in_part++) {
			if ((compressed && model->drops_compressed) ||
			    (in_part && model->drops_parts))
				continue;
			count += model->counts->samples[compressed][in_part];
		}
	}
	if (model->behaviour->hides_guests && !model->drops_compressed && !model->drops_parts)
		count -= model->counts->guest_samples;
	return count > model->missed_samples ? count - model->missed_samples : 0;
}

/*
 * A file beyond one of perfcompat's own limits is not read through, so nothing can be said about
 * what perf does with it.
 */
static void stop_if_over_limit(struct model *model)
{
	const struct finding *limit = &model->recording->findings.by_cause[CAUSE_OVER_LIMIT];

	if (limit->count)
		model_stop(model, model->release.is_reference ? OUTCOME_REFUSED : OUTCOME_NOT_RUN,
			   REASON_OVER_LIMIT, limit->places[0]);
}

void model_open(struct model *model, const struct recording *recording, const struct counts *counts)
{
	const struct findings *findings = &recording->findings;

	model->recording = recording;
	model->counts = counts;
	model->running = true;
	stop_if_over_limit(model);
	if (!model->running)
		return;
	if (recording->has_records)
		model->behaviour->open(model);
	else if (model->behaviour->meet_unusable_header)
		model->behaviour->meet_unusable_header(model);
	else
		model_stop(model, OUTCOME_REFUSED, reason_of_flaw(findings->worst),
			   findings->by_cause[findings->worst].places[0]);
}

static bool has_rule(const struct model *model, uint32_t type)
{
	return model->behaviour->rules[type].take != NULL;
}

bool model_wants_type(const struct model *model, uint32_t type)
{
	if (!release_knows_record(&model->release, type) || has_rule(model, type) ||
	    model->may_miss_records)
		return true;
	/*
	 * Apart from rounds, perf's own records are rare. Each lets the model notice a limit that
	 * was passed inside compressed data which it does not see.
	 */
	return type >= RECORD_FIRST_USER && type != RECORD_FINISHED_ROUND;
}

bool model_sees(const struct model *model, const struct record *record)
{
	if (model->drops_compressed && (record->wrapper || record->flaw == CAUSE_CUT_COMPRESSED))
		return false;
	if (model->drops_parts && record->place.part)
		return false;
	return !model->misses_record;
}

void model_offer(struct model *model, const struct record *record)
{
	const struct behaviour *behaviour = model->behaviour;
	bool is_known = release_knows_record(&model->release, record->type);

	model->misses_record = false;
	if (!model_sees(model, record))
		return;
	stop_if_over_limit(model);
	if (model->running && model->may_miss_records)
		model->misses_record = behaviour->misses(model, record);
	if (!model->running || model->misses_record)
		return;
	bool is_odd = record->flaw || record->size % 8 || record_lacks_trailer(record);

	if ((is_odd || !is_known) && !behaviour->admit(model, record))
		return;
	if (record->type == RECORD_SAMPLE)
		behaviour->take_doubtful_sample(model, record);
	if (model->running && is_known && has_rule(model, record->type))
		behaviour->rules[record->type].take(model, record);
}

void model_finish(struct model *model)
{
	if (model->running)
		model->behaviour->finish(model);
	if (model->running)
		model->samples = samples_seen(model);
	model->running = false;

	/* A reader that reports success is complete only if it left no sample unread. */
	if (model->outcome != OUTCOME_COMPLETE || model->samples == counts_samples(model->counts))
		return;
	model->outcome = OUTCOME_PARTIAL;
	if (!model->reason)
		model->reason = model->drops_parts ? REASON_DIRECTORY_UNREAD : REASON_NO_ZSTD;
}

static void note_action(struct model *model, const char *verb, enum reason reason)
{
	model->last_verb = verb;
	model->last_reason = reason;
}

static void set_outcome(struct model *model, enum outcome outcome, enum reason reason,
			struct place place)
{
	model->outcome = outcome;
	model->reason = reason;
	model->place = place;
}

void model_stop(struct model *model, enum outcome outcome, enum reason reason, struct place place)
{
	if (outcome > model->outcome || !model->reason)
		set_outcome(model, outcome, reason, place);
	model->samples = samples_seen(model);
	model->running = false;
	note_action(model, outcome == OUTCOME_ERRATIC ? "becomes unpredictable" : "stops", reason);
}

void model_give_up(struct model *model, const char *content, struct place place)
{
	model_stop(model, OUTCOME_ERRATIC, REASON_NOT_MODELLED, place);
	model->unmodelled = content;
	note_action(model, "cannot be predicted", REASON_NOT_MODELLED);
}

void model_lose(struct model *model, enum outcome outcome, enum reason reason, struct place place)
{
	if (outcome > model->outcome)
		set_outcome(model, outcome, reason, place);
	note_action(model, outcome == OUTCOME_WRONG ? "misreads" : "loses data", reason);
}

void model_warn(struct model *model, enum notice notice, enum reason reason)
{
	if (notice > model->warnings[reason])
		model->warnings[reason] = notice;
	note_action(model, "warns", reason);
}

static void note_skip(struct model *model, enum reason reason)
{
	note_action(model, model->warnings[reason] ? "warns and skips" : "skips", reason);
}

void model_skip_record(struct model *model, uint32_t type, enum reason reason)
{
	tally_add(&model->skipped_records, type);
	note_skip(model, reason);
}

void model_skip_unknown_feature(struct model *model, uint64_t id)
{
	tally_add(&model->skipped_features, id);
	note_skip(model, REASON_UNKNOWN_FEATURE);
}

uint32_t model_cpus_beyond_doubt(const struct recording *recording)
{
	static long own_cpus;
	uint32_t cpus = recording->facts.cpus_available;

	if (!own_cpus)
		own_cpus = sysconf(_SC_NPROCESSORS_CONF);
	if (!cpus && recording->mode == MODE_PIPE)
		cpus = own_cpus;
	return cpus && cpus < PERF_MAX_NR_CPUS ? cpus : PERF_MAX_NR_CPUS;
}

bool model_applies(const struct model *model)
{
	bool has_counters = model->counts->records[RECORD_STAT] != 0;

	if (model->command == COMMAND_STAT_REPORT)
		return has_counters;
	/* perf report has nothing to show of a file that holds only counters. */
	if (model->command == COMMAND_REPORT)
		return !has_counters || counts_samples(model->counts);
	return true;
}

enum notice model_notice(const struct model *model)
{
	bool complains = model->outcome == OUTCOME_REFUSED && !model->refuses_in_silence;
	enum notice notice = complains ? NOTICE_OTHER : NOTICE_NONE;

	for (size_t reason = 0; reason < REASON_COUNT; reason++)
		if (model->warnings[reason] > notice)
			notice = model->warnings[reason];
	return notice;
}
