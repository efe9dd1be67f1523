/*
 * The state that the steps of one conversion share. convert.c runs the steps. Three kinds of
 * content have a part in several steps and a file of their own: build ids, the counters of perf
 * stat, and samples.
 */
#ifndef GENERATOR_CONVERT_CONVERSION_H
#define GENERATOR_CONVERT_CONVERSION_H

#include "format/read/deferred.h"
#include "format/read/stat_meaning.h"
#include "generator/convert/options.h"
#include "generator/encode/change_log.h"
#include "generator/encode/encoding.h"

/* For a target that does not find build ids in PERF_RECORD_MMAP2; see build_ids.c. */
struct moved_build_ids {
	/* One entry of HEADER_BUILD_ID for each pair of a path and an id that is mapped. */
	struct buffer entries;
	/* By pair of path and id: how many "./" are inserted in the path. */
	struct map spellings;
	/* By path: the pair of path and id that the source already has a build-id entry for. */
	struct map stated;
};

/* What becomes of the counters of perf stat; see stat.c. */
struct stat_plan {
	struct stat_meaning meaning;
	/* By stat_key(): the cpu to store in its place. */
	struct map cpus;
	/* EVENT_UPDATE records that give events their CPUs, and the indexes of those events. */
	struct buffer updates;
	struct map updated_events;
	uint64_t aggr_mode;
};

/* What becomes of the samples of one event; see sample.c. */
struct sample_plan {
	bool is_rewritten;
	struct sample_layout layout;
	bool drops_fields, sums_threads, merges_chains, copies_off_cpu;
};

struct conversion {
	const struct convert_options *options;
	/* The release to adapt to, or NULL to change no more than the encoding asks. */
	const struct release *target;
	struct recording *source;
	struct change_log *changes;
	/* Holds a record that had to be rebuilt, until the next one. */
	struct buffer scratch;

	/*
	 * From convert_survey(): the number of readable records of each type, and what else it
	 * found out about the source.
	 */
	uint64_t records[RECORD_TYPE_END];
	uint32_t end_marker;
	bool short_tracing_record;
	/* The unreadable bytes after the damage may contain samples. */
	bool strands_samples;
	/* In a pipe: the id of the last feature, and whether the features must be reordered. */
	uint64_t last_feature;
	bool features_are_misplaced;
	enum feature_health health[FEATURE_BITS];
	/* By the index of an event: the size of the raw data in its first sample. */
	struct map raw_sizes;
	struct moved_build_ids build_ids;
	struct stat_plan stat;

	/* From convert_encoding(). */
	struct encoding encoding;

	/* From convert_events() and convert_features(). The survey keeps the features here. */
	struct description description;
	/* The copies of the attrs in HEADER_EVENT_DESC must be rewritten. */
	bool attrs_changed;
	/* By the index of an event. */
	struct sample_plan *sample_plans;

	/* The number of records that the current pass has visited. */
	uint64_t position;
	/* The index is empty unless the target needs the call chains merged. */
	struct deferred_index deferred;
	/* The deferred user call chain of the sample that is being copied. */
	struct deferred_part user;
	/* The last value of each counter in each thread, and its sum over all threads. */
	struct map thread_counts, total_counts;
};

void conversion_free(struct conversion *job);
/* Refuses the conversion; or, with --allow-loss, logs the loss and succeeds. */
bool conversion_accept_loss(struct conversion *job, struct error *error, const char *format, ...)
	PRINTF_LIKE(3);
/* The same for one record. `what` is a literal, as for conversion_note(). */
bool conversion_accept_record_loss(struct conversion *job, const struct record *record,
				   const char *what, struct error *error);

/* Logs what was done to a record, in one entry for each literal and type. Returns `result`. */
struct cursor conversion_note(struct conversion *job, const struct record *record,
			      struct cursor result, const char *what);

#endif
