/* Scans the samples that will be rewritten, to find values that the target cannot represent. */
#include "generator/convert/steps.h"

#include <inttypes.h>

#include "format/layouts/sample_parts.h"
#include "format/read/merge.h"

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
		return "a field that no known release has";
	default:
		return sample_field_name(loss);
	}
}

/* PERF_FORMAT_LOST comes last in each counter, after the `kept` bytes. */
static bool has_lost_counts(const struct sample_layout *layout, struct cursor read, size_t kept)
{
	for (read = cursor_from(read, layout->read_head); read.left;)
		if (!cursor_is_zeros(cursor_from(cursor_take(&read, layout->read_each), kept)))
			return true;
	return false;
}

static bool has_value(const struct sample *sample, enum sample_field field)
{
	/* The first of the three weights stays, as PERF_SAMPLE_WEIGHT. */
	if (field == FIELD_WEIGHT_STRUCT)
		return sample_word(sample, field) != sample_weight(sample);
	return !cursor_is_zeros(sample->fields[field]);
}

static bool has_simd(const struct sample_layout *layout, const struct sample *sample,
		     enum sample_field field)
{
	return sample_has(layout, field) &&
	       !cursor_is_zeros(sample_register_parts(layout, sample, field).simd);
}

static void weigh_branches(struct sample_survey *survey, struct branch_parts parts,
			   const struct sample_layout *to)
{
	uint64_t index = cursor_u64_at(parts.index, 0);

	/* The kernel gives -1 as the index if the hardware has none. */
	if (!to->branch_index && index && index != UINT64_MAX)
		survey->losses[LOSS_BRANCH_INDEX]++;
	if (!to->branch_counters && !cursor_is_zeros(parts.counters))
		survey->losses[LOSS_BRANCH_COUNTERS]++;
}

/* A value of zero is no loss, since perf takes a field that a sample lacks for zero. */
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
		if (sample_has(from, field) && !sample_has(to, field) && has_value(&sample, field))
			survey->losses[field]++;
	if (sample_has(to, FIELD_READ) &&
	    has_lost_counts(from, sample.fields[FIELD_READ], to->read_each))
		survey->losses[LOSS_LOST_COUNTS]++;
	if (sample_has(from, FIELD_BRANCH_STACK))
		weigh_branches(survey, sample_branch_parts(from, &sample), to);
	if (!to->simd &&
	    (has_simd(from, &sample, FIELD_REGS_USER) || has_simd(from, &sample, FIELD_REGS_INTR)))
		survey->losses[LOSS_SIMD]++;
	/* A field that no release knows can lie anywhere, so the others may be shifted as well. */
	if (attr_unknown_bits(&event->attr, release_reference()).sample_type)
		survey->losses[LOSS_FUTURE]++;
	if (plan->merges_chains && sample_is_deferred(event, &sample) &&
	    sample_room_for_frames(record) < survey->least_room)
		survey->least_room = sample_room_for_frames(record);
}

static bool survey_record(void *context, struct stream *stream, const struct record *record,
			  struct error *error)
{
	struct sample_survey *survey = context;
	struct conversion *job = survey->job;

	(void)stream;
	job->position++;
	if (!record_is_readable(record))
		return true;
	if (record->type == RECORD_SAMPLE)
		weigh_sample(survey, record);
	if (release_knows_record(job->target, RECORD_CALLCHAIN_DEFERRED))
		return true;
	if (record->type == RECORD_CALLCHAIN_DEFERRED &&
	    deferred_frames(record->body).left > survey->most_frames)
		survey->most_frames = deferred_frames(record->body).left;
	return deferred_index_add(&job->deferred, &job->source->events, record, job->position,
				  error);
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
	if (!deferred_index_finish(&job->deferred, error))
		return false;
	for (unsigned int loss = 0; loss < LOSS_COUNT; loss++)
		if (survey.losses[loss] &&
		    !conversion_accept_loss(
			    job, error,
			    "%" PRIu64 " of the samples hold %s, which must be removed for %.40s",
			    survey.losses[loss], name_of(loss), job->target->name))
			return false;
	if (survey.most_frames <= survey.least_room)
		return true;
	return conversion_accept_loss(job, error,
				      "a merged call chain may not fit in its record, and would "
				      "then lose its outermost frames");
}
