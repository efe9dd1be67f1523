/* The state that the assembler's steps share: what has been read from the text so far. */
#ifndef GENERATOR_ASSEMBLE_ASSEMBLY_H
#define GENERATOR_ASSEMBLE_ASSEMBLY_H

#include "format/text/line_builder.h"
#include "generator/assemble/spool.h"
#include "generator/encode/change_log.h"

struct assembly {
	const struct encoding_options *options;
	bool allows_loss;
	struct truth *truth;
	struct change_log *changes;

	/* From the header line. The mode is UNSET if the text states none. */
	int text_mode;
	bool has_header, text_is_big_endian;
	/* The number of data.N files that `file` keys can name, or UNSET. */
	int64_t text_files;
	/* The output, with the options applied over what the text says. */
	struct encoding encoding;
	/*
	 * The text describes a pipe, the output is a pipe, and no option changes its features.
	 * Attrs and features then stay where the text has them, as records, and the description is
	 * empty.
	 */
	bool keeps_pipe_order;

	struct description description;
	struct spool spool;
	/* Every event so far, whether it went to the description or became a record. */
	struct events events;
	size_t largest_attr;
	struct line_builder builder;
	/* The number of the first of the builder's `opaque_lines`, or zero. */
	uint64_t first_opaque_line;
	/* How many paddings such as "16" were read as hexadecimal bytes, not as a count. */
	uint64_t digit_paddings;
	/* The records in the spool, by type. */
	uint64_t records[RECORD_TYPE_END];
	/* The type of the compressed record that the first `inside` names, or zero. */
	uint32_t wrapper;
	/* What the text's features state. */
	struct feature_facts facts;
};

static inline bool assembly_changes_mode(const struct assembly *assembly)
{
	return assembly->text_mode != (int)assembly->encoding.container.mode;
}

#endif
