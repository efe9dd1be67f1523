/*
 * Rewrites the samples that the target would misread. It takes out the fields that the target does
 * not know, and restates the values that it would look for elsewhere: counts by thread, deferred
 * call chains, and those of off-CPU samples.
 */
#ifndef GENERATOR_CONVERT_SAMPLE_H
#define GENERATOR_CONVERT_SAMPLE_H

#include "generator/convert/conversion.h"

static inline const struct sample_plan *sample_plan_of(const struct conversion *job,
						       const struct event *event)
{
	return &job->sample_plans[events_index_of(&job->source->events, event)];
}

/* For a readable sample whose plan asks for it. Sets `*bytes` to the new record. */
bool sample_rewrite(struct conversion *job, const struct record *record, struct cursor *bytes,
		    struct error *error);

/* The bytes of user frames that a deferred sample can take in, in place of its cookie. */
static inline size_t sample_room_for_frames(const struct record *record)
{
	return (RECORD_MAX_SIZE - record->size) / 8 * 8 + sizeof(uint64_t);
}

#endif
