/*
 * A recording that recording_open() has opened: its files, header, events and features.
 *
 * Damage is not an error. It goes to `findings`, and reading goes on as far as it can. Errors are
 * for what prevents an answer, such as a failed read.
 */
#ifndef FORMAT_READ_RECORDING_H
#define FORMAT_READ_RECORDING_H

#include <sys/types.h>

#include "format/layouts/cpumap.h"
#include "format/layouts/mode.h"
#include "format/read/record.h"
#include "support/window.h"

/* The kernel writes a file a page at a time, so a crash leaves whole pages of zeros. */
enum { FILE_PAGE_SIZE = 4096 };

/* One file. The first holds the header; the others are a directory's data.N. */
struct part {
	char *path;
	const char *name;
	uint64_t size;
	/* The bytes of it that damage has made unreadable. Streaming the file counts them. */
	uint64_t skipped;
};

/*
 * What a reader sees in a file that has passed through a terminal, if it does not remove the added
 * carriage returns.
 */
struct as_stored {
	uint64_t size;
	/* The offset of the first byte that was added. */
	uint64_t first_return;
	/* The header still leads to the attrs. */
	bool has_records;
	/* The table of features has moved, so that every section seems to lie outside the file. */
	bool features_are_outside;
	/* The first added byte has made a flaw in its record, or changed a sample or an attr. */
	bool spoils_content;
	/* The first record's header that this byte has changed or moved. */
	uint64_t offset;
	struct record_header header;
};

struct recording {
	struct part *parts;
	size_t part_count;
	struct input input;
	/* The start of the input, kept for a pipe, which cannot be read again. */
	struct window head;
	mode_t permissions;

	enum mode mode;
	bool big_endian;
	/* The magic is PERFFILE, as before perf 3.4. */
	bool has_old_magic;
	/* The events and the start of the data were found by search, and there are no sections. */
	bool header_is_lost;
	/* The bytes before the first record that was found, if records may have been among them. */
	uint64_t skipped_start;
	/*
	 * The carriage returns that a terminal put before each line feed. `input` is then a copy
	 * without them, and all offsets are those of the copy.
	 */
	unsigned int added_returns;
	struct as_stored as_stored;
	/* A record holds the formats of the tracepoints, in the way of old simpleperf. */
	bool has_inline_tracing_data;
	/* The input cannot seek, which says nothing about its `mode`. */
	bool through_pipe;
	/* The directory has a kcore_dir, from `perf record --kcore`. */
	bool has_kcore;
	/* False if the header is too damaged to find the records. */
	bool has_records;
	/* The list of events is final, so PERF_RECORD_HEADER_ATTR adds none on a second pass. */
	bool events_closed;
	/* The feature bitmap is in 32-bit words, which shows only in a big-endian file. */
	bool has_narrow_longs;
	uint64_t header_size, attrs_offset, attr_entry_size;
	struct section data, event_types;
	struct events events;
	/* The sections of a file, by rising id. */
	struct feature features[FEATURE_BITS];
	size_t feature_count;
	struct feature_facts facts;

	/* The first PERF_RECORD_CPU_MAP that was inspected, which is the one that perf keeps. */
	bool has_cpus;
	struct cpumap cpus;
	struct findings findings;
};

/* Returns an empty recording for recording_open() to fill, or NULL when out of memory. */
struct recording *recording_new(struct progress *progress);
/* Accepts NULL. */
void recording_close(struct recording *recording);
/* The same, for a SCOPED() variable. */
void recording_release(struct recording **recording);
/* The bytes in all its files. A pipe counts as zero until it has been streamed. */
uint64_t recording_size(const struct recording *recording);
/* Notes a flaw, at `offset` in the main file, that puts the records out of reach. */
void recording_reject(struct recording *recording, enum cause cause, uint64_t offset,
		      const char *detail, ...) PRINTF_LIKE(4);

/*
 * Reads a feature's section. One over the limit is a finding, not an error, and leaves `out`
 * empty.
 */
bool recording_load_feature(struct recording *recording, const struct feature *feature,
			    struct buffer *out, struct error *error);
/*
 * Adds the event whose attr is at `place`, or rejects the recording if that would exceed a limit.
 */
bool recording_add_event(struct recording *recording, struct cursor attr, struct cursor ids,
			 struct place place, struct error *error);

#endif
