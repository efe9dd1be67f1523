/*
 * Parses JSON Lines as people save and type them: with a byte order mark, CRLF, blank lines and
 * lines that begin with #.
 */
#ifndef SUPPORT_JSON_INPUT_H
#define SUPPORT_JSON_INPUT_H

#include <stdio.h>

#include "support/buffer.h"
#include "support/json_parse.h"
#include "support/progress.h"

struct json_input {
	FILE *file;
	/* For messages. */
	const char *name;
	struct progress *progress;
	/* A longer line is an error. The caller may lower this. */
	size_t longest_line;
	uint64_t line_number;
	/* The latest line, as text and parsed. The next call releases both. */
	struct cursor text;
	json_object *object;

	struct buffer line;
	/* What has been read of the lines that follow. */
	struct cursor unread;
	uint8_t chunk[64 << 10];
};

/* "-" is standard input. On failure too, the input must be closed. */
bool json_input_open(struct json_input *input, const char *path, struct progress *progress,
		     struct error *error);
void json_input_close(struct json_input *input);
/* Sets `input->object`, which is NULL at the end. */
bool json_input_next(struct json_input *input, struct error *error);
/* Puts a file's name and a line's number before the error's text. It is always false. */
bool json_blame_line(const char *path, uint64_t line_number, struct error *error);

#endif
