/* One pass over a recording that serves every model. The caller fills in all but `counts`. */
#ifndef CHECKER_WALK_H
#define CHECKER_WALK_H

#include <stdio.h>

#include "checker/output/listing.h"

struct walk {
	struct recording *recording;
	struct model *models;
	/*
	 * The models from `release_count` on are the same releases again, for the other perf
	 * commands.
	 */
	size_t model_count, release_count;
	struct counts counts;
	/* May be NULL. */
	struct progress *progress;
	/* Each of these is optional, and takes every record off the fast path. */
	FILE *trace;
	struct symbols *symbols;
	struct listing *listing;
};

/* Afterwards the models hold their verdicts. */
bool walk_run(struct walk *walk, struct error *error);
/*
 * Frees the counts and closes the recording. The models and the optional parts stay the caller's.
 */
void walk_free(struct walk *walk);

#endif
