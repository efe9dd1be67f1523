/* Splits the input into lines, and parses those that are neither blank nor comments. */
#include "support/json_input.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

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
