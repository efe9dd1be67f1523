/*
 * The state that the steps of one conversion share. convert.c runs the steps, and none of them
 * knows of another.
 */
#ifndef GENERATOR_CONVERT_CONVERSION_H
#define GENERATOR_CONVERT_CONVERSION_H

#include "format/read/recording.h"
#include "generator/convert/options.h"
#include "generator/encode/change_log.h"
#include "generator/encode/encoding.h"

struct conversion {
	const struct convert_options *options;
	/* The release to adapt to, or NULL to change no more than the encoding asks. */
	const struct release *target;
	struct recording *source;
	struct change_log *changes;
	/* Holds a record that had to be rebuilt, until the next one. */
	struct buffer scratch;

	/* From convert_survey(): the source's readable records by type, and its traits. */
	uint64_t records[RECORD_TYPE_END];
	uint32_t end_marker;
	bool short_tracing_record, stat_has_indexes;
	/*
	 * Build ids that the target will not find in PERF_RECORD_MMAP2, as HEADER_BUILD_ID
	 * entries.
	 */
	struct buffer build_ids;
	struct map build_ids_seen;

	/* From convert_encoding(). */
	struct encoding encoding;

	/* From convert_header(), which starts from the features that the survey has kept here. */
	struct description description;
	/* By the index of an event: its samples must be rewritten for the target. */
	bool *rewritten_events;
};

void conversion_free(struct conversion *job);
/* Refuses the conversion; or, with --allow-loss, logs the loss and succeeds. */
bool conversion_accept_loss(struct conversion *job, const char *loss, struct error *error);

#endif
