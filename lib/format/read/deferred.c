/*
 * Follows evlist__deliver_deferred_callchain(): a sample waits for the next deferred record of its
 * thread, and takes the frames if that has its cookie.
 */
#include "format/read/deferred.h"

#include <stdlib.h>

#include "format/layouts/mapping.h"
#include "support/window.h"

struct kept_record {
	/* The tid of a deferred record, or the pid of a mapping. */
	uint32_t task;
	uint64_t time, position;
	/* Where its bytes are in the temporary file. */
	uint64_t offset;
	uint16_t size;
	/* The addresses of a mapping. */
	uint64_t start, length;
};

void deferred_index_free(struct deferred_index *index)
{
	free(index->chains.list);
	free(index->mappings.list);
	if (index->file.name)
		sink_close(&index->file);
	*index = (struct deferred_index){ 0 };
}

void deferred_part_free(struct deferred_part *part)
{
	buffer_free(&part->frames);
	buffer_free(&part->mappings);
}

/* Empty if the record's sample_id lacks the field. */
static struct cursor trailer_field(const struct record *record, enum sample_field field)
{
	size_t from_end = sample_trailer_offset(&record->event->layout, field);

	return cursor_from(record->body, record->body.left - from_end);
}

static bool any_event_defers(struct deferred_index *index, const struct events *events)
{
	for (; index->events_seen < events->count; index->events_seen++)
		if (attr_has_flag(&events->list[index->events_seen].attr,
				  ATTR_FLAG(defer_callchain)))
			index->any_event_defers = true;
	return index->any_event_defers;
}

bool deferred_index_add(struct deferred_index *index, const struct events *events,
			const struct record *record, uint64_t position, struct error *error)
{
	struct kept_record kept = { .position = position, .size = record->size };
	struct kept_records *records = &index->chains;

	if (record->type == RECORD_CALLCHAIN_DEFERRED) {
		kept.task = wire_get(trailer_field(record, FIELD_TID), thread, tid);
	} else if ((record->type == RECORD_MMAP || record->type == RECORD_MMAP2) &&
		   any_event_defers(index, events)) {
		struct mapping mapping = mapping_read(record->type, record->misc, record->body);

		records = &index->mappings;
		kept.task = mapping.pid;
		kept.start = mapping.start;
		kept.length = mapping.length;
	} else {
		return true;
	}
	if (!index->file.name && !sink_open_temporary(&index->file, NULL, error))
		return false;
	if (!array_grow(&records->list, records->count, sizeof(*records->list)))
		return fail_memory(error);
	kept.time = cursor_u64_at(trailer_field(record, FIELD_TIME), 0);
	kept.offset = index->file.size;
	records->list[records->count++] = kept;
	return sink_put(&index->file, record->bytes, error);
}

static int compare_kept(const void *left_record, const void *right_record)
{
	const struct kept_record *left = left_record, *right = right_record;

	if (left->task != right->task)
		return left->task < right->task ? -1 : 1;
	if (left->time != right->time)
		return left->time < right->time ? -1 : 1;
	if (left->position != right->position)
		return left->position < right->position ? -1 : 1;
	return 0;
}

static void sort_kept(struct kept_records *records)
{
	if (records->count)
		qsort(records->list, records->count, sizeof(*records->list), compare_kept);
}

bool deferred_index_finish(struct deferred_index *index, struct error *error)
{
	sort_kept(&index->chains);
	sort_kept(&index->mappings);
	return !index->file.name || sink_flush(&index->file, error);
}

/* The number of records that sort before the moment of `at` in this task. */
static size_t count_before(const struct kept_records *records, uint32_t task, struct kept_record at)
{
	size_t low = 0, high = records->count;

	at.task = task;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_kept(&records->list[middle], &at) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool load_kept(const struct deferred_index *index, const struct kept_record *kept,
		      struct buffer *out, struct error *error)
{
	struct input input = { index->file.fd, index->file.name, index->file.size, NULL };

	return input_load(&input, kept->offset, kept->size, out, error);
}

bool deferred_next_mapping(const struct events *events, struct cursor *mappings,
			   struct record *record)
{
	struct cursor rest = *mappings;
	struct record_header header = record_header_read(&rest);

	if (!mappings->left)
		return false;
	*record = (struct record){ .type = header.type,
				   .misc = header.misc,
				   .size = header.size,
				   .bytes = cursor_take(mappings, header.size),
				   .whole = true };
	record->body = cursor_from(record->bytes, RECORD_HEADER_SIZE);
	record->event = events_for_trailer(events, record->body);
	return true;
}

/* Appends a copy of the mapping that holds only the byte at `frame`, and is dated before `time`. */
static bool add_mapping_of_frame(const struct deferred_index *index, const struct events *events,
				 const struct kept_record *kept, uint64_t frame, uint64_t time,
				 struct buffer *out, struct error *error)
{
	SCOPED_BUFFER copy = { .big_endian = out->big_endian };
	struct record record;

	if (!load_kept(index, kept, &copy, error))
		return false;
	struct cursor bytes = buffer_view(&copy);

	if (!deferred_next_mapping(events, &bytes, &record) || !record.event)
		return fail(error, "%s changed while it was being read", index->file.name);
	uint64_t file_offset = wire_get(record.body, mapping, pgoff) + (frame - kept->start);
	size_t time_from_end = sample_trailer_offset(&record.event->layout, FIELD_TIME);

	wire_set(&copy, RECORD_HEADER_SIZE, mapping, start, frame);
	wire_set(&copy, RECORD_HEADER_SIZE, mapping, len, 1);
	wire_set(&copy, RECORD_HEADER_SIZE, mapping, pgoff, file_offset);
	if (time_from_end)
		buffer_set_number(&copy, copy.size - time_from_end, sizeof(time),
				  time ? time - 1 : 0);
	buffer_append(out, buffer_view(&copy));
	return true;
}

/* Of the mappings that the process made while the sample waited, the last one at a frame counts. */
static bool add_late_mappings(const struct deferred_index *index, const struct events *events,
			      uint32_t pid, struct kept_record waiting, struct kept_record chain,
			      struct deferred_part *part, struct error *error)
{
	size_t first = count_before(&index->mappings, pid, waiting);
	size_t end = count_before(&index->mappings, pid, chain);

	for (struct cursor frames = buffer_view(&part->frames); first < end && frames.left;) {
		uint64_t frame = cursor_u64(&frames);

		for (size_t i = end; i > first; i--) {
			const struct kept_record *mapping = &index->mappings.list[i - 1];

			if (frame - mapping->start >= mapping->length)
				continue;
			if (!add_mapping_of_frame(index, events, mapping, frame, waiting.time,
						  &part->mappings, error))
				return false;
			break;
		}
	}
	return true;
}

bool deferred_index_find(const struct deferred_index *index, const struct events *events,
			 const struct record *sample, uint64_t position, struct deferred_part *part,
			 struct error *error)
{
	SCOPED_BUFFER bytes = { .big_endian = sample->body.big_endian };
	struct kept_record waiting = { .position = position };
	struct sample fields;

	part->has_frames = false;
	part->frames.size = part->mappings.size = 0;
	part->frames.big_endian = part->mappings.big_endian = bytes.big_endian;
	if (!index->chains.count || !sample_split(&sample->event->layout, sample->body, &fields) ||
	    !sample_is_deferred(sample->event, &fields))
		return true;
	struct sample_identity identity = sample_identity_of(&fields);
	struct cursor own_frames = fields.fields[FIELD_CALLCHAIN];

	/* Without sample_id_all, the other records have neither a thread nor a time. */
	if (sample->event->layout.trailer_size) {
		waiting.task = identity.tid;
		waiting.time = sample_word(&fields, FIELD_TIME);
	}
	size_t next = count_before(&index->chains, waiting.task, waiting);
	const struct kept_record *chain = &index->chains.list[next];

	if (next == index->chains.count || chain->task != waiting.task)
		return true;
	if (!load_kept(index, chain, &bytes, error))
		return false;
	struct cursor body = cursor_from(buffer_view(&bytes), RECORD_HEADER_SIZE);

	if (wire_get(body, RECORD_CALLCHAIN_DEFERRED, cookie) !=
	    cursor_u64_at(own_frames, own_frames.left - sizeof(uint64_t)))
		return true;
	part->has_frames = true;
	buffer_append(&part->frames, deferred_frames(body));
	if (!add_late_mappings(index, events, identity.pid, waiting, *chain, part, error))
		return false;
	if (part->frames.failed || part->mappings.failed)
		return fail_memory(error);
	return true;
}

bool sample_is_deferred(const struct event *event, const struct sample *sample)
{
	struct cursor frames = wire_from(sample->fields[FIELD_CALLCHAIN], ip_callchain, callchain);

	if (!attr_has_flag(&event->attr, ATTR_FLAG(defer_callchain)) ||
	    frames.left < DEFERRED_TAIL_SIZE)
		return false;
	return cursor_u64_at(frames, frames.left - DEFERRED_TAIL_SIZE) ==
	       (uint64_t)CONTEXT_USER_DEFERRED;
}

struct cursor deferred_frames(struct cursor body)
{
	struct cursor frames = wire_from(body, RECORD_CALLCHAIN_DEFERRED, ips);

	return cursor_take(&frames,
			   sizeof(uint64_t) * wire_get(body, RECORD_CALLCHAIN_DEFERRED, nr));
}
