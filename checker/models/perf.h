/*
 * The model of a perf release: its state, and what each perf_*.c does with a part of a recording.
 * perf_records.c puts these together as `perf_behaviour`.
 */
#ifndef CHECKER_MODELS_PERF_H
#define CHECKER_MODELS_PERF_H

#include "checker/models/model.h"

enum { PERF_PAGE_SIZE = 4096 };

/* After perf has skipped a record twice: how far its offset is past the next record. */
struct overshoot {
	uint64_t bytes;
	/* The offset that is too far ahead is in the decompressed data, not in the file. */
	bool is_unpacked;
	/* The record that it skipped. */
	struct place start;
	/* Apart from samples, it has missed records of the kernel, or of perf itself. */
	bool missed_side_band, missed_setup;
};

/* The counterpart of the few fields of perf's session and environment that decide an outcome. */
struct perf_state {
	/* env.nr_cpus_avail and env.nr_cpus_online, which are zero until HEADER_NRCPUS is read. */
	uint32_t cpus_available, cpus_online;
	/* env.cpu holds the core and socket of each CPU. */
	bool has_cpu_ids;
	/* PERF_RECORD_ID_INDEX has named a guest, which sets perf_guest. */
	bool has_guests;
	bool has_tracing_data;
	/* The PERF_AUXTRACE_* type of session->auxtrace, or zero. */
	uint32_t aux_decoder;
	/* session->time_conv.time_mult is not zero. */
	bool has_time_mult;
	/*
	 * Why the AUX decoder will divide by zero at the first record with a timestamp, or
	 * REASON_NONE.
	 */
	enum reason missing_clock;
	/* Why it looked for the ids of an attr in the wrong place, or REASON_NONE. */
	enum reason missed_ids;
	/* It has misread a CPU map, or cannot search one because it is not sorted. */
	bool misread_cpus, unsorted_cpus;
	/* A PERF_RECORD_STAT_CONFIG has come. */
	bool has_stat_config;
	/* env.comp_mmap_len: the size of the buffer that a compressed record is unpacked into. */
	uint32_t unpack_size;
	uint64_t directory_version;
	/*
	 * header.last_feat: an empty piped feature with this id or a higher one is the end marker.
	 */
	uint64_t next_feature;
	struct overshoot overshoot;
};

static inline struct perf_state *perf_state_of(const struct model *model)
{
	return model->state;
}

/*
 * perf_session__process_event() skips only types from PERF_RECORD_HEADER_MAX up. An unknown type
 * in the kernel's range is still an error.
 */
static inline bool perf_skips_type(const struct model *model, uint32_t type)
{
	return model_has(model, ROW_SKIP_UNKNOWN) && type > model->release.last_record;
}

static inline bool perf_would_skip(const struct model *model, const struct record *record)
{
	return perf_skips_type(model, record->type) && record->size % 8 == 0;
}

/* perf_header.c: what a perf release makes of a recording's header and events. */

/* Replays perf_session__open(): all that happens before the first record. */
void perf_open(struct model *model);

/* perf_damage.c: what a perf release does where a recording's framing is damaged or foreign. */

/* Replays perf_file_header__read() and read_attr(), for a recording that is no pipe. */
void perf_check_header(struct model *model);
/* Replays perf_header__read_pipe(). */
void perf_check_pipe_header(struct model *model);
/* For a recording whose header does not lead to its records. */
void perf_meet_unusable_header(struct model *model);
/* For a `record` that is not whole. */
void perf_meet_damage(struct model *model, const struct record *record);

/* perf_features.c: what a perf release makes of the header features, in a file and in a pipe. */

/* Replays perf_header__process_sections(). */
void perf_read_feature_sections(struct model *model);
/* Replays perf_event__process_feature() on a PERF_RECORD_HEADER_FEATURE without a flaw. */
void perf_take_piped_feature(struct model *model, const struct record *record);
void perf_take_tracing_data(struct model *model, const struct record *record);
/*
 * An old build_id__init() copies as many bytes as the file says. `row` is the history row from
 * which on a release reads the size of this kind of build id.
 */
void perf_meet_long_build_id(struct model *model, enum row_id row, struct place place);

/*
 * perf_admit.c: what a perf release does with a record that is damaged, unaligned or of an unknown
 * type.
 */

/* The `admit` step of perf's behaviour. */
bool perf_admit(struct model *model, const struct record *record);
/* For a record that the release finds too small for its content. */
void perf_meet_short_record(struct model *model, const struct record *record);

/* perf_double_skip.c: where perf 6.16 to 7.1 resume reading after a record of an unknown type. */

void perf_skip_twice(struct model *model, const struct record *record);
/* The `misses` step of perf's behaviour. */
bool perf_misses_record(struct model *model, const struct record *record);

/* perf_samples.c: what a perf release makes of a PERF_RECORD_SAMPLE. */

/* These are the members of `struct behaviour` that concern samples. */
bool perf_swaps_halves(const struct model *model);
void perf_distort_identity(const struct model *model, const struct record *record,
			   const struct sample *sample, struct sample_identity *identity);
void perf_take_doubtful_sample(struct model *model, const struct record *record);

/* The lowest CPU that the release replaces by CPU 0. */
uint32_t perf_cpu_limit(const struct model *model);
/* For a sample whose fields do not fit in its record. */
void perf_meet_bad_sample(struct model *model, const struct record *record);
/* Applies the rules that can be decided only after all samples have been seen. */
void perf_finish_samples(struct model *model);
/* Checks the CPUs in the sample_id of all records that are not samples. */
void perf_check_trailer_cpus(struct model *model);

/*
 * perf_compressed.c: what a perf release does with PERF_RECORD_COMPRESSED and
 * PERF_RECORD_COMPRESSED2.
 */

void perf_take_compressed(struct model *model, const struct record *record);
/* Applies the rules that can be decided only after all records have been decompressed. */
void perf_finish_compressed(struct model *model);

/* perf_aux.c: what a perf release does with the records that set up and feed an AUX decoder. */

void perf_take_auxtrace_info(struct model *model, const struct record *record);
void perf_take_time_conv(struct model *model, const struct record *record);
void perf_take_auxtrace(struct model *model, const struct record *record);
void perf_take_auxtrace_error(struct model *model, const struct record *record);
void perf_finish_aux(struct model *model);

/* perf_stat.c: what a perf release does with the maps and counters of perf stat record. */

void perf_take_thread_map(struct model *model, const struct record *record);
void perf_take_cpu_map(struct model *model, const struct record *record);
void perf_take_event_update(struct model *model, const struct record *record);
void perf_take_stat_config(struct model *model, const struct record *record);
void perf_take_stat(struct model *model, const struct record *record);
void perf_take_stat_round(struct model *model, const struct record *record);

#endif
