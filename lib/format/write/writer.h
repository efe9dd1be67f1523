/*
 * Lays out a recording as a file, a pipe stream or a directory. The writer adds the header, attrs
 * and features in the form that the mode needs; the caller supplies the records.
 */
#ifndef FORMAT_WRITE_WRITER_H
#define FORMAT_WRITE_WRITER_H

#include "format/layouts/events.h"
#include "support/output.h"
#include "support/sink.h"

/* All of a recording but its records. */
struct description {
	bool big_endian;
	struct events events;
	bool has_feature[FEATURE_BITS];
	struct buffer features[FEATURE_BITS];
	/* The obsolete event_types section, which only a file can hold. */
	struct buffer event_types;
};

void description_free(struct description *description);
/* Marks a feature as present, and returns its emptied content for the caller to fill. */
struct buffer *description_set_feature(struct description *description, unsigned int id);

/* The form in which a recording is stored. */
struct container {
	enum mode mode;
	mode_t permissions;
	/* The data.N files of a directory; zero for its single-file form. */
	unsigned int data_files;
	/* Empty ones are added until each ring buffer of PERF_RECORD_ID_INDEX has a file. */
	bool has_file_per_ring_buffer;
	/* Pipe mode: the id that closes the features, or zero for none. */
	uint32_t end_marker;
	/* Pipe mode: PERF_RECORD_HEADER_TRACING_DATA has its old size of 12 bytes, not 16. */
	bool short_tracing_record;
	/* The attrs and their ids follow the features, as perf inject can leave them. */
	bool attrs_last;
	/* Minimum values for the offset of the data and for the size of an attr entry. */
	uint64_t least_data_offset, least_attr_entry_size;
	/* perf_file_header.size, or zero for the usual one. What it adds to that is zeros. */
	uint64_t header_size;
	/* The magic is PERFFILE, as before perf 3.4. */
	bool has_old_magic;
	/* The writer's unsigned long has 32 bits, and so have the words of the feature bitmap. */
	bool has_narrow_longs;
	/*
	 * The ids section of each attr comes at the end of its entry, not directly after attr.size
	 * bytes.
	 */
	bool stale_attr_size;
	/* The description's HEADER_AUXTRACE is written as it is, and not filled by the writer. */
	bool has_own_auxtrace_index;
	/* Leave the file as a killed perf record does. */
	bool unfinished;
	/* The header has its magic and size, and zeros for all the rest. */
	bool blank_header;
	/* A line of text lies over the start of the data section. */
	bool overwritten;
	/* Make the attr section reach into the data. */
	bool overlap;
	/* The file ends in the middle of its attrs. */
	bool cut_attrs;
	/* The size of each attr's ids is 4 bytes too large, and so not a multiple of 8. */
	bool odd_ids;
	/* The main file gets a carriage return before each line feed. */
	bool through_terminal;
};

struct writer {
	struct container container;
	struct description *description;
	struct output output;
	/* The main file, then each data.N. */
	struct sink *sinks;
	size_t sink_count;
	uint64_t ring_buffers;
	/* With `through_terminal`, the main file waits here while a temporary one stands in. */
	struct sink behind_terminal;
	struct section attrs, data, event_types;
};

/* The writer must be closed even if this fails. `description` must outlive it. */
bool writer_open(struct writer *writer, const char *path, const struct container *container,
		 struct description *description, struct progress *progress, struct error *error);
/* Leaves nothing behind unless the writer was finished. */
void writer_close(struct writer *writer);
/* Adds a whole record to the file with index `sink`. */
bool writer_put(struct writer *writer, size_t sink, struct cursor record, struct error *error);
/* Adds the bytes that follow a record beyond its header.size, in the main file. */
bool writer_put_payload(struct writer *writer, struct cursor bytes, struct error *error);
/* The bytes that all files would have if the writer were finished now. */
uint64_t writer_final_size(const struct writer *writer);
bool writer_finish(struct writer *writer, struct error *error);
/* Whether a PERF_RECORD_HEADER_FEATURE can carry this feature. */
bool writer_can_pipe_feature(const struct description *description, unsigned int id);

#endif
