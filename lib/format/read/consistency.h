/* Checks that a recording's events and features fit each other, once each has been parsed. */
#ifndef FORMAT_READ_CONSISTENCY_H
#define FORMAT_READ_CONSISTENCY_H

#include "format/read/recording.h"

/* Marks a feature as present, and adds a finding if its content is broken. */
void consistency_note_feature(struct recording *recording, const struct feature *feature,
			      struct place place);
void consistency_check_event(struct recording *recording, const struct event *event,
			     struct place place);
/* Call this at the point where all of the recording's tracing data must have been read. */
void consistency_check_tracepoints(struct recording *recording, struct place place);
bool consistency_has_simpleperf_feature(const struct recording *recording);
/* For a file or a directory, after its attrs and features have been read. */
void consistency_check_events(struct recording *recording);
/* perf numbers a directory's data.N files from 0, so a gap shows that one is missing. */
void consistency_check_file_names(struct recording *recording);
/*
 * Checks whether the last data.N files are missing, which only the body of PERF_RECORD_ID_INDEX can
 * show. perf writes that record from 6.0 on. The check is made only if HEADER_CMDLINE has
 * --threads, or no arguments.
 */
void consistency_check_file_count(struct recording *recording, struct cursor id_index);

#endif
