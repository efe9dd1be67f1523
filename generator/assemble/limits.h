/*
 * Limits on what the assembler keeps in memory until it has read the last line of a text: the attrs
 * and the features. Records are not limited, since they wait in a temporary file. `perfcompat-gen
 * --help` lists every limit.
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
