/* The steps of a conversion, in the order in which convert.c runs them, and then their helpers. */
#ifndef GENERATOR_CONVERT_STEPS_H
#define GENERATOR_CONVERT_STEPS_H

#include "format/read/stream.h"
#include "generator/convert/conversion.h"
#include "support/output.h"

/* survey.c: the first step is a pass over the source that writes nothing. */

/* Counts the records and keeps the features. Refuses a source that is too damaged. */
bool convert_survey(struct conversion *job, struct error *error);

/* formats.c: the part of the survey that --formats-from asks for. */

/* Notes what a sample shows of its tracepoint. Returns false when out of memory. */
bool formats_survey(struct conversion *job, const struct record *record);
/* Gives the description its tracing data, if the source lacks the format of some tracepoint. */
bool formats_supply(struct conversion *job, struct error *error);

/* encoding.c: the second step chooses the mode and compression of the result. */

/* Starts from the source's encoding, changes what the target cannot read, and applies `options`. */
bool convert_encoding(struct conversion *job, const struct encoding_options *options,
		      struct error *error);

/* events.c: the third step settles the attrs of the result. */

/* Adds the events to `job->description`, and plans what becomes of the samples of each. */
bool convert_events(struct conversion *job, struct error *error);

/* features.c: the fourth step settles the features of the result. */

/* Completes `job->description`, which has its events by now. */
bool convert_features(struct conversion *job, struct error *error);

/*
 * sample_survey.c: a further pass over the source, which is made only if samples are to be
 * rewritten.
 */

bool convert_needs_sample_survey(const struct conversion *job);
/*
 * Stores the deferred user call chains for later, and counts the values that rewriting would
 * remove. Removing a field that is zero in every sample is not a loss.
 */
bool convert_sample_survey(struct conversion *job, struct error *error);

/* record.c: the last step of a conversion, which is taken for each record. */

/*
 * Sets `*bytes` to the record as the target needs it, valid until the next call. It is empty if
 * the record is dropped.
 */
bool convert_record(struct conversion *job, const struct record *record, struct cursor *bytes,
		    struct error *error);

/* damage.c: decides what the flaws of a source mean for its conversion. */

/* Whether the file ends inside the payload that follows the record beyond its header.size. */
bool damage_cuts_payload(const struct stream *stream, const struct record *record);
/*
 * Takes every record of the survey, and looks for samples in the bytes that will not be kept. A
 * wrong header.size can make a whole file look cut short.
 */
bool damage_survey(struct conversion *job, struct stream *stream, const struct record *record,
		   struct error *error);
/* After the survey: each flaw ends the conversion, or is a loss, or is merely logged. */
bool damage_weigh(struct conversion *job, struct error *error);
/* Refuses the conversion because of this flaw. Always returns false. */
bool damage_refuse(const struct conversion *job, enum cause cause, struct error *error);

/*
 * feature_edits.c: changes to a part of a feature's content. Each function needs the feature to be
 * valid and in the description, and returns false when out of memory.
 */

/* Replaces the copies of the attrs in HEADER_EVENT_DESC by the description's. */
bool feature_edit_event_attrs(struct conversion *job);
/* Numbers the sockets of HEADER_CPU_TOPOLOGY from 0, if the target would reject one of them. */
bool feature_edit_socket_ids(struct conversion *job);
/* Cuts each bpf_prog_info of HEADER_BPF_PROG_INFO that is larger than the target's. */
bool feature_edit_bpf_infos(struct conversion *job);

/*
 * build_ids.c: moves build ids out of PERF_RECORD_MMAP2, for a target that finds them only in
 * HEADER_BUILD_ID.
 *
 * That holds one id for each path. If a program was replaced while it was being recorded, each
 * further id gets another spelling of the same path, such as /bin/./sh.
 */

/* Takes any readable record of the survey. Returns false when out of memory. */
bool build_ids_survey(struct conversion *job, const struct record *record);
/* Keeps the entries of HEADER_BUILD_ID that parse, and adds those from the survey. */
bool build_ids_describe(struct conversion *job, struct error *error);
/* For a PERF_RECORD_MMAP2, if the target lacks ROW_MMAP2_BUILD_ID. */
struct cursor build_ids_adapt_mapping(struct conversion *job, const struct record *record);

/*
 * stat.c: makes the counters of `perf stat record` mean to the target what they meant to their
 * writer: the CPU of each counter, and the aggregation.
 */

/* Fills in `job->stat`, after the survey. It can replace HEADER_VERSION in the description. */
bool stat_plan(struct conversion *job, struct error *error);
/* Each returns the record as the target needs it. */
struct cursor stat_adapt_counter(struct conversion *job, const struct record *record);
struct cursor stat_adapt_config(struct conversion *job, const struct record *record);
/* Whether the plan has another EVENT_UPDATE in place of this one, which states an event's CPUs. */
bool stat_replaces_cpus(const struct conversion *job, const struct record *record);

/*
 * sample.c: rewrites the samples that the target would misread. It removes the fields that the
 * target does not know, and moves values to where the target looks for them: per-thread counts,
 * deferred call chains, and the values of off-CPU samples.
 */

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

/*
 * kcore.c: a directory from `perf record --kcore` has a kcore_dir, and one from `perf inject
 * --guest-data` has a kcore_dir__PID for each guest. They hold the symbols and the code of the
 * recorded kernel. Without them, perf resolves addresses against the running kernel.
 */

/* Copies each of those directories into the draft of a directory output. */
bool kcore_copy(struct conversion *job, const struct output *output, struct error *error);

#endif
