/*
 * An opened recording: its files, header, events and features.
 *
 * Damage is not an error. It goes to `findings`, and reading goes on as far as
 * it can. Errors are for what prevents an answer, such as a failed read.
 */
#ifndef FORMAT_READ_RECORDING_H
#define FORMAT_READ_RECORDING_H

#include <sys/types.h>

#include "format/layouts/cpumap.h"
#include "format/layouts/record.h"
#include "format/read/feature.h"
#include "support/window.h"

/* One file. The first holds the header; the others are a directory's data.N. */
struct part {
	char *path;
	const char *name;
	uint64_t size;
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
	bool through_pipe;
	/* A directory holds a copy of the kernel's text too, from --kcore. */
	bool has_kcore;
	/* False if the header is too damaged to find the records. */
	bool has_records;
	/* The events are final: ATTR records add none. */
	bool events_closed;
	uint64_t attrs_offset;
	struct section data;
	struct events events;
	/* The sections of a file, by rising id. */
	struct feature features[FEATURE_BITS];
	size_t feature_count;
	struct feature_facts facts;
	/* The feature in the last FEATURE record that was inspected. */
	struct feature piped_feature;
	/* The first CPU_MAP that was inspected, which is the one that perf keeps. */
	bool has_cpus;
	struct cpumap cpus;
	struct findings findings;
};

/* "-" is standard input. With `rereadable`, a pipe is first copied to a temporary file. */
bool recording_open(const char *path, bool rereadable, struct progress *progress,
		    struct recording **recording, struct error *error);
void recording_close(struct recording *recording);
uint64_t recording_size(const struct recording *recording);
/* False after an error only. A section over the limit is a finding and leaves `out` empty. */
bool recording_load_feature(struct recording *recording, const struct feature *feature,
			    struct buffer *out, struct error *error);
/* Adds an event, or a finding if that would pass a limit. */
bool recording_add_event(struct recording *recording, struct cursor attr, struct cursor ids,
			 struct place place, struct error *error);
void recording_note_feature(struct recording *recording, const struct feature *feature,
			    struct place place);

extern const char *const mode_names[];

#endif
