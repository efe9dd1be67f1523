/*
 * The most that a text may have the generator hold until its last line is read. Records are not
 * among that, since they wait in a file. docs/text.md lists every limit.
 */
#ifndef GENERATOR_ASSEMBLE_LIMITS_H
#define GENERATOR_ASSEMBLE_LIMITS_H

#include "format/text/text_value.h"
#include "format/write/writer.h"

/* Fails unless `events` can take one more with this attr and these ids. */
bool limits_admit_event(const struct events *events, struct cursor attr, struct cursor ids,
			size_t *largest_attr, const struct text_value *line, struct error *error);
/* Makes `content` the feature with this id, in place of any other, and leaves `content` empty. */
bool limits_keep_feature(struct description *description, unsigned int id, struct buffer *content,
			 const struct text_value *line, struct error *error);

#endif
