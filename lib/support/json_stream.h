/*
 * Writes JSON as it goes, without building objects first. A library would be several times
 * slower, and would hold a whole line in memory, which can be gigabytes of hexadecimal.
 *
 * A line is compact, for pipes. A document is one indented object, as --json prints it.
 *
 * Every function that takes a key ignores it inside an array. Keys are written as they are.
 */
#ifndef SUPPORT_JSON_STREAM_H
#define SUPPORT_JSON_STREAM_H

#include <stdio.h>

#include "support/cursor.h"

/* jq before 1.7 and JavaScript hold numbers as doubles, and so round larger integers. */
#define JSON_LARGEST_BARE (UINT64_C(1) << 53)
/*
 * If this is set, larger integers are written as numbers too. The runner's parser does not round
 * them.
 */
extern bool json_stream_has_exact_reader;

enum { JSON_STREAM_BUFFER_SIZE = 64 << 10 };
/* The schema number that every document begins with. */
enum { JSON_SCHEMA = 1 };

struct json_stream {
	FILE *out;
	/* The errno of the first write that failed, or zero. */
	int write_error;
	/* One bit for each open container, with the innermost lowest: set if it is an array. */
	uint64_t arrays;
	unsigned int depth;
	bool needs_comma, is_document;
	size_t used;
	char buffer[JSON_STREAM_BUFFER_SIZE];
};

void json_stream_begin_line(struct json_stream *stream);
void json_stream_end_line(struct json_stream *stream);
/* A short line that is already spelt as JSON. */
void json_stream_whole_line(struct json_stream *stream, const char *line);
void json_stream_begin_document(struct json_stream *stream);
/* Hands the document to stdio, so that the caller finds a failed write in `out`. */
void json_stream_end_document(struct json_stream *stream);
void json_stream_flush(struct json_stream *stream);

void json_stream_open_object(struct json_stream *stream, const char *key);
void json_stream_open_array(struct json_stream *stream, const char *key);
void json_stream_close(struct json_stream *stream);

/* In a line, the decimal digits of a number beyond JSON_LARGEST_BARE are put in quotes. */
void json_stream_unsigned(struct json_stream *stream, const char *key, uint64_t value);
void json_stream_signed(struct json_stream *stream, const char *key, int64_t value);
/* As a string, such as "0x401000". */
void json_stream_hex(struct json_stream *stream, const char *key, uint64_t value);
void json_stream_flag(struct json_stream *stream, const char *key, bool value);
/* A few bytes of JSON that need no escaping, such as null or 1.5. */
void json_stream_literal(struct json_stream *stream, const char *key, const char *literal);
/* The text must be UTF-8. Characters that a terminal would act on are escaped. */
void json_stream_text(struct json_stream *stream, const char *key, struct cursor text);
void json_stream_string(struct json_stream *stream, const char *key, const char *string);
/* For a string that may hold any bytes; see printable.h. NULL becomes null. */
void json_stream_printable(struct json_stream *stream, const char *key, const char *string);

/* A string of two hexadecimal digits for each byte, whole or in pieces. */
void json_stream_bytes(struct json_stream *stream, const char *key, struct cursor bytes);
void json_stream_begin_bytes(struct json_stream *stream, const char *key);
void json_stream_more_bytes(struct json_stream *stream, struct cursor bytes);
void json_stream_end_bytes(struct json_stream *stream);

#endif
