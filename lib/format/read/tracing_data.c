/* Reads as much of the tracing data as decides whether perf finds a tracepoint's format. */
#include "format/read/tracing_data.h"

#include <stdio.h>
#include <stdlib.h>

#include "format/layouts/field_reader.h"

static void check_constant_text(void *visit, const struct field *field, struct cursor bytes)
{
	bool *has_marks = visit;

	if (field->role == ROLE_RESERVED && field->default_text &&
	    (!cursor_starts_with(bytes, field->default_text, strlen(field->default_text)) ||
	     cursor_without_trailing_zeros(bytes).left != strlen(field->default_text)))
		*has_marks = false;
}

static void check_page_size(void *visit, const struct field *field, uint64_t value)
{
	bool *has_marks = visit;

	if (!value && strcmp(field->name, "page_size") == 0)
		*has_marks = false;
}

bool tracing_data_has_its_marks(struct cursor content)
{
	static const struct field_visitor visitor = { .number = check_page_size,
						      .bytes = check_constant_text };
	struct layout_context context = { 0 };
	bool has_marks = true;

	layout_read(&layout_tracing_data, &content, &context, &visitor, &has_marks);
	return has_marks;
}

struct reading {
	struct events *events;
	/* The field whose file is being read. */
	const char *file;
	bool is_usual, needs_cmdlines;
};

static void begin_file(void *visit, const struct field *field, struct cursor bytes,
		       bool follows_layout)
{
	struct reading *reading = visit;

	(void)bytes;
	(void)follows_layout;
	reading->file = field->name;
}

/* A format begins with its name and its id, which is the config of its events. */
static bool take_format(struct events *events, struct cursor text)
{
	static const char last_part[] = "\nprint fmt: ";
	char start[256] = "", digits[20];
	int matched = 0;

	if (cursor_find(text, last_part, strlen(last_part)) == SIZE_MAX)
		return false;
	cursor_copy(&text, text.left < sizeof(start) ? text.left : sizeof(start) - 1, start);
	if (sscanf(start, "name: %*[A-Za-z0-9_] ID: %19[0-9] format:%n", digits, &matched) != 1 ||
	    !matched)
		return false;
	for (size_t i = 0; i < events->count; i++)
		if (events->list[i].attr.config == strtoull(digits, NULL, 10))
			events->list[i].has_format = true;
	return true;
}

/* Each line of printk_formats and of kallsyms begins with an address. */
static bool is_list_of_addresses(struct cursor text)
{
	return !text.left || cursor_starts_with(text, "0", 1) || cursor_starts_with(text, "f", 1) ||
	       cursor_starts_with(text, "c", 1);
}

static void take_text(void *visit, const struct field *field, struct cursor text)
{
	struct reading *reading = visit;
	bool is_usual = true;

	if (strcmp(field->name, "version") == 0)
		reading->needs_cmdlines = strtod(cursor_string(text), NULL) >= 0.6;
	else if (strcmp(field->name, "kallsyms") == 0 || strcmp(field->name, "printk_formats") == 0)
		is_usual = is_list_of_addresses(text);
	else if (field->type == TYPE_TEXT && strstr(reading->file, "formats"))
		is_usual = take_format(reading->events, text);
	if (!is_usual)
		reading->is_usual = false;
}

bool tracing_data_read(struct cursor content, struct events *events, uint64_t *size)
{
	static const struct field_visitor visitor = { .open_struct = begin_file,
						      .bytes = take_text };
	struct reading reading = { .events = events, .file = "", .is_usual = true };
	struct layout_context context = { 0 };
	struct cursor rest = content;

	layout_read(&layout_tracing_data, &rest, &context, &visitor, &reading);
	*size = content.left - rest.left;
	/* trace_report() goes by the version, and not by the size, to look for saved_cmdlines. */
	return reading.is_usual &&
	       reading.needs_cmdlines == (strcmp(reading.file, "saved_cmdlines") == 0);
}
