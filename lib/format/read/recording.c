/*
 * The recording object, and the changes to it that the file header and a pipe's records have in
 * common.
 */
#include "format/read/recording.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "format/read/limits.h"

struct recording *recording_new(struct progress *progress)
{
	struct recording *recording = calloc(1, sizeof(*recording));

	if (recording)
		recording->input = (struct input){ .fd = -1, .progress = progress };
	return recording;
}

void recording_close(struct recording *recording)
{
	if (!recording)
		return;
	for (size_t i = 0; i < recording->part_count; i++)
		free(recording->parts[i].path);
	free(recording->parts);
	if (recording->input.fd >= 0)
		close(recording->input.fd);
	window_free(&recording->head);
	events_free(&recording->events);
	free(recording);
}

void recording_release(struct recording **recording)
{
	recording_close(*recording);
}

uint64_t recording_size(const struct recording *recording)
{
	uint64_t size = 0;

	for (size_t i = 0; i < recording->part_count; i++)
		size += recording->parts[i].size;
	return size;
}

void recording_reject(struct recording *recording, enum cause cause, uint64_t offset,
		      const char *detail, ...)
{
	va_list arguments;

	va_start(arguments, detail);
	findings_vadd(&recording->findings, cause, (struct place){ 0, offset }, detail, arguments);
	va_end(arguments);
	recording->has_records = false;
}

bool recording_load_feature(struct recording *recording, const struct feature *feature,
			    struct buffer *out, struct error *error)
{
	struct section section = feature->section;

	out->big_endian = recording->big_endian;
	out->size = 0;
	if (section.size > LIMIT_SECTION_SIZE) {
		recording_reject(recording, CAUSE_OVER_LIMIT, section.offset,
				 "feature %" PRIu64 " has %" PRIu64 " bytes; the limit is %d",
				 feature->id, section.size, LIMIT_SECTION_SIZE);
		return true;
	}
	return input_load(&recording->input, section.offset, section.size, out, error);
}

bool recording_add_event(struct recording *recording, struct cursor attr, struct cursor ids,
			 struct place place, struct error *error)
{
	struct events *events = &recording->events;

	if (events->count >= LIMIT_EVENTS || attr.left > LIMIT_ATTR_SIZE ||
	    events->id_count + ids.left / 8 > LIMIT_IDS) {
		findings_add(&recording->findings, CAUSE_OVER_LIMIT, place,
			     "more than %d events, %d ids or %d bytes in an attr", LIMIT_EVENTS,
			     LIMIT_IDS, LIMIT_ATTR_SIZE);
		recording->has_records = false;
		return true;
	}
	if (!events_add(events, attr, ids))
		return fail_memory(error);
	events->list[events->count - 1].offset = place.offset;
	return true;
}
