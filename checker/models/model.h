/*
 * A model predicts what one reader does with a recording. This is the part that all models share:
 * the result, the ways to change it, and the dispatch of records to rules. The rules themselves
 * come from a `struct behaviour`; see behaviours.h.
 */
#ifndef CHECKER_MODELS_MODEL_H
#define CHECKER_MODELS_MODEL_H

#include "checker/counts.h"
#include "checker/models/reason.h"

/* MAX_NR_CPUS, in the releases that check a sample's CPU against it. */
enum { PERF_MAX_NR_CPUS = 4096 };

/* In rising order of severity: a model keeps the worst outcome that it meets. */
enum outcome {
	OUTCOME_COMPLETE,
	/* It reports success, but some samples are missing. */
	OUTCOME_PARTIAL,
	/* It reports success, but some values are wrong. */
	OUTCOME_WRONG,
	/* It stops with an error. */
	OUTCOME_REFUSED,
	OUTCOME_CRASHED,
	/* What it does next depends on stray bytes or memory, and cannot be predicted. */
	OUTCOME_ERRATIC,
	OUTCOME_NOT_RUN
};

/* What the reader tells its user: nothing, something, or that they should update it. */
enum notice { NOTICE_NONE, NOTICE_OTHER, NOTICE_UPDATE };

/* The perf command that a model stands for. They share the reading code, but not all handlers. */
enum command { COMMAND_SCRIPT, COMMAND_REPORT, COMMAND_STAT_REPORT, COMMAND_COUNT };

extern const char *const command_names[];
extern const char *const outcome_names[];
extern const char *const notice_names[];

struct model {
	struct release release;
	enum command command;
	const struct behaviour *behaviour;
	/* What the behaviour remembers between records. Only it knows the type. */
	void *state;
	const struct recording *recording;
	const struct counts *counts;

	bool running;
	/* The reader never sees what is in compressed records, or in data.N files. */
	bool drops_compressed, drops_parts;
	/*
	 * `may_miss_records`: the reader has lost its place in the file at some point, so misses()
	 * is called for every record. `misses_record` is its answer for the latest one.
	 */
	bool may_miss_records, misses_record;
	uint64_t missed_samples;

	enum outcome outcome;
	/* The reader fails without a message: only its exit status shows the failure. */
	bool refuses_in_silence;
	/* Why and where it stopped; or else its first loss. */
	enum reason reason;
	struct place place;
	/* With REASON_NOT_MODELLED: the content that the model cannot follow. */
	const char *unmodelled;
	uint64_t samples;
	enum notice warnings[REASON_COUNT];
	struct tally skipped_records, skipped_features;
	/* For --trace: what the model did with the latest header or record. */
	const char *last_verb;
	enum reason last_reason;
};

/* What a reader does with a record of one type. */
struct record_rule {
	void (*take)(struct model *model, const struct record *record);
};

/*
 * The rules of one kind of reader. Each is called only while the model is running.
 *
 * For speed, the walk does not show most records to the models. model_wants_type() works out from
 * `rules` which ones it must show, so a new rule needs only a new entry there.
 */
struct behaviour {
	/* The size of `model->state`, which starts as zeros. */
	size_t state_size;
	void (*open)(struct model *model);
	/*
	 * Optional: called instead of open() if the header is too damaged to find the records. By
	 * default the reader refuses the file.
	 */
	void (*meet_unusable_header)(struct model *model);
	/* Optional: whether a reader that `may_miss_records` never gets to see this one. */
	bool (*misses)(struct model *model, const struct record *record);
	/*
	 * Comes first for a record that has a flaw, an unaligned size, no room for its sample_id,
	 * or a type that the release does not know. Returns true if the record goes on to the rule
	 * for its type.
	 */
	bool (*admit)(struct model *model, const struct record *record);
	/*
	 * RECORD_TYPE_END rules, by type. One for RECORD_SAMPLE would see every sample, and so
	 * turn the fast path off.
	 */
	const struct record_rule *rules;
	/*
	 * Called at least for each admitted sample that has a flaw, or for whose event
	 * model_may_misread() is true.
	 */
	void (*take_doubtful_sample)(struct model *model, const struct record *record);
	void (*finish)(struct model *model);
	/* It leaves out the samples that were taken in a virtual machine. */
	bool hides_guests;

	/*
	 * Optional: whether the reader garbles every sample of this recording, whatever its
	 * layout.
	 */
	bool (*garbles_samples)(const struct model *model);
	/* Optional: changes a sample's true pid, tid and CPU into those that the reader reports. */
	void (*distort_identity)(const struct model *model, const struct record *record,
				 const struct sample *sample, struct sample_identity *identity);
};

/* The model must be freed even if this fails. */
bool model_init(struct model *model, const struct release *release, enum command command,
		const struct behaviour *behaviour, struct error *error);
void model_free(struct model *model);

/* The walk calls these in order: open, offer for each record while it is running, and finish. */
void model_open(struct model *model, const struct recording *recording,
		const struct counts *counts);
void model_offer(struct model *model, const struct record *record);
void model_finish(struct model *model);

/* Whether it must be offered records of this type even when they are sound and aligned. */
bool model_wants_type(const struct model *model, uint32_t type);
/* Whether the record ever reaches this reader. */
bool model_sees(const struct model *model, const struct record *record);

/* For the rules: the reader goes no further. */
void model_stop(struct model *model, enum outcome outcome, enum reason reason, struct place place);
/*
 * Stops without a prediction, because the model does not know what the reader does with `content`.
 * When you add a call, add the content to the table in tools/publish/templates/causes.md.
 */
void model_give_up(struct model *model, const char *content, struct place place);
/* The reader carries on, but its result is no longer complete. */
void model_lose(struct model *model, enum outcome outcome, enum reason reason, struct place place);
void model_warn(struct model *model, enum notice notice, enum reason reason);
void model_skip_record(struct model *model, uint32_t type, enum reason reason);
void model_skip_unknown_feature(struct model *model, uint64_t id);

/*
 * CPUs below this number are in range for every release. For a pipe without NRCPUS, perf may use
 * the CPU count of the machine that it runs on, so this uses that of the checker's machine.
 */
uint32_t model_cpus_beyond_doubt(const struct recording *recording);

/*
 * Whether the model's command suits the file. For example, `stat report` does not if there are no
 * counters.
 */
bool model_applies(const struct model *model);
/* The most serious kind of message that the reader has printed. */
enum notice model_notice(const struct model *model);

static inline bool model_has(const struct model *model, enum row_id row)
{
	return release_has(&model->release, row);
}

static inline void model_stop_at_flaw(struct model *model, enum outcome outcome,
				      const struct record *record)
{
	model_stop(model, outcome, reason_of_flaw(record->flaw), record->place);
}

/* For a place in the recording's main file. */
static inline void model_refuse_at(struct model *model, enum reason reason, uint64_t offset)
{
	model_stop(model, OUTCOME_REFUSED, reason, (struct place){ 0, offset });
}

/* Whether a kernel record is too small to end with the sample_id that its event promises. */
static inline bool record_lacks_trailer(const struct record *record)
{
	return record->type < RECORD_FIRST_USER && record->type != RECORD_SAMPLE && record->event &&
	       record->body.left < record->event->layout.trailer_size;
}

static inline enum reason reason_of_unknown_type(uint32_t type)
{
	return type < RECORD_FIRST_USER ? REASON_UNKNOWN_KERNEL_TYPE : REASON_UNKNOWN_USER_TYPE;
}

#endif
