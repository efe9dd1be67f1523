/*
 * For --values: digests of what a recording means. The reference takes each value as the writer
 * meant it, and a release as it would itself. A conversion has kept the meaning if the first, for
 * its input, is the same as the second, for its output.
 *
 * Whether the release gets through the file at all is for its model to say.
 */
#ifndef CHECKER_VALUES_VALUES_H
#define CHECKER_VALUES_VALUES_H

#include "checker/values/digests.h"
#include "format/read/recording.h"

/* Reads the recording twice, so it must have been opened for that. */
bool values_digest(struct recording *recording, const struct release *release,
		   struct digests *digests, struct error *error);

#endif
