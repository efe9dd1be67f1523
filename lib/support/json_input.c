/* Splits the input into lines, and parses those that are neither blank nor comments. */
#include "support/json_input.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* A line can hold much AUX data. json-c counts the length of a string in an int. */
enum { LONGEST_LINE = 2047 << 20 };

static const char *name_of(const char *path)
{
	return strcmp(path, "-") == 0 ? "standard input" : path;
}

bool json_input_open(struct json_input *input, const char *path, struct progress *progress,
		     struct error *error)
{
	bool is_stdin = strcmp(path, "-") == 0;

	*input = (struct json_input){ .name = name_of(path),
				      .progress = progress,
				      .longest_line = LONGEST_LINE };
	input->file = is_stdin ? stdin : fopen(path, "re");
	if (!input->file)
		return fail_errno(error, "cannot open %s", path);
	return true;
}

void json_input_close(struct json_input *input)
{
	if (input->file && input->file != stdin)
		fclose(input->file);
	buffer_free(&input->line);
	json_object_put(input->object);
	*input = (struct json_input){ 0 };
}

bool json_blame_line(const char *path, uint64_t line_number, struct error *error)
{
	struct error cause = *error;

	return fail(error, "%s, line %" PRIu64 ": %s", name_of(path), line_number, cause.text);
}

static struct cursor trimmed(struct cursor text)
{
	if (cursor_starts_with(text, byte_order_mark, strlen(byte_order_mark)))
		cursor_skip(&text, strlen(byte_order_mark));
	while (isspace((int)cursor_number_at(text, 0, 1)))
		cursor_skip(&text, 1);
	while (text.left && isspace((int)cursor_number_at(text, text.left - 1, 1)))
		text.left--;
	return text;
}

/* Leaves nothing unread only at the end of the input. */
static bool refill(struct json_input *input, struct error *error)
{
	if (input->unread.left || feof(input->file))
		return true;
	size_t size = fread(input->chunk, 1, sizeof(input->chunk), input->file);

	if (!progress_advance(input->progress, size, error))
		return false;
	if (ferror(input->file))
		return fail_errno(error, "cannot read %s", input->name);
	input->unread = cursor_over(input->chunk, size, false);
	return true;
}

static bool extend_line(struct json_input *input, struct cursor piece, struct error *error)
{
	if (cursor_find(piece, "", 1) != SIZE_MAX)
		return fail(error, "expected text in UTF-8, but this is binary data or another "
				   "encoding, such as UTF-16");
	if (piece.left > input->longest_line - input->line.size)
		return fail(error, "expected a line of at most %zu MiB", input->longest_line >> 20);
	buffer_append(&input->line, piece);
	return !input->line.failed || fail_memory(error);
}

/* The line is empty at the end of the input. getline() would read one of any length. */
static bool read_line(struct json_input *input, struct error *error)
{
	input->line.size = 0;
	input->line_number++;
	for (size_t end = SIZE_MAX; end == SIZE_MAX;) {
		struct cursor *unread = &input->unread;

		if (!refill(input, error))
			return false;
		if (!unread->left)
			break;
		end = cursor_find(*unread, "\n", 1);
		if (!extend_line(input,
				 cursor_take(unread, end == SIZE_MAX ? unread->left : end + 1),
				 error))
			return json_blame_line(input->name, input->line_number, error);
	}
	return true;
}

bool json_input_next(struct json_input *input, struct error *error)
{
	json_object_put(input->object);
	input->object = NULL;
	do {
		if (!read_line(input, error))
			return false;
		if (!input->line.size)
			return true;
		input->text = trimmed(buffer_view(&input->line));
	} while (!input->text.left || cursor_starts_with(input->text, "#", 1));
	if (!json_parse_object(input->text, &input->object, error))
		return json_blame_line(input->name, input->line_number, error);
	return true;
}
