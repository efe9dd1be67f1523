/*
 * For --unknown: records of types that no release knows, and where among the samples each is due.
 * One of them can also wrap samples, as a future kind of compressed record would.
 */
#ifndef GENERATOR_ENCODE_UNKNOWNS_H
#define GENERATOR_ENCODE_UNKNOWNS_H

#include "format/layouts/sample.h"
#include "generator/encode/options.h"
#include "support/error.h"

struct unknowns {
	const struct unknown_request *requests;
	size_t count;
	uint64_t planned_samples;
	/* For each request, the records written so far. */
	uint64_t *written;
	/* Takes each record, with the bytes beyond its size. */
	bool (*emit)(void *context, const struct unknown_request *request, struct cursor bytes,
		     struct error *error);
	void *context;

	/* The sample_id_all trailer that a kernel record would have at this point. */
	struct buffer trailer;
	struct buffer record;
	/* The request that is hiding samples, and how many more it takes. */
	const struct unknown_request *wrapping;
	uint64_t wrap_left;
	struct buffer wrapper;
};

void unknowns_free(struct unknowns *unknowns);
/*
 * A point in the recording is given as the number of samples before it. These two lie before and
 * after all records.
 */
enum { BEFORE_ALL = -1 };
#define AFTER_ALL INT64_MAX

bool unknowns_are_due(const struct unknowns *unknowns, int64_t samples_before);
bool unknowns_put_due(struct unknowns *unknowns, int64_t samples_before, struct error *error);
/* Hides a sample in the open wrapper. Call it only while `wrapping` is set. */
bool unknowns_wrap(struct unknowns *unknowns, struct cursor sample, struct error *error);
/* Writes the samples hidden so far, so that another record can follow them. */
bool unknowns_close_wrapper(struct unknowns *unknowns, struct error *error);
/* The most bytes that the records still to come can take. */
uint64_t unknowns_reserve(const struct unknowns *unknowns);

#endif
