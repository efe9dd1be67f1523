/*
 * A real recording as the encoder's source. A first pass surveys it, so that every
 * refusal comes before the first byte is written; a second copies the records.
 */
#ifndef GENERATOR_CONVERT_CONVERT_H
#define GENERATOR_CONVERT_CONVERT_H

#include "format/read/recording.h"
#include "generator/encode/encoder.h"

struct conversion {
	const struct recipe *recipe;
	/* The release to adapt to, or NULL to change no more than the encoding asks. */
	const struct release *target;
	struct truth *truth;
	struct progress *progress;
	struct recording *source;
	struct description description;
	struct encoding encoding;
	struct encoder encoder;
	struct buffer scratch;

	/* From the survey. */
	uint64_t records[RECORD_TYPE_END];
	uint32_t end_marker;
	bool short_tracing_record, stat_has_indexes;
	/* Build ids that the target will not find in MMAP2, as entries of a build-id section. */
	struct buffer build_ids;
	struct map build_ids_seen;
	/* By the index of an event: its samples must be rewritten for the target. */
	bool *rewritten_events;
	/* --max-size has been reached. */
	bool full;
};

bool convert_recording(const struct recipe *recipe, struct truth *truth, struct progress *progress,
		       struct error *error);

bool convert_survey(struct conversion *job, struct error *error);
/* Fills in the description from the source and the survey. */
bool convert_header(struct conversion *job, struct error *error);
/* The record as the target needs it; empty to drop it. */
struct cursor convert_record(struct conversion *job, const struct record *record);
/* Refuses, or with --allow-loss notes the loss and goes on. */
bool conversion_accept_loss(struct conversion *job, const char *loss, struct error *error);
/* Whether the event's samples must be rewritten for the target. */
bool conversion_rewrites_samples(const struct conversion *job, const struct event *event);

#endif
