/*
 * Visits the records of all files of a recording as one sequence. Each record is inspected before
 * the visitor sees it.
 */
#ifndef FORMAT_READ_MERGE_H
#define FORMAT_READ_MERGE_H

#include "format/read/stream.h"

/* The visitor can read the record's payload from `stream`. If it fails, the visit ends. */
typedef bool record_visitor(void *context, struct stream *stream, const struct record *record,
			    struct error *error);

/* Takes file after file, with one open at a time. */
bool recording_visit_in_file_order(struct recording *recording, record_visitor *visit,
				   void *context, struct error *error);
/* Keeps the order within each file, and takes the earliest of their next records. */
bool recording_visit_in_time_order(struct recording *recording, record_visitor *visit,
				   void *context, struct error *error);

#endif
