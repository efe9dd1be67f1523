/* What the specification says about a field, worked out from the description. */
#ifndef CHECKER_OUTPUT_FIELD_FACTS_H
#define CHECKER_OUTPUT_FIELD_FACTS_H

#include "format/layouts/layout.h"

struct field_facts {
	/* In bytes, or in bits for a bit-field. It is negative if it depends on the content. */
	int64_t offset;
	/* Such as "u32", "char[16]" or "struct numa_node[nr_numa_nodes]". */
	char type[128];
	const char *first_release;
};

struct field_facts field_facts_of(const struct layout *layout, const struct field *field);
const char *layout_first_release(const struct layout *layout);
/* A field whose word this layout divides into bit-fields, or NULL for a layout of bytes. */
const struct field *layout_word_of(const struct layout *layout);
/* NULL if the constant is as old as the field that holds it. */
const char *constant_first_release(const struct constant *constant);

#endif
