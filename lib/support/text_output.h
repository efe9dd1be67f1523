/*
 * An output (see output.h) that is written as JSON, or else through stdio. One that was zeroed and
 * never begun can be committed and ended like any other.
 */
#ifndef SUPPORT_TEXT_OUTPUT_H
#define SUPPORT_TEXT_OUTPUT_H

#include <stdio.h>

#include "support/json_stream.h"
#include "support/output.h"

struct text_output {
	struct output output;
	FILE *file;
	/* It writes to `file`, and is NULL until the output is begun. */
	struct json_stream *json;
	/* What error messages call it when it goes to a pipe or device. */
	const char *description;
};

/* The output must be ended even if this fails. */
bool text_output_begin(struct text_output *text, const char *path, const char *description,
		       struct error *error);
bool text_output_commit(struct text_output *text, struct error *error);
void text_output_end(struct text_output *text);

#endif
