#include "generator/encode/truth.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "format/layouts/record.h"
#include "support/printable.h"

void truth_free(struct truth *truth)
{
	free(truth->changes);
	map_free(&truth->change_by_key);
	json_object_put(truth->encoding);
}

struct change *truth_change(struct truth *truth, uint64_t key, const char *format, ...)
{
	const uint64_t *known = key ? map_find(&truth->change_by_key, key) : NULL;
	va_list arguments;

	if (known) {
		truth->changes[*known].count++;
		return &truth->changes[*known];
	}
	if (!array_grow(&truth->changes, truth->change_count, sizeof(*truth->changes)))
		return NULL;
	uint64_t *index = key ? map_insert(&truth->change_by_key, key) : NULL;

	if (index)
		*index = truth->change_count;
	struct change *change = &truth->changes[truth->change_count++];

	*change = (struct change){ .count = key != 0 };
	va_start(arguments, format);
	vsnprintf(change->text, sizeof(change->text), format, arguments);
	va_end(arguments);
	return change;
}

static const char *class_of(const struct truth *truth)
{
	if (truth->damaged)
		return "damaged";
	if (truth->malformed)
		return "malformed";
	return truth->used.future ? "future" : "valid";
}

static void add_content(json_object *document, const struct truth *truth)
{
	json_object *records = json_add_object(document, "records"),
		    *functions = json_add_object(document, "functions");
	json_object *rows = json_add_array(document, "rows"),
		    *changes = json_add_array(document, "changes");

	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (truth->records[type])
			json_add_number(records, record_name(type), truth->records[type]);
	if (truth->unknown_records)
		json_add_number(records, "unknown", truth->unknown_records);
	for (size_t i = 0; i < MOST_FUNCTIONS; i++)
		if (truth->functions[i].samples)
			json_add_number(functions, truth->functions[i].name,
					truth->functions[i].samples);
	for (size_t id = 0; id < ROW_COUNT; id++)
		if (truth->used.rows[id])
			json_add_text(rows, NULL, history[id].name);
	for (size_t i = 0; i < truth->change_count; i++) {
		json_object *entry = json_add_object(changes, NULL);

		json_add_text(entry, "text", truth->changes[i].text);
		json_add_number(entry, "records", truth->changes[i].count);
		json_add_flag(entry, "lossy", truth->changes[i].lossy);
	}
}

void truth_print_json(const struct truth *truth, FILE *out)
{
	json_object *document = json_new_document();
	struct json_object_iter entry;

	json_add_text(document, "class", class_of(truth));
	json_add_text(document, "oldest", rows_used_oldest_release(&truth->used));
	json_add_flag(document, "has_unknown", truth->has_unknown);
	json_add_number(document, "samples", truth->samples);
	json_add_number(document, "hidden_samples", truth->hidden_samples);
	json_add_number(document, "lost_samples", truth->lost_samples);
	if (truth->encoding) {
		json_object_object_foreachC(truth->encoding, entry)
			json_object_object_add(document, entry.key, json_object_get(entry.val));
	}
	add_content(document, truth);
	json_print_document(document, out);
}

void truth_print_changes(const struct truth *truth, FILE *out)
{
	for (size_t i = 0; i < truth->change_count; i++) {
		const struct change *change = &truth->changes[i];

		fprintf(out, "%s%s", change->lossy ? "LOSS: " : "", PRINTABLE(change->text));
		if (change->count)
			fprintf(out, " (%" PRIu64 " record%s)", change->count,
				plural(change->count));
		fputc('\n', out);
	}
}
