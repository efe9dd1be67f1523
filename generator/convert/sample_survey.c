/* Looks into the samples that are to be rewritten for values that the target has no place for. */
#include "generator/convert/sample_survey.h"

#include <inttypes.h>

#include "format/read/merge.h"
#include "generator/convert/sample.h"

/* What can be lost: first a whole field, by its enum sample_field, and then a part of one. */
enum loss {
	LOSS_LOST_COUNTS = FIELD_COUNT,
	LOSS_BRANCH_INDEX,
	LOSS_BRANCH_COUNTERS,
	LOSS_SIMD,
	LOSS_FUTURE,
	LOSS_COUNT
};

struct sample_survey {
	struct conversion *job;
	/* The number of samples that suffer each loss. */
	uint64_t losses[LOSS_COUNT];
	/* The most bytes of frames that a deferred record has, and the least room for them. */
	size_t most_frames, least_room;
};

static const char *name_of(unsigned int loss)
{
	switch (loss) {
	case FIELD_READ:
		return "counter values without ids";
	case FIELD_WEIGHT_STRUCT:
		return "weight_struct (the first of its three weights stays, as weight)";
	case LOSS_LOST_COUNTS:
		return "a lost count for each counter";
	case LOSS_BRANCH_INDEX:
		return "a branch index";
	case LOSS_BRANCH_COUNTERS:
		return "branch counters";
	case LOSS_SIMD:
		return "SIMD registers";
	case LOSS_FUTURE:
		return "a future field";
	default:
		return sample_field_name(loss);
	}
}

/* A part that is zero is lost too, since the target cannot show that it was. */
static void weigh_sample(struct sample_survey *survey, const struct record *record)
{
	struct conversion *job = survey->job;
	const struct event *event = record->event;
	const struct sample_plan *plan = sample_plan_of(job, event);
	const struct sample_layout *from = &event->layout, *to = &plan->layout;
	struct sample sample;

	if (!plan->is_rewritten || !sample_split(from, record->body, &sample))
		return;
	for (enum sample_field field = 0; field < FIELD_COUNT; field++)
		if (sample_has(from, field) && !sample_has(to, field))
			survey->losses[field]++;
	if (sample_has(to, FIELD_READ) && from->read_each != to->read_each)
		survey->losses[LOSS_LOST_COUNTS]++;
	if (sample_has(from, FIELD_BRANCH_STACK) && from->branch_index && !to->branch_index)
		survey->losses[LOSS_BRANCH_INDEX]++;
	if (sample_has(from, FIELD_BRANCH_STACK) && from->branch_counters && !to->branch_counters)
		survey->losses[LOSS_BRANCH_COUNTERS]++;
	if (from->simd && !to->simd && (from->user_regs || from->intr_regs))
		survey->losses[LOSS_SIMD]++;
	/* A field that no release knows can lie anywhere, so the others may be shifted as well. */
	if (attr_unknown_bits(&event->attr, release_reference()).sample_type)
		survey->losses[LOSS_FUTURE]++;
	if (plan->merges_chains && sample_is_deferred(event, &sample) &&
	    sample_room_for_frames(record) < survey->least_room)
		survey->least_room = sample_room_for_frames(record);
}

static bool keep_frames(struct sample_survey *survey, const struct record *record,
			struct error *error)
{
	struct conversion *job = survey->job;
	struct sink *file = &job->deferred_frames;
	struct cursor frames = deferred_frames(record->body);

	if (!file->name && !sink_open_temporary(file, NULL, error))
		return false;
	if (!deferred_index_add(&job->deferred, record, job->position, file->size))
		return fail_memory(error);
	if (frames.left > survey->most_frames)
		survey->most_frames = frames.left;
	job->scratch.size = 0;
	buffer_u64(&job->scratch, frames.left / sizeof(uint64_t));
	buffer_append(&job->scratch, frames);
	return sink_put(file, buffer_view(&job->scratch), error);
}

static bool survey_record(void *context, struct stream *stream, const struct record *record,
			  struct error *error)
{
	struct sample_survey *survey = context;

	(void)stream;
	survey->job->position++;
	if (!record_is_readable(record))
		return true;
	if (record->type == RECORD_SAMPLE)
		weigh_sample(survey, record);
	if (record->type == RECORD_CALLCHAIN_DEFERRED &&
	    !release_knows_record(survey->job->target, record->type))
		return keep_frames(survey, record, error);
	return true;
}

bool convert_needs_sample_survey(const struct conversion *job)
{
	for (size_t i = 0; i < job->source->events.count; i++)
		if (job->sample_plans[i].is_rewritten && job->source->events.list[i].samples)
			return true;
	return false;
}

bool convert_sample_survey(struct conversion *job, struct error *error)
{
	struct sample_survey survey = { .job = job, .least_room = SIZE_MAX };

	if (!recording_visit_in_time_order(job->source, survey_record, &survey, error))
		return false;
	job->position = 0;
	deferred_index_sort(&job->deferred);
	if (job->deferred_frames.name && !sink_flush(&job->deferred_frames, error))
		return false;
	for (unsigned int loss = 0; loss < LOSS_COUNT; loss++)
		if (survey.losses[loss] &&
		    !conversion_accept_loss(job, error,
					    "%" PRIu64 " of the samples hold %s, which must be "
					    "taken out for %.40s",
					    survey.losses[loss], name_of(loss), job->target->name))
			return false;
	if (survey.most_frames <= survey.least_room)
		return true;
	return conversion_accept_loss(job, error,
				      "a merged call chain may not fit in its record, and would "
				      "then lose its outermost frames");
}
