/*
 * Parses JSON Lines as people save and type them: with a byte order mark, CRLF, blank lines and
 * lines that begin with #.
 */
#ifndef SUPPORT_JSON_INPUT_H
#define SUPPORT_JSON_INPUT_H

#include <pthread.h>
#include <stdio.h>

#include "support/buffer.h"
#include "support/json_parse.h"
#include "support/progress.h"

/* Whole lines that are read and parsed together. */
struct json_batch {
	struct buffer text;
	/* The number of the line before them. */
	uint64_t line_number;
	struct json_document document;
	size_t object_count;
	/* The input ends after those objects, with an error if `has_failed`. */
	bool is_last, has_failed;
	struct error error;
	const char *name;
};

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
	const struct json_value *object;

	/* While the caller works through one batch, another thread parses the next. */
	struct json_batch batches[2], *current, *ahead;
	pthread_t parser;
	/* What is still to be handed out of the current batch. */
	struct cursor text_left;
	size_t objects_left;
	uint64_t lines_read;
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
