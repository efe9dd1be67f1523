/* Reads a line at a time, and guards against what json-c would take wrongly or in silence. */
#include "support/json_input.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <json_visit.h>
#include <limits.h>
#include <stdlib.h>

#include "support/utf8.h"

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* Up to this many digits, a number surely fits in an int64_t. */
enum { SAFE_DIGITS = 18 };

static const char *name_of(const char *path)
{
	return strcmp(path, "-") == 0 ? "standard input" : path;
}

bool json_input_open(struct json_input *input, const char *path, struct progress *progress,
		     struct error *error)
{
	bool is_stdin = strcmp(path, "-") == 0;

	*input = (struct json_input){ .name = name_of(path), .progress = progress };
	input->file = is_stdin ? stdin : fopen(path, "re");
	if (!input->file)
		return fail_errno(error, "cannot open %s", path);
	return true;
}

void json_input_close(struct json_input *input)
{
	if (input->file && input->file != stdin)
		fclose(input->file);
	free(input->line);
	json_object_put(input->object);
	*input = (struct json_input){ 0 };
}

bool json_blame_line(const char *path, uint64_t line_number, struct error *error)
{
	struct error cause = *error;

	return fail(error, "%s, line %" PRIu64 ": %s", name_of(path), line_number, cause.text);
}

/* Consumes a string, from its opening quote to its closing one or the end of the line. */
static struct cursor take_string(struct cursor *text)
{
	struct cursor rest = cursor_from(*text, 1);

	while (rest.left) {
		uint8_t character = cursor_u8(&rest);

		if (character == '"')
			break;
		if (character == '\\')
			cursor_skip(&rest, 1);
	}
	return cursor_take(text, text->left - rest.left);
}

static struct cursor take_number(struct cursor *text)
{
	struct cursor rest = *text;
	size_t length = 0;

	for (uint8_t next; (next = cursor_u8(&rest)); length++)
		if (!isalnum(next) && !strchr("+-._", next))
			break;
	return cursor_take(text, length);
}

/* json-c stops at the x of 0x10, and turns a number beyond 64 bits into the largest that fits. */
static bool json_c_would_misread(struct cursor number)
{
	bool is_hex =
		cursor_find(number, "x", 1) != SIZE_MAX || cursor_find(number, "X", 1) != SIZE_MAX;
	size_t digits = 0;

	if (cursor_starts_with(number, "-", 1))
		cursor_skip(&number, 1);
	bool has_leading_zero = cursor_starts_with(number, "0", 1) && number.left > 1;

	for (; number.left; digits++)
		if (!isdigit(cursor_u8(&number)))
			return is_hex;
	return digits > SAFE_DIGITS || has_leading_zero;
}

/* Copies the line with such numbers in quotes, and counts its keys by their colons. */
static size_t quote_awkward_numbers(struct cursor text, struct buffer *out)
{
	size_t key_count = 0;

	while (text.left) {
		uint8_t first = cursor_number_at(text, 0, 1);

		if (first == '"') {
			buffer_append(out, take_string(&text));
		} else if (first == '-' || isdigit(first)) {
			struct cursor number = take_number(&text);
			size_t quotes = json_c_would_misread(number);

			buffer_fill(out, '"', quotes);
			buffer_append(out, number);
			buffer_fill(out, '"', quotes);
		} else {
			if (first == ':')
				key_count++;
			buffer_append(out, cursor_take(&text, 1));
		}
	}
	return key_count;
}

static int count_key(json_object *value, int flags, json_object *parent, const char *key,
		     size_t *index, void *count)
{
	(void)value;
	(void)parent;
	(void)index;
	if (key && flags != JSON_C_VISIT_SECOND)
		++*(size_t *)count;
	return JSON_C_VISIT_RETURN_CONTINUE;
}

static bool check_parsed(json_tokener *tokener, const struct buffer *text, size_t typed_keys,
			 json_object *object, struct error *error)
{
	enum json_tokener_error verdict = json_tokener_get_error(tokener);
	size_t end = json_tokener_get_parse_end(tokener), parsed_keys = 0;
	size_t shown_from = end > 30 ? end - 30 : 0;

	if (verdict == json_tokener_continue)
		return fail(error, "the line ends inside its JSON; each object takes one line, "
				   "as from jq -c");
	if (verdict != json_tokener_success)
		return fail(error, "expected JSON: %s, after '%.*s'",
			    json_tokener_error_desc(verdict), (int)(end - shown_from),
			    (const char *)text->bytes + shown_from);
	if (end != text->size && cursor_find(buffer_view(text), "\r", 1) != SIZE_MAX)
		return fail(error,
			    "expected lines that end with LF or CRLF, but these end with CR");
	if (end != text->size)
		return fail(error, "expected nothing after the closing brace; each object takes "
				   "one line, with no comma after it");
	json_c_visit(object, 0, count_key, &parsed_keys);
	if (parsed_keys != typed_keys)
		return fail(error, "a key is given twice");
	return true;
}

bool json_parse_object(struct cursor text, json_object **object, struct error *error)
{
	SCOPED_BUFFER quoted = { 0 };

	*object = NULL;
	if (cursor_find(text, "", 1) != SIZE_MAX || !utf8_is_valid(text))
		return fail(error, "expected text in UTF-8, but this is binary data or another "
				   "encoding, such as UTF-16");
	if (!cursor_starts_with(text, "{", 1))
		return fail(error,
			    "expected one JSON object in braces, or a comment that begins with #");
	size_t typed_keys = quote_awkward_numbers(text, &quoted);

	if (quoted.size > INT_MAX)
		return fail(error, "the line is longer than 2 GiB");
	json_tokener *tokener = quoted.failed ? NULL : json_tokener_new();

	if (!tokener)
		return fail_memory(error);
	*object = json_tokener_parse_ex(tokener, (const char *)buffer_view(&quoted).at,
					(int)quoted.size);
	bool is_sound = check_parsed(tokener, &quoted, typed_keys, *object, error);

	json_tokener_free(tokener);
	if (!is_sound) {
		json_object_put(*object);
		*object = NULL;
	}
	return is_sound;
}

static struct cursor trimmed(const char *line, size_t length)
{
	struct cursor text;

	while (length && isspace((unsigned char)line[length - 1]))
		length--;
	text = cursor_over(line, length, false);
	if (cursor_starts_with(text, byte_order_mark, strlen(byte_order_mark)))
		cursor_skip(&text, strlen(byte_order_mark));
	while (isspace((int)cursor_number_at(text, 0, 1)))
		cursor_skip(&text, 1);
	return text;
}

bool json_input_next(struct json_input *input, struct error *error)
{
	ssize_t length;

	json_object_put(input->object);
	input->object = NULL;
	while ((length = getline(&input->line, &input->capacity, input->file)) >= 0) {
		struct cursor text = trimmed(input->line, length);

		if (!progress_advance(input->progress, length, error))
			return false;
		input->line_number++;
		if (!text.left || cursor_starts_with(text, "#", 1))
			continue;
		if (!json_parse_object(text, &input->object, error))
			return json_blame_line(input->name, input->line_number, error);
		return true;
	}
	if (!progress_check(input->progress, error))
		return false;
	if (!feof(input->file))
		return fail_errno(error, "cannot read %s", input->name);
	return true;
}
