/* Finds the events of a file that has no header to say where its attrs are. */
#ifndef FORMAT_READ_LOST_EVENTS_H
#define FORMAT_READ_LOST_EVENTS_H

#include "format/read/recording.h"

/* Some bytes of the file, and where they lie in it. */
struct excerpt {
	struct cursor bytes;
	uint64_t offset;
};

/* Each adds the events that it finds to the recording. Finding none is not an error. */

/* Looks for the content of HEADER_EVENT_DESC, which becomes the recording's only feature. */
bool lost_events_find_description(struct recording *recording, struct excerpt excerpt,
				  struct error *error);
/* Looks for the array of struct perf_file_attr. */
bool lost_events_find_attrs(struct recording *recording, struct excerpt excerpt,
			    struct error *error);
/* Infers one event from the sizes of the `records`, and adds a finding that says so. */
bool lost_events_guess(struct recording *recording, struct excerpt records, struct error *error);

#endif
