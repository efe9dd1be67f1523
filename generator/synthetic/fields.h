/* Writes the fields of a specimen, which the catalogue spells in the text form. */
#ifndef GENERATOR_SYNTHETIC_FIELDS_H
#define GENERATOR_SYNTHETIC_FIELDS_H

#include "generator/synthetic/state.h"

/* Parses the text of a specimen. The caller frees the document. */
bool fields_parse(const char *text, struct json_document *fields, struct error *error);
/* Appends the fields, with synthetic_defaults() for those that are left out. */
bool fields_put(const struct synthetic *synthetic, const struct layout *layout,
		const struct json_value *fields, struct layout_context context,
		enum alignment alignment, struct buffer *out, struct error *error);
/*
 * Adds the thread that a COMM or FORK with these fields describes to the --samples-to listing. The
 * values come from the text, and so do not depend on how the record is laid out.
 */
void fields_list_task(const struct synthetic *synthetic, uint32_t type,
		      const struct json_value *fields);

#endif
