/*
 * Parses only as much of the tracing data as is needed to know whether perf finds a tracepoint's
 * format.
 */
#include "format/read/tracing_data.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/layouts/field_reader.h"

bool tracing_data_reaches_formats(struct cursor content)
{
	static const char last_tag[] = "header_event";

	return cursor_find(content, last_tag, sizeof(last_tag)) != SIZE_MAX;
}

struct marks {
	/* The field whose file is being read. */
	const char *file;
	bool are_right;
};

static void name_file(void *visit, const struct field *field, struct cursor bytes,
		      bool follows_layout)
{
	(void)bytes;
	(void)follows_layout;
	((struct marks *)visit)->file = field->name;
}

static void check_constant_text(void *visit, const struct field *field, struct cursor bytes)
{
	struct marks *marks = visit;

	if (field->role == ROLE_RESERVED && field->default_text &&
	    (!cursor_starts_with(bytes, field->default_text, strlen(field->default_text)) ||
	     cursor_without_trailing_zeros(bytes).left != strlen(field->default_text)))
		marks->are_right = false;
}

/* trace_report() wants a page size, and its do_read() fails when asked for an empty file. */
static void check_size(void *visit, const struct field *field, uint64_t value)
{
	struct marks *marks = visit;
	bool is_needed = strcmp(marks->file, "header_page") == 0 || strstr(marks->file, "formats");

	if (value)
		return;
	if (strcmp(field->name, "page_size") == 0 ||
	    (strcmp(field->name, "size") == 0 && is_needed))
		marks->are_right = false;
}

bool tracing_data_has_its_marks(struct cursor content)
{
	static const struct field_visitor visitor = { .open_struct = name_file,
						      .number = check_size,
						      .bytes = check_constant_text };
	struct layout_context context = { 0 };
	struct marks marks = { .file = "", .are_right = true };

	layout_read(&layout_tracing_data, &content, &context, &visitor, &marks);
	return marks.are_right;
}

/* The shapes in which tracefs prints its files. libtraceevent's parser is not replayed. */
#define MEMBER(declaration) \
	"\tfield:" declaration ";\toffset:[0-9]+;\tsize:[0-9]+;(\tsigned:[01];)?\n"
#define ANY_MEMBER MEMBER("[A-Za-z_][^;\n]*[] *][A-Za-z_][A-Za-z0-9_]*(\\[[^;\n]*])?")
#define PAGE_SHAPE \
	"^" MEMBER(" u64 timestamp") MEMBER(" local_t commit") "(" MEMBER( \
		" [a-z]+ overwrite") ")?" MEMBER(" char data") "$"
#define FORMAT_SHAPE \
	"^name: [A-Za-z0-9_]+\nID: [0-9]+\nformat:\n(" ANY_MEMBER ")+\n(" ANY_MEMBER \
	")*\nprint fmt: \"[^\"]*\".*\n$"

static bool has_shape(struct cursor text, const regex_t *shape)
{
	char *copy = calloc(1, text.left + 1);

	if (!copy)
		return false;
	cursor_copy(&text, text.left, copy);
	bool matches = regexec(shape, copy, 0, NULL, 0) == 0;

	free(copy);
	return matches;
}

struct reading {
	struct events *events;
	/* The field whose file is being read. */
	const char *file;
	regex_t page_shape, format_shape;
	bool is_usual, needs_cmdlines, has_kallsyms;
};

static void begin_file(void *visit, const struct field *field, struct cursor bytes,
		       bool follows_layout)
{
	struct reading *reading = visit;

	(void)bytes;
	(void)follows_layout;
	reading->file = field->name;
}

enum { LONGEST_NAME = 63 };

/* A format begins with its name and its id, which is the config of its events. */
static bool read_identity(struct cursor text, char name[LONGEST_NAME + 1], uint64_t *id)
{
	char start[256] = "", long_name[sizeof(start)], digits[20];

	cursor_copy(&text, text.left < sizeof(start) ? text.left : sizeof(start) - 1, start);
	if (sscanf(start, "name: %255[A-Za-z0-9_] ID: %19[0-9]", long_name, digits) != 2)
		return false;
	snprintf(name, LONGEST_NAME + 1, "%.*s", LONGEST_NAME, long_name);
	*id = strtoull(digits, NULL, 10);
	return true;
}

static void take_format(struct events *events, struct cursor text)
{
	char name[LONGEST_NAME + 1];
	uint64_t id;

	if (!read_identity(text, name, &id))
		return;
	for (size_t i = 0; i < events->count; i++)
		if (events->list[i].attr.config == id)
			events->list[i].has_format = true;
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
	else if (field->type == TYPE_TEXT && strcmp(reading->file, "header_page") == 0)
		is_usual = has_shape(text, &reading->page_shape);
	else if (field->type == TYPE_TEXT && strstr(reading->file, "formats")) {
		is_usual = has_shape(text, &reading->format_shape);
		take_format(reading->events, text);
	}
	if (strcmp(field->name, "kallsyms") == 0)
		reading->has_kallsyms = text.left != 0;
	if (!is_usual)
		reading->is_usual = false;
}

bool tracing_data_read(struct cursor content, struct events *events, struct tracing_facts *facts)
{
	static const struct field_visitor visitor = { .open_struct = begin_file,
						      .bytes = take_text };
	struct reading reading = { .events = events, .file = "", .is_usual = true };
	struct layout_context context = { 0 };
	struct cursor rest = content;

	if (regcomp(&reading.page_shape, PAGE_SHAPE, REG_EXTENDED | REG_NOSUB) != 0)
		return false;
	if (regcomp(&reading.format_shape, FORMAT_SHAPE, REG_EXTENDED | REG_NOSUB) != 0) {
		regfree(&reading.page_shape);
		return false;
	}
	layout_read(&layout_tracing_data, &rest, &context, &visitor, &reading);
	regfree(&reading.page_shape);
	regfree(&reading.format_shape);
	facts->size = content.left - rest.left;
	facts->has_kallsyms = reading.has_kallsyms;
	/* trace_report() goes by the version, and not by the size, to look for saved_cmdlines. */
	return reading.is_usual &&
	       reading.needs_cmdlines == (strcmp(reading.file, "saved_cmdlines") == 0);
}

struct search {
	uint64_t id;
	const char *system;
	struct tracepoint_format *format;
};

/* Each field has a line that ends as in "offset:8; size:4; signed:1;". */
static void measure_fields(struct cursor text, struct tracepoint_format *format)
{
	format->has_dynamic_field = cursor_find(text, "_loc ", strlen("_loc ")) != SIZE_MAX ||
				    cursor_find(text, "size:0;", strlen("size:0;")) != SIZE_MAX;
	for (size_t at; (at = cursor_find(text, "\toffset:", strlen("\toffset:"))) != SIZE_MAX;) {
		char words[48] = "", offset[10], size[10];

		cursor_skip(&text, at + 1);
		struct cursor rest = text;

		cursor_copy(&rest, rest.left < sizeof(words) ? rest.left : sizeof(words) - 1,
			    words);
		if (sscanf(words, "offset:%9[0-9]; size:%9[0-9]", offset, size) == 2)
			format->size = strtoull(offset, NULL, 10) + strtoull(size, NULL, 10);
	}
}

static void search_text(void *visit, const struct field *field, struct cursor text)
{
	struct search *search = visit;
	char name[LONGEST_NAME + 1];
	uint64_t id;

	if (strcmp(field->name, "system") == 0)
		search->system = cursor_string(text);
	if (field->type != TYPE_TEXT || !read_identity(text, name, &id) || id != search->id)
		return;
	snprintf(search->format->name, sizeof(search->format->name), "%.*s:%s", LONGEST_NAME,
		 search->system, name);
	measure_fields(text, search->format);
}

bool tracing_data_find_format(struct cursor content, uint64_t id, struct tracepoint_format *format)
{
	static const struct field_visitor visitor = { .bytes = search_text };
	struct search search = { id, "ftrace", format };
	struct layout_context context = { 0 };

	*format = (struct tracepoint_format){ "" };
	return layout_read(&layout_tracing_data, &content, &context, &visitor, &search) &&
	       *format->name;
}
