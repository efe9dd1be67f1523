/*
 * Most records are sound, and no model cares about them. The fast path only checks and counts
 * those, and leaves the first record that needs more to the walk.
 */
#ifndef CHECKER_FAST_PATH_H
#define CHECKER_FAST_PATH_H

#include "checker/counts.h"
#include "format/layouts/field_reader.h"
#include "format/read/stream.h"

/* The way that the sound samples of an event take. */
enum path { PATH_FAST, PATH_SLOW, PATH_TO_MODELS };

/* Which records may take the fast path. The walk keeps this up to date. */
struct routes {
	/* By type: some running model wants even the sound records. */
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
