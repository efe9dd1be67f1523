/* Builds the features whose content the writer derives from the recording itself, not from text. */
#ifndef FORMAT_WRITE_FEATURE_CONTENT_H
#define FORMAT_WRITE_FEATURE_CONTENT_H

#include "format/layouts/events.h"

/* A string as do_write_string() writes it. */
void feature_put_string(struct buffer *out, const char *text);
/* With `attr_size` zero, the attrs keep the size of the first. */
void feature_put_event_desc(struct buffer *out, const struct events *events, uint32_t attr_size);
/* An index of no AUXTRACE records, which the writer fills as they pass. */
void feature_put_empty_auxtrace_index(struct buffer *out);
void feature_add_auxtrace_entry(struct buffer *index, uint64_t file_offset, uint64_t size);

#endif
