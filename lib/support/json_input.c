/* Splits the input into lines, and parses those that are neither blank nor comments. */
#include "support/json_input.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* A line can hold much AUX data. A json_value counts its bytes in 32 bits. */
enum { LONGEST_LINE = 2047 << 20 };
/* A batch is long enough to be worth a thread, and short enough to stay in the CPU's cache. */
enum { BATCH_SIZE = 256 << 10, PARSER_STACK_SIZE = 256 << 10 };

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

static void batch_free(struct json_batch *batch)
{
	buffer_free(&batch->text);
	json_document_free(&batch->document);
}

void json_input_close(struct json_input *input)
{
	if (input->ahead)
		pthread_join(input->parser, NULL);
	if (input->file && input->file != stdin)
		fclose(input->file);
	batch_free(&input->batches[0]);
	batch_free(&input->batches[1]);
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

/* Takes lines up to one that is neither blank nor a comment. It is empty if there is none. */
static struct cursor take_object_line(struct cursor *text, uint64_t *line_number)
{
	while (text->left) {
		size_t end = cursor_find(*text, "\n", 1);
		struct cursor line =
			trimmed(cursor_take(text, end == SIZE_MAX ? text->left : end + 1));

		++*line_number;
		/* If lines end with CR alone, a comment would seem to hold all later text. */
		if (line.left &&
		    (!cursor_starts_with(line, "#", 1) || cursor_find(line, "\r{", 2) != SIZE_MAX))
			return line;
	}
	return *text;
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

static bool check_piece(const struct json_input *input, struct cursor piece, size_t size_before,
			struct error *error)
{
	if (cursor_find(piece, "", 1) != SIZE_MAX)
		return fail(error, "expected text in UTF-8, but this is binary data or another "
				   "encoding, such as UTF-16");
	if (piece.left > input->longest_line - size_before)
		return fail(error, "expected a line of at most %zu MiB", input->longest_line >> 20);
	return true;
}

/* Appends one line. getline() would read one of any length. */
static bool read_line(struct json_input *input, struct json_batch *batch, struct error *error)
{
	struct cursor *unread = &input->unread;
	size_t start = batch->text.size;

	input->lines_read++;
	for (size_t end = SIZE_MAX; end == SIZE_MAX && !batch->is_last;) {
		if (!refill(input, error))
			return false;
		batch->is_last = !unread->left;
		end = cursor_find(*unread, "\n", 1);
		struct cursor piece = cursor_take(unread, end == SIZE_MAX ? unread->left : end + 1);

		if (!check_piece(input, piece, batch->text.size - start, error))
			return json_blame_line(input->name, input->lines_read, error);
		buffer_append(&batch->text, piece);
	}
	return !batch->text.failed || fail_memory(error);
}

/* An error waits in the batch, so that a mistake in an earlier line is reported first. */
static void read_batch(struct json_input *input, struct json_batch *batch)
{
	batch->name = input->name;
	batch->line_number = input->lines_read;
	batch->text.size = 0;
	while (!batch->is_last && batch->text.size < BATCH_SIZE) {
		size_t whole_lines = batch->text.size;

		if (!read_line(input, batch, &batch->error)) {
			batch->text.size = whole_lines;
			batch->is_last = batch->has_failed = true;
		}
	}
}

static void *parse_batch(void *context)
{
	struct json_batch *batch = context;
	struct cursor text = buffer_view(&batch->text), line;
	uint64_t line_number = batch->line_number;
	bool ok = json_document_reset(&batch->document, text.left + 1, &batch->error);

	batch->object_count = 0;
	while (ok && (line = take_object_line(&text, &line_number)).left) {
		ok = json_document_add(&batch->document, line, &batch->error) ||
		     json_blame_line(batch->name, line_number, &batch->error);
		batch->object_count += ok;
	}
	if (!ok)
		batch->is_last = batch->has_failed = true;
	return NULL;
}

static bool is_one_long_line(const struct json_batch *batch)
{
	return batch->text.size > 2 * (size_t)BATCH_SIZE;
}

static bool start_next_batch(struct json_input *input, struct error *error)
{
	struct json_batch *next = &input->batches[input->current == input->batches];
	pthread_attr_t attributes;

	read_batch(input, next);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, PARSER_STACK_SIZE);
	errno = pthread_create(&input->parser, &attributes, parse_batch, next);
	input->ahead = errno ? NULL : next;
	pthread_attr_destroy(&attributes);
	return input->ahead || fail_errno(error, "cannot start a thread");
}

static bool turn_to_next_batch(struct json_input *input, struct error *error)
{
	if (input->ahead) {
		pthread_join(input->parser, NULL);
		input->current = input->ahead;
		input->ahead = NULL;
	} else {
		/* Nothing is read beyond a long line, so that memory never holds two of them. */
		input->current = input->current ? input->current : input->batches;
		batch_free(input->current);
		read_batch(input, input->current);
		parse_batch(input->current);
	}
	input->text_left = buffer_view(&input->current->text);
	input->line_number = input->current->line_number;
	input->objects_left = input->current->object_count;
	return input->current->is_last || is_one_long_line(input->current) ||
	       start_next_batch(input, error);
}

bool json_input_next(struct json_input *input, struct error *error)
{
	const struct json_value *previous = input->object;

	input->object = NULL;
	for (; !input->objects_left; previous = NULL) {
		if (input->current && input->current->has_failed) {
			*error = input->current->error;
			return false;
		}
		if (input->current && input->current->is_last)
			return true;
		if (!turn_to_next_batch(input, error))
			return false;
	}
	input->objects_left--;
	input->object = previous ? json_next(previous) : input->current->document.values;
	input->text = take_object_line(&input->text_left, &input->line_number);
	return true;
}
