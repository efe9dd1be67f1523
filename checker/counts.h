/* What a file holds, counted once for all models. */
#ifndef CHECKER_COUNTS_H
#define CHECKER_COUNTS_H

#include "format/history/rows_used.h"
#include "format/read/recording.h"

/* Counts by record type or feature id, in bounded memory. */
struct tally {
	struct map by_key;
	/* Those whose key came after LIMIT_NAMED_TYPES others. */
	uint64_t others;
};

void tally_add(struct tally *tally, uint64_t key);

struct counts {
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

void counts_free(struct counts *counts);
void counts_add(struct counts *counts, const struct record *record);
uint64_t counts_samples(const struct counts *counts);
/* "none", "unaligned" or "aligned". */
const char *counts_compression(const struct counts *counts);
struct rows_used counts_rows_used(const struct counts *counts, const struct recording *recording);
bool counts_is_simpleperf(const struct counts *counts, const struct recording *recording);

/* What a record without a flaw says was lost, and whether it reports a gap in AUX data. */
uint64_t record_lost_count(const struct record *record);
bool record_is_aux_gap(const struct record *record);

#endif
