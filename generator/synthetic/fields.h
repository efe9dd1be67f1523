/* Writes the fields of a specimen, which the catalogue spells in the text form. */
#ifndef GENERATOR_SYNTHETIC_FIELDS_H
#define GENERATOR_SYNTHETIC_FIELDS_H

#include "format/text/text_form.h"
#include "generator/synthetic/state.h"

/* Parses the text of a specimen. The caller releases the object, which is NULL on failure. */
bool fields_parse(const char *text, json_object **fields, struct error *error);
/* Appends the fields, with synthetic_defaults() for those that are left out. */
bool fields_put(const struct synthetic *synthetic, const struct layout *layout, json_object *fields,
		struct layout_context context, enum alignment alignment, struct buffer *out,
		struct error *error);
/*
 * States in the listing what a COMM or FORK with these fields tells a reader. The values come from
 * the text, and so do not depend on how its bytes are laid out.
 */
void fields_list_task(const struct synthetic *synthetic, uint32_t type, json_object *fields);

#endif
