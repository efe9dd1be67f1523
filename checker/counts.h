/* What a file holds, counted once for all models. */
#ifndef CHECKER_COUNTS_H
#define CHECKER_COUNTS_H

#include "format/history/rows_used.h"
#include "format/read/recording.h"

/* Counts by record type or feature id, in bounded memory. */
struct tally {
	struct map counts;
	/* Those whose key came after LIMIT_NAMED_TYPES others. */
	uint64_t others;
};

void tally_add(struct tally *tally, uint64_t key);

struct census {
	/* By whether they were compressed, then by whether they lay in a data.N file. */
	uint64_t samples[2][2];
	uint64_t records[RECORD_TYPE_END];
	struct tally unknown_records;
	/* Stored records that start off an 8-byte boundary, and those whose size causes it. */
	struct finding misaligned, odd_sized;
	uint64_t lost, aux_gaps;
	uint64_t largest_yield;
	/* The id of an empty FEATURE record, or zero. */
	uint64_t end_marker;
};

void census_free(struct census *census);
void census_count(struct census *census, const struct record *record);
uint64_t census_samples(const struct census *census);
/* "none", "unaligned" or "aligned". */
const char *census_compression(const struct census *census);
struct needs census_needs(const struct census *census, const struct recording *recording);
bool census_is_simpleperf(const struct census *census, const struct recording *recording);

/* What a record without a flaw says was lost, and whether it reports a gap in AUX data. */
uint64_t census_lost_in(const struct record *record);
bool census_is_gap(const struct record *record);

#endif
