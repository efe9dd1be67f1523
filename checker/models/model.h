/* One reader's way through a file: what it has learnt, and how it fares. */
#ifndef CHECKER_MODELS_MODEL_H
#define CHECKER_MODELS_MODEL_H

#include "checker/counts.h"

enum outcome {
	OUTCOME_COMPLETE,
	OUTCOME_PARTIAL,
	OUTCOME_WRONG,
	OUTCOME_REFUSED,
	OUTCOME_CRASHED,
	OUTCOME_ERRATIC,
	OUTCOME_NOT_RUN
};
enum notice { NOTICE_NONE, NOTICE_OTHER, NOTICE_UPDATE };

extern const char *const outcome_names[];
extern const char *const notice_names[];

struct model {
	struct release release;
	const struct recording *recording;
	const struct counts *counts;

	bool running;
	enum outcome outcome;
	/* Why and where it stopped; or else its first loss. */
	enum cause cause;
	struct place place;
	uint64_t samples;
	enum notice warnings[CAUSE_COUNT];
	struct tally skipped_records, skipped_features;
	/* For the trace: what it made of the last thing that it was shown. */
	const char *last_verb;
	enum cause last_cause;

	/* What the replay of a perf release remembers. */
	bool drops_compressed, drops_parts;
	bool has_cpu_count, has_tracing_data, has_aux_decoder, has_all_ids, misread_cpus;
	uint32_t unpack_size;
	uint64_t directory_version, next_feature;
};

/* How a kind of model reacts. Each is called only while the model is running. */
struct behaviour {
	void (*open)(struct model *model);
	void (*record)(struct model *model, const struct record *record);
	void (*finish)(struct model *model);
};

extern const struct behaviour reference_behaviour, perf_behaviour;

void model_open(struct model *model, const struct recording *recording,
		const struct counts *counts);
/* Only while it is running. */
void model_offer(struct model *model, const struct record *record);
void model_finish(struct model *model);
void model_free(struct model *model);

void model_stop(struct model *model, enum outcome outcome, enum cause cause, struct place place);
/* It carries on, but its result is no longer complete. */
void model_lose(struct model *model, enum outcome outcome, enum cause cause, struct place place);
void model_warn(struct model *model, enum notice notice, enum cause cause);
void model_skip(struct model *model, struct tally *tally, uint64_t key, enum cause cause);

enum notice model_notice(const struct model *model);
/* Whether the record ever reaches this reader. */
bool model_sees(const struct model *model, const struct record *record);
/* Calls `emit` with the text of each warning. */
void model_each_warning(const struct model *model, void (*emit)(void *context, const char *text),
			void *context);

enum sample_reading { READS_RIGHT, READS_SHIFTED, READS_PAST_END };

/* Whether this model could find the event's fields anywhere but where they are. */
bool model_contests(const struct model *model, const struct event *event);
enum sample_reading model_read_sample(const struct model *model, const struct record *record);

static inline bool model_has(const struct model *model, enum row_id row)
{
	return release_has(&model->release, row);
}

/* perf swaps a sample as 64-bit words, and only for a file puts their 32-bit halves back. */
static inline bool model_swaps_halves(const struct model *model)
{
	return model->recording->big_endian && model->recording->mode == MODE_PIPE &&
	       !model->release.is_reference && model_has(model, ROW_PIPE_HALVES_SWAPPED);
}

static inline enum cause unknown_type_cause(uint32_t type)
{
	return type < RECORD_FIRST_USER ? CAUSE_UNKNOWN_KERNEL_TYPE : CAUSE_UNKNOWN_USER_TYPE;
}

#endif
