/* Formats each value straight into one buffer, which is written out whenever it fills. */
#include "support/json_stream.h"

#include <errno.h>

#include "support/printable.h"
#include "support/utf8.h"

/* Room for a number or an escaped character, with the punctuation round it. */
enum { TOKEN_ROOM = 32 };

bool json_stream_has_exact_reader;

static const char hex_digits[] = "0123456789abcdef";

static void empty_buffer(struct json_stream *stream)
{
	if (!stream->write_error &&
	    fwrite(stream->buffer, 1, stream->used, stream->out) != stream->used)
		stream->write_error = errno;
	stream->used = 0;
}

void json_stream_flush(struct json_stream *stream)
{
	empty_buffer(stream);
	if (!stream->write_error && fflush(stream->out) != 0)
		stream->write_error = errno;
}

/* Where to write at most `size` bytes. The caller then says with `advance` where it stopped. */
static char *room_for(struct json_stream *stream, size_t size)
{
	if (size > sizeof(stream->buffer) - stream->used)
		json_stream_flush(stream);
	return stream->buffer + stream->used;
}

static void advance(struct json_stream *stream, const char *end)
{
	stream->used = end - stream->buffer;
}

static void put_char(struct json_stream *stream, char character)
{
	*room_for(stream, 1) = character;
	stream->used++;
}

/* The string must be shorter than the buffer. */
static void put_string(struct json_stream *stream, const char *string)
{
	size_t length = strlen(string);

	advance(stream, mempcpy(room_for(stream, length), string, length));
}

static void put_line_break(struct json_stream *stream)
{
	put_char(stream, '\n');
	for (unsigned int i = 0; i < 2 * stream->depth; i++)
		put_char(stream, ' ');
}

static char *put_key(char *at, const char *key, size_t length)
{
	*at++ = '"';
	at = mempcpy(at, key, length);
	*at++ = '"';
	*at++ = ':';
	return at;
}

/* It is kept out of begin_value(), through which every value of a dump passes. */
static __attribute__((cold)) char *begin_indented_value(struct json_stream *stream, const char *key,
							size_t length)
{
	if (stream->needs_comma)
		put_char(stream, ',');
	stream->needs_comma = true;
	put_line_break(stream);
	char *at = room_for(stream, length + 2 * (size_t)TOKEN_ROOM);

	return length ? stpcpy(put_key(at, key, length), " ") : at;
}

/* Writes the comma and the key, and leaves TOKEN_ROOM for the value. */
static char *begin_value(struct json_stream *stream, const char *key)
{
	size_t length = stream->arrays & 1 ? 0 : strlen(key);

	if (stream->is_document)
		return begin_indented_value(stream, key, length);
	char *at = room_for(stream, length + 2 * (size_t)TOKEN_ROOM);

	if (stream->needs_comma)
		*at++ = ',';
	stream->needs_comma = true;
	return length ? put_key(at, key, length) : at;
}

void json_stream_begin_line(struct json_stream *stream)
{
	put_char(stream, '{');
	stream->arrays = 0;
	stream->depth = 1;
	stream->needs_comma = false;
}

void json_stream_end_line(struct json_stream *stream)
{
	put_char(stream, '}');
	put_char(stream, '\n');
}

void json_stream_whole_line(struct json_stream *stream, const char *line)
{
	put_string(stream, line);
	put_char(stream, '\n');
}

void json_stream_begin_document(struct json_stream *stream)
{
	json_stream_begin_line(stream);
	stream->is_document = true;
	json_stream_unsigned(stream, "schema", JSON_SCHEMA);
}

void json_stream_end_document(struct json_stream *stream)
{
	json_stream_close(stream);
	put_char(stream, '\n');
	stream->is_document = false;
	empty_buffer(stream);
}

static void open_container(struct json_stream *stream, const char *key, bool is_array)
{
	char *at = begin_value(stream, key);

	*at++ = is_array ? '[' : '{';
	advance(stream, at);
	stream->arrays = stream->arrays << 1 | is_array;
	stream->depth++;
	stream->needs_comma = false;
}

void json_stream_open_object(struct json_stream *stream, const char *key)
{
	open_container(stream, key, false);
}

void json_stream_open_array(struct json_stream *stream, const char *key)
{
	open_container(stream, key, true);
}

void json_stream_close(struct json_stream *stream)
{
	stream->depth--;
	if (stream->is_document && stream->needs_comma)
		put_line_break(stream);
	put_char(stream, stream->arrays & 1 ? ']' : '}');
	stream->arrays >>= 1;
	stream->needs_comma = true;
}

/* printf would take most of the time of a dump. */
static char *put_decimal(char *at, uint64_t value)
{
	char digits[20], *first = digits + sizeof(digits);

	do {
		*--first = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	return mempcpy(at, first, digits + sizeof(digits) - first);
}

static void put_integer(struct json_stream *stream, const char *key, bool is_negative,
			uint64_t magnitude)
{
	char *at = begin_value(stream, key);
	bool is_quoted = magnitude > JSON_LARGEST_BARE && !stream->is_document &&
			 !json_stream_has_exact_reader;

	if (is_quoted)
		*at++ = '"';
	if (is_negative)
		*at++ = '-';
	at = put_decimal(at, magnitude);
	if (is_quoted)
		*at++ = '"';
	advance(stream, at);
}

void json_stream_unsigned(struct json_stream *stream, const char *key, uint64_t value)
{
	put_integer(stream, key, false, value);
}

void json_stream_signed(struct json_stream *stream, const char *key, int64_t value)
{
	put_integer(stream, key, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void json_stream_hex(struct json_stream *stream, const char *key, uint64_t value)
{
	char *at = mempcpy(begin_value(stream, key), "\"0x", 3);
	int digit_count = (64 - __builtin_clzll(value | 1) + 3) / 4;

	for (int i = digit_count - 1; i >= 0; i--, value >>= 4)
		at[i] = hex_digits[value & 15];
	at[digit_count] = '"';
	advance(stream, at + digit_count + 1);
}

void json_stream_literal(struct json_stream *stream, const char *key, const char *literal)
{
	advance(stream, begin_value(stream, key));
	put_string(stream, literal);
}

void json_stream_flag(struct json_stream *stream, const char *key, bool value)
{
	json_stream_literal(stream, key, value ? "true" : "false");
}

void json_stream_text(struct json_stream *stream, const char *key, struct cursor text)
{
	advance(stream, begin_value(stream, key));
	put_char(stream, '"');
	while (text.left) {
		char *at = room_for(stream, TOKEN_ROOM);
		const uint8_t *start = text.at;
		uint32_t code = utf8_next(&text);

		if (code == '"' || code == '\\')
			at += sprintf(at, "\\%c", (char)code);
		else if (code == '\n')
			at = stpcpy(at, "\\n");
		else if (code == '\t')
			at = stpcpy(at, "\\t");
		else if (!code_point_is_printable(code))
			at += sprintf(at, "\\u%04x", code);
		else
			at = mempcpy(at, start, text.at - start);
		advance(stream, at);
	}
	put_char(stream, '"');
}

void json_stream_string(struct json_stream *stream, const char *key, const char *string)
{
	json_stream_text(stream, key, cursor_over(string, strlen(string), false));
}

void json_stream_printable(struct json_stream *stream, const char *key, const char *string)
{
	if (string)
		json_stream_string(stream, key, PRINTABLE(string));
	else
		json_stream_literal(stream, key, "null");
}

void json_stream_begin_bytes(struct json_stream *stream, const char *key)
{
	advance(stream, begin_value(stream, key));
	put_char(stream, '"');
}

void json_stream_more_bytes(struct json_stream *stream, struct cursor bytes)
{
	uint8_t piece[1024];

	while (bytes.left) {
		size_t size = bytes.left < sizeof(piece) ? bytes.left : sizeof(piece);
		char *at = room_for(stream, 2 * size);

		cursor_copy(&bytes, size, piece);
		for (size_t i = 0; i < size; i++) {
			*at++ = hex_digits[piece[i] >> 4];
			*at++ = hex_digits[piece[i] & 15];
		}
		advance(stream, at);
	}
}

void json_stream_end_bytes(struct json_stream *stream)
{
	put_char(stream, '"');
}

void json_stream_bytes(struct json_stream *stream, const char *key, struct cursor bytes)
{
	json_stream_begin_bytes(stream, key);
	json_stream_more_bytes(stream, bytes);
	json_stream_end_bytes(stream);
}
