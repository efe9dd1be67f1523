/* Collects the changes made to a source, and prints them as lines or as JSON. */
#include "generator/encode/change_log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "support/buffer.h"
#include "support/printable.h"

void change_log_free(struct change_log *log)
{
	free(log->list);
	map_free(&log->index_by_key);
}

static struct change *append(struct change_log *log)
{
	if (!array_grow(&log->list, log->count, sizeof(*log->list)))
		return NULL;
	log->list[log->count] = (struct change){ 0 };
	return &log->list[log->count++];
}

struct change *change_log_add(struct change_log *log, const char *format, ...)
{
	struct change *change = append(log);
	va_list arguments;

	if (!change)
		return NULL;
	va_start(arguments, format);
	vsnprintf(change->text, sizeof(change->text), format, arguments);
	va_end(arguments);
	return change;
}

struct change *change_log_count(struct change_log *log, uint64_t key, const char *format, ...)
{
	uint64_t *index = map_find(&log->index_by_key, key);
	va_list arguments;

	if (index) {
		log->list[*index].count++;
		return &log->list[*index];
	}
	struct change *change = append(log);

	if (!change)
		return NULL;
	change->count = 1;
	va_start(arguments, format);
	vsnprintf(change->text, sizeof(change->text), format, arguments);
	va_end(arguments);
	index = map_insert(&log->index_by_key, key);
	if (index)
		*index = log->count - 1;
	return change;
}

bool change_accept_loss(struct change *change, const char *what, bool is_allowed,
			struct error *error)
{
	if (!change)
		return fail_memory(error);
	if (!is_allowed)
		return refuse(error,
			      "%s would be lost or altered: %s. Pass --allow-loss to accept that",
			      what, change->text);
	change->lossy = true;
	return true;
}

void change_log_print(const struct change_log *log, FILE *out)
{
	for (size_t i = 0; i < log->count; i++) {
		const struct change *change = &log->list[i];

		fprintf(out, "%s%s", change->lossy ? "LOSS: " : "", PRINTABLE(change->text));
		if (change->count)
			fprintf(out, " (%" PRIu64 " record%s)", change->count,
				plural(change->count));
		fputc('\n', out);
	}
}

void change_log_add_to_json(const struct change_log *log, struct json_stream *json)
{
	json_stream_open_array(json, "changes");
	for (size_t i = 0; i < log->count; i++) {
		json_stream_open_object(json, NULL);
		json_stream_printable(json, "text", log->list[i].text);
		json_stream_unsigned(json, "records", log->list[i].count);
		json_stream_flag(json, "lossy", log->list[i].lossy);
		json_stream_close(json);
	}
	json_stream_close(json);
}
