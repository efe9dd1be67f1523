/* The records of all files of a recording as one sequence, earliest first. */
#ifndef FORMAT_READ_MERGE_H
#define FORMAT_READ_MERGE_H

#include "format/read/stream.h"

/* The stream is there for the record's payload. */
typedef bool record_visitor(void *context, struct stream *stream, const struct record *record,
			    struct error *error);

/* File after file, with one open at a time. Each record is inspected first. */
bool recording_visit_in_file_order(struct recording *recording, record_visitor *visit,
				   void *context, struct error *error);
/* Keeps the order within each file, and takes the earliest of their next records. */
bool recording_visit_in_time_order(struct recording *recording, record_visitor *visit,
				   void *context, struct error *error);

#endif
