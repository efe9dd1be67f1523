/*
 * Most records are valid, and no model needs to see them. The fast path only checks and counts such
 * records, and returns to the walk (walk.h) at the first record that needs more.
 */
#ifndef CHECKER_FAST_PATH_H
#define CHECKER_FAST_PATH_H

#include "checker/counts.h"
#include "format/layouts/field_reader.h"
#include "format/read/stream.h"

/* How the valid samples of an event are processed. */
enum path { PATH_FAST, PATH_SLOW, PATH_TO_MODELS };

/* Which records may take the fast path. The walk keeps this up to date. */
struct routes {
	/* By record type: a running model needs to see these records even when they are valid. */
	bool wanted_types[RECORD_TYPE_END];
	/* By the index of an event. */
	enum path *paths;
	bool any_event_is_slow;
	/* By type, for the kernel's records. */
	struct plain_shape shapes[RECORD_FIRST_USER];
};

void routes_find_shapes(struct routes *routes);
void fast_path_run(const struct routes *routes, struct stream *stream, struct counts *counts);

#endif
