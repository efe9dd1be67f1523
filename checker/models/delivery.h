/*
 * The samples that one model passes on to the perf command, with the values that this release
 * reads. A record can yield several samples or none, and a sample can wait for the rest of its call
 * chain. In perf this is the work of machines__deliver_event() and evlist__deliver_sample().
 */
#ifndef CHECKER_MODELS_DELIVERY_H
#define CHECKER_MODELS_DELIVERY_H

#include "checker/models/model.h"

/* It is valid only during the call that it is given to. */
struct delivered_sample {
	/* The event of the record, and that of the counter, which differ in a group read. */
	const struct event *event, *counted_event;
	/* The counter's position in a group read, or zero. */
	uint64_t member;
	uint16_t misc;
	/* The type of the compressed record that held it, or zero. */
	uint32_t wrapper;
	/* The fields as stored, split as the release splits them. */
	const struct sample_layout *layout;
	const struct sample *fields;

	/* These can differ from the stored fields. */
	struct sample_identity identity;
	uint64_t ip, period, cgroup;
	/* If this is false, `period` comes from the attr. */
	bool has_period;
	/*
	 * The words of the call chain, with their PERF_CONTEXT_* markers. `deferred_frames` come
	 * from a PERF_RECORD_CALLCHAIN_DEFERRED, and continue `frames`.
	 */
	struct cursor frames, deferred_frames;
};

typedef void sample_receiver(void *context, const struct delivered_sample *sample);

/* Set the first three members, and leave the others zero. */
struct delivery {
	const struct model *model;
	sample_receiver *receive;
	void *context;

	/* The last value read from each counter. */
	struct map counters;
	/* The samples that wait for their user frames, in order. */
	struct waiting_sample *waiting;
	size_t waiting_count;
	/* The release's layout of the last sample's event, which takes time to work out. */
	struct sample_layout layout;
	size_t layout_index;
	uint64_t layout_revision;
	bool has_layout;
};

/* Whether the model is still reading, and can make something of this record. */
bool delivery_reaches(const struct delivery *delivery, const struct record *record);
/* Takes every record, after the model has been offered it. */
bool delivery_take(struct delivery *delivery, const struct record *record, struct error *error);
/* Delivers the samples whose deferred frames never came. */
bool delivery_finish(struct delivery *delivery, struct error *error);
void delivery_free(struct delivery *delivery);

#endif
