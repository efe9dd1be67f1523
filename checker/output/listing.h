/*
 * What one model delivers, as lines of JSON: a line for each sample that
 * `perf script` would print, with the values that this release would read.
 */
#ifndef CHECKER_OUTPUT_LISTING_H
#define CHECKER_OUTPUT_LISTING_H

#include "checker/models/delivery.h"
#include "checker/output/columns.h"
#include "checker/symbols/symbols.h"
#include "support/json_stream.h"

struct listing {
	struct json_stream *json;
	const struct model *model;
	/* With symbols, each line names its functions. May be NULL. */
	struct symbols *symbols;
	/* If there are any, each sample is printed as these, and nothing else is printed. */
	struct columns columns;
	struct delivery delivery;
};

bool listing_take(struct listing *listing, const struct record *record, struct error *error);
/* Prints the samples whose deferred frames never came. */
bool listing_finish(struct listing *listing, struct error *error);
void listing_free(struct listing *listing);

#endif
