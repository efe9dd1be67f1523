/*
 * For --values: digests of the values in a recording. The reference model interprets each value as
 * the writer meant it, and a release's model as that release would. A conversion has preserved the
 * values if the reference's digests of the input equal the target release's digests of the output.
 *
 * This does not check that the release reads the file to its end. Its model predicts that.
 */
#ifndef CHECKER_VALUES_VALUES_H
#define CHECKER_VALUES_VALUES_H

#include "checker/values/digests.h"
#include "format/read/recording.h"

/* Reads the recording twice, so it must have been opened for that. */
bool values_digest(struct recording *recording, const struct release *release,
		   struct digests *digests, struct error *error);

#endif
