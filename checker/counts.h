/* What a recording holds, counted once during the walk and shared by all models and reports. */
#ifndef CHECKER_COUNTS_H
#define CHECKER_COUNTS_H

#include "checker/counter_reads.h"
#include "checker/stat_maps.h"
#include "checker/stat_scaling.h"
#include "format/history/rows_used.h"
#include "format/read/recording.h"

/*
 * Counts by record type or feature id. A file can use any number of those, so only the first
 * LIMIT_NAMED_TYPES keys get a count of their own.
 */
struct tally {
	struct map by_key;
	/* The count of all further keys together. */
	uint64_t others;
};

void tally_add(struct tally *tally, uint64_t key);

struct counts {
	/* Indexed by whether they were compressed, then by whether they lay in a data.N file. */
	uint64_t samples[2][2];
	uint64_t records[RECORD_TYPE_END];
	struct tally unknown_records;
	/* Stored records that start off an 8-byte boundary, and those whose size causes it. */
	struct finding misaligned, odd_sized;
	/* The sums of PERF_RECORD_LOST and PERF_RECORD_LOST_SAMPLES, without a BPF filter's. */
	uint64_t lost_records, lost_samples;
	uint64_t filtered_samples;
	/* The PERF_RECORD_AUX that say that AUX data is missing. */
	uint64_t aux_gaps;
	/* The samples that were taken inside a virtual machine. */
	uint64_t guest_samples;
	/* The sum of feature_auxtrace_key() over the AUXTRACE records. */
	uint64_t auxtrace_index;
	uint64_t aux_collisions, map_timeouts;
	/* The PERF_AUXTRACE_* type of the hardware trace, and the bytes of it. */
	uint32_t aux_type;
	uint64_t aux_bytes;
	/* The last PERF_RECORD_TIME_CONV has a time_mult. */
	bool converts_tsc;
	/*
	 * One more than the highest CPU in any sample_id, ignoring -1. The second element is the
	 * same for the `res` field, which a release that swaps the two halves reads as the CPU.
	 */
	uint32_t trailer_cpus[2];
	/*
	 * For a big-endian recording with several events: among the ids that kernel records use,
	 * the lowest offset of one in the body of its ATTR record. Zero if there is none.
	 */
	uint64_t first_used_id;
	/* Big-endian samples whose PERF_SAMPLE_RAW does not end at a multiple of 8. */
	struct finding odd_raw;
	/* The PERF_RECORD_MMAP2 whose build id has more than BUILD_ID_MAX_SIZE bytes. */
	struct finding long_build_ids;
	/* The PERF_RECORD_MMAP2 of the other byte order that may map JIT code. */
	struct finding swapped_jit_mappings;
	/* Samples whose PERF_SAMPLE_ID is not their PERF_SAMPLE_IDENTIFIER. */
	struct finding ids_differ;
	/* Off-CPU samples whose ordinary fields differ from their raw data. */
	struct finding off_cpu_in_raw;
	struct counter_reads reads;
	struct stat_maps stat_maps;
	struct stat_scaling stat_scaling;
	/* The most bytes that any one compressed record unpacked to. */
	uint64_t largest_yield;
	/* The id in a pipe's empty PERF_RECORD_HEADER_FEATURE, or zero if there is none. */
	uint64_t end_marker;
	/* Marks the history row of each newer record layout that the recording uses. */
	bool variants[ROW_COUNT];
	/*
	 * What the content of the records, as opposed to their types, says about the oldest release
	 * that could have written them.
	 */
	struct rows_used content;
};

void counts_free(struct counts *counts);
/* Returns false when out of memory. */
bool counts_add(struct counts *counts, const struct events *events, const struct record *record);
/*
 * A faster counts_add() for a valid record about a task or its mappings. For any other record, or
 * one that needs more than counting, it does nothing and returns false.
 */
bool counts_add_plain(struct counts *counts, const struct event *event, struct record_header header,
		      struct cursor body);
/* Whether counts_add() must see each sample of the event, which the fast path would only count. */
bool counts_need_samples_of(const struct event *event);
uint64_t counts_samples(const struct counts *counts);
/*
 * perf record ends with a PERF_RECORD_LOST_SAMPLES that repeats what PERF_RECORD_LOST has said, so
 * the two are not added. This is perf report's "Total Lost Samples", if the file has that.
 */
uint64_t counts_lost(const struct counts *counts);
/* Returns "none", "unaligned" or "aligned". */
const char *counts_compression(const struct counts *counts);
struct rows_used counts_rows_used(const struct counts *counts, const struct recording *recording);
/* Whether it has a record type or feature from the ranges of Android's simpleperf. */
bool counts_is_simpleperf(const struct counts *counts, const struct recording *recording);

/* The count in a PERF_RECORD_LOST or PERF_RECORD_LOST_SAMPLES; zero for any other type. */
uint64_t record_lost_count(const struct record *record);
/* Whether it is a PERF_RECORD_AUX with PERF_AUX_FLAG_TRUNCATED or PERF_AUX_FLAG_PARTIAL. */
bool record_is_aux_gap(const struct record *record);

#endif
