/*
 * What the model of a perf release remembers as it reads: the counterpart of the few fields of
 * perf's session and environment that decide an outcome.
 */
#ifndef CHECKER_MODELS_PERF_STATE_H
#define CHECKER_MODELS_PERF_STATE_H

#include "checker/models/model.h"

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
	/* Why the decoder will divide by zero when it meets a record with a time, or REASON_NONE.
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

#endif
