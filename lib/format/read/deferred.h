/*
 * Pairs each sample that has a deferred call chain with its PERF_RECORD_CALLCHAIN_DEFERRED. A
 * thread can move to another CPU between the two, so in a file either can come first. Pairing
 * therefore takes two passes that visit the records in the same order.
 */
#ifndef FORMAT_READ_DEFERRED_H
#define FORMAT_READ_DEFERRED_H

#include "format/read/record.h"

struct deferred_chain {
	uint64_t time, position, cookie;
	/* Whatever the client needs of the frames, such as where it has put them. */
	uint64_t value;
	uint32_t tid;
};

/* All zeros is an empty index. */
struct deferred_index {
	struct deferred_chain *chains;
	size_t count;
};

void deferred_index_free(struct deferred_index *index);
/*
 * For a readable PERF_RECORD_CALLCHAIN_DEFERRED. `position` rises with each record of a pass.
 * Returns false when out of memory.
 */
bool deferred_index_add(struct deferred_index *index, const struct record *record,
			uint64_t position, uint64_t value);
/* Ends the first pass. */
void deferred_index_sort(struct deferred_index *index);
/* For a sample whose chain is deferred. Returns NULL if its user frames never came. */
const struct deferred_chain *deferred_index_find(const struct deferred_index *index,
						 const struct event *event,
						 const struct sample *sample, uint64_t position);

/* PERF_CONTEXT_USER_DEFERRED and the cookie, with which a deferred chain ends. */
enum { DEFERRED_TAIL_SIZE = 2 * sizeof(uint64_t) };

bool sample_is_deferred(const struct event *event, const struct sample *sample);
/* The user frames in the body of a PERF_RECORD_CALLCHAIN_DEFERRED. */
struct cursor deferred_frames(struct cursor body);

#endif
