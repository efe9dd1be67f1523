/*
 * Pairs each sample that has a deferred call chain with its PERF_RECORD_CALLCHAIN_DEFERRED. A
 * thread can move to another CPU between the two, so in a file either can come first. Pairing
 * therefore takes two passes that visit the records in the same order.
 */
#ifndef FORMAT_READ_DEFERRED_H
#define FORMAT_READ_DEFERRED_H

#include "format/read/record.h"
#include "support/sink.h"

/* Records that are sorted by their task, then by their time, and then by their place. */
struct kept_records {
	struct kept_record *list;
	size_t count;
};

/* All zeros is an empty index. */
struct deferred_index {
	/* The deferred records by thread, and the MMAP and MMAP2 records by process. */
	struct kept_records chains, mappings;
	/* A temporary file with the bytes of both. */
	struct sink file;
	/* Whether one of the first `events_seen` events defers its call chains. */
	size_t events_seen;
	bool any_event_defers;
};

/* What perf adds to a sample that has waited for its user frames. */
struct deferred_part {
	/* The frames never came if this is false. */
	bool has_frames;
	struct buffer frames;
	/*
	 * perf resolves the frames when their deferred record arrives, and so sees mappings that
	 * were made after the sample, for example by execve(). These records give a reader that
	 * does not wait a mapping for each such frame. They are dated just before the sample. Each
	 * maps only one byte, so that the other threads still resolve to their old program.
	 */
	struct buffer mappings;
};

void deferred_index_free(struct deferred_index *index);
/* Takes each readable record of the first pass. `position` rises with each record of a pass. */
bool deferred_index_add(struct deferred_index *index, const struct events *events,
			const struct record *record, uint64_t position, struct error *error);
/* Ends the first pass. */
bool deferred_index_finish(struct deferred_index *index, struct error *error);
/* Takes any readable sample. The part is empty unless its call chain is deferred. */
bool deferred_index_find(const struct deferred_index *index, const struct events *events,
			 const struct record *sample, uint64_t position, struct deferred_part *part,
			 struct error *error);

void deferred_part_free(struct deferred_part *part);
/* Takes the next record from a view of a part's `mappings`. Returns false if none is left. */
bool deferred_next_mapping(const struct events *events, struct cursor *mappings,
			   struct record *record);

/* PERF_CONTEXT_USER_DEFERRED and the cookie, with which a deferred chain ends. */
enum { DEFERRED_TAIL_SIZE = 2 * sizeof(uint64_t) };

bool sample_is_deferred(const struct event *event, const struct sample *sample);
/* The user frames in the body of a PERF_RECORD_CALLCHAIN_DEFERRED. */
struct cursor deferred_frames(struct cursor body);

#endif
