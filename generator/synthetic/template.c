#include "generator/synthetic/template.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/read/feature.h"

static uint64_t value_of(const char *text, const struct variables *variables)
{
	const struct {
		const char *name;
		uint64_t value;
	} named[] = {
		{ "$pid", variables->pid },	    { "$tid", variables->tid },
		{ "$id", variables->id },	    { "$time", variables->time },
		{ "$start", variables->start },	    { "$members", variables->members },
		{ "$machine", variables->machine },
	};

	for (size_t i = 0; i < COUNT_OF(named); i++)
		if (strcmp(text, named[i].name) == 0)
			return named[i].value;
	assert(*text != '$');
	return strtoull(text, NULL, 0);
}

static void put_word(const char *kind, char *value, const struct variables *variables,
		     struct buffer *out)
{
	for (char *tilde = value; (tilde = strchr(tilde, '~'));)
		*tilde = ' ';
	if (*kind == 'u') {
		buffer_put_number(out, strtoul(kind + 1, NULL, 10) / 8, value_of(value, variables));
	} else if (strcmp(kind, "zero") == 0) {
		buffer_fill(out, 0, value_of(value, variables));
	} else if (strcmp(kind, "str") == 0) {
		buffer_put_string(out, value, 8);
	} else if (strcmp(kind, "text") == 0) {
		feature_put_string(out, value);
	} else {
		assert(strncmp(kind, "char", 4) == 0);
		buffer_put_string(out, value, strtoul(kind + 4, NULL, 10));
	}
}

void template_put(const char *template, const struct variables *variables, struct buffer *out)
{
	for (; *template; template += strspn(template, " ")) {
		int length = (int)strcspn(template, " ");
		char word[128], *value = word;

		snprintf(word, sizeof(word), "%.*s", length, template);
		template += length;
		const char *kind = strsep(&value, ":");

		if (value)
			put_word(kind, value, variables, out);
		else
			buffer_align(out, 8);
	}
}
