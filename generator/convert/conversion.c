/*
 * Helpers that all steps of a conversion use: logging a change, accepting a loss, and freeing the
 * state.
 */
#include "generator/convert/conversion.h"

#include <inttypes.h>
#include <stdlib.h>

#include "format/read/limits.h"

void conversion_free(struct conversion *job)
{
	description_free(&job->description);
	free(job->sample_plans);
	buffer_free(&job->scratch);
	map_free(&job->raw_sizes);
	buffer_free(&job->build_ids.entries);
	map_free(&job->build_ids.spellings);
	map_free(&job->build_ids.stated);
	stat_meaning_free(&job->stat.meaning);
	map_free(&job->stat.cpus);
	buffer_free(&job->stat.updates);
	map_free(&job->stat.updated_events);
	deferred_index_free(&job->deferred);
	deferred_part_free(&job->user);
	map_free(&job->thread_counts);
	map_free(&job->total_counts);
	recording_close(job->source);
}

bool conversion_accept_loss(struct conversion *job, struct error *error, const char *format, ...)
{
	char loss[CHANGE_TEXT_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(loss, sizeof(loss), format, arguments);
	va_end(arguments);
	return change_accept_loss(change_log_add(job->changes, "%s", loss), "samples",
				  job->options->allow_loss, error);
}

static struct change *count_record(struct conversion *job, const struct record *record,
				   const char *what)
{
	/* Each text is a literal, so its address tells it from the others. */
	uint64_t key = scramble((uintptr_t)what);

	/* A file can hold any number of unknown types, and the log must stay bounded. */
	if (job->changes->count >= LIMIT_NAMED_TYPES && !record_kind(record->type))
		return change_log_count(job->changes, key, "further unknown types: %s", what);
	return change_log_count(job->changes, key + 1 + record->type, "type %" PRIu32 " (%s): %s",
				record->type, record_name(record->type), what);
}

bool conversion_accept_record_loss(struct conversion *job, const struct record *record,
				   const char *what, struct error *error)
{
	return change_accept_loss(count_record(job, record, what), "samples",
				  job->options->allow_loss, error);
}

struct cursor conversion_note(struct conversion *job, const struct record *record,
			      struct cursor result, const char *what)
{
	count_record(job, record, what);
	return result;
}
