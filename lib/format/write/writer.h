/* Lays out a recording as a file, a pipe stream or a directory. */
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
};

void description_free(struct description *description);
/* The emptied content of a feature that is now present. */
struct buffer *description_set_feature(struct description *description, unsigned int id);

struct container {
	enum mode mode;
	mode_t permissions;
	/* The data.N files of a directory; zero for its single-file form. */
	unsigned int data_files;
	/* Pipe mode: the id that closes the features, or zero for none. */
	uint32_t end_marker;
	bool short_tracing_record;
	bool attrs_last;
	/* Leave it as a killed recorder does. */
	bool unfinished;
	/* Make the attr section reach into the data. */
	bool overlap;
};

struct writer {
	struct container container;
	struct description *description;
	struct output output;
	/* The main file, then each data.N. */
	struct sink *sinks;
	size_t sink_count;
	struct section attrs, data;
};

/* On failure too, the writer must be closed. */
bool writer_open(struct writer *writer, const char *path, const struct container *container,
		 struct description *description, struct progress *progress, struct error *error);
/* Leaves nothing behind unless the writer was finished. */
void writer_close(struct writer *writer);
bool writer_put(struct writer *writer, size_t sink, struct cursor record, struct error *error);
/* Adds the bytes that follow a record beyond its header.size, in the main file. */
bool writer_put_payload(struct writer *writer, struct cursor bytes, struct error *error);
/* Bytes in all files, once the writer is finished. */
uint64_t writer_final_size(const struct writer *writer);
bool writer_finish(struct writer *writer, struct error *error);
/* Whether a FEATURE record can carry this feature. */
bool writer_can_pipe_feature(const struct description *description, unsigned int id);

#endif
