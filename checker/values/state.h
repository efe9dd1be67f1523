/* What the files of this directory share while they read one recording. */
#ifndef CHECKER_VALUES_STATE_H
#define CHECKER_VALUES_STATE_H

#include "checker/values/digests.h"
#include "format/read/deferred.h"
#include "format/read/stat_meaning.h"

struct value_state {
	struct recording *recording;
	const struct release *release;
	struct digests *digests;
	/* The number of records that the current pass has visited. */
	uint64_t position;

	/* From the first pass. The index is empty for a release that does not defer. */
	struct deferred_index deferred;
	struct stat_meaning stat;
	/* By path: the build id that an entry states, and the one that its first mapping has. */
	struct map stated_ids, mapped_ids;

	/* The release's layout of each event's samples. */
	struct sample_layout *layouts;
	/* The deferred user call chain of the sample that is being digested. */
	struct deferred_part user;
	/* The last value of each counter, and the number of rounds of perf stat so far. */
	struct map counts;
	uint64_t rounds;
};

#endif
