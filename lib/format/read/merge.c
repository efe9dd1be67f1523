/*
 * Merges the files of a directory recording by time, with a heap that holds the next record of
 * each.
 */
#include "format/read/merge.h"

#include <stdlib.h>

#include "format/read/inspect.h"
#include "support/scoped.h"

/* One file that is being read, and its next record. */
struct head {
	struct stream stream;
	struct record record;
	uint64_t time;
};

/* A record without a time gets zero, and so is visited as soon as it is reached. */
static uint64_t time_of(const struct record *record)
{
	if (!record->event || record->type >= RECORD_FIRST_USER)
		return 0;
	const struct sample_layout *layout = &record->event->layout;

	if (!sample_has(layout, FIELD_TIME))
		return 0;
	if (record->type == RECORD_SAMPLE)
		return cursor_u64_at(record->body, sample_field_offset(layout, FIELD_TIME));
	return cursor_u64_at(record->body,
			     record->body.left - sample_trailer_offset(layout, FIELD_TIME));
}

static enum step next_inspected(struct stream *stream, struct record *record, struct error *error)
{
	enum step step = stream_next(stream, record, error);

	if (step == STEP_RECORD && !inspect_record(stream->recording, record, error))
		return STEP_ERROR;
	return step;
}

static bool visit_part(struct recording *recording, uint32_t part, record_visitor *visit,
		       void *context, struct error *error)
{
	SCOPED(stream_close) struct stream stream = { 0 };
	struct record record;
	enum step step;

	if (!stream_open(&stream, recording, part, error))
		return false;
	while ((step = next_inspected(&stream, &record, error)) == STEP_RECORD)
		if (!visit(context, &stream, &record, error))
			return false;
	return step == STEP_END;
}

bool recording_visit_in_file_order(struct recording *recording, record_visitor *visit,
				   void *context, struct error *error)
{
	for (uint32_t part = 0; part < recording->part_count; part++)
		if (!visit_part(recording, part, visit, context, error))
			return false;
	return true;
}

static enum step advance(struct head *head, struct error *error)
{
	enum step step = next_inspected(&head->stream, &head->record, error);

	if (step == STEP_RECORD)
		head->time = time_of(&head->record);
	return step;
}

static bool is_earlier(const struct head *left, const struct head *right)
{
	if (left->time != right->time)
		return left->time < right->time;
	return left->stream.part < right->stream.part;
}

static void sift_down(struct head **heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		if (child + 1 < count && is_earlier(heap[child + 1], heap[child]))
			child++;
		if (!is_earlier(heap[child], heap[at]))
			break;
		struct head *moved = heap[at];

		heap[at] = heap[child];
		heap[child] = moved;
	}
}

/* `heads` and `heap` have room for every file. The caller closes the streams. */
static bool merge(struct recording *recording, struct head *heads, struct head **heap,
		  record_visitor *visit, void *context, struct error *error)
{
	size_t count = 0;

	for (uint32_t part = 0; part < recording->part_count; part++) {
		if (!stream_open(&heads[part].stream, recording, part, error))
			return false;
		enum step step = advance(&heads[part], error);

		if (step == STEP_ERROR)
			return false;
		if (step == STEP_RECORD)
			heap[count++] = &heads[part];
	}
	for (size_t at = count / 2; at > 0; at--)
		sift_down(heap, count, at - 1);

	while (count) {
		struct head *earliest = heap[0];

		if (!visit(context, &earliest->stream, &earliest->record, error))
			return false;
		enum step step = advance(earliest, error);

		if (step == STEP_ERROR)
			return false;
		if (step == STEP_END)
			heap[0] = heap[--count];
		sift_down(heap, count, 0);
	}
	return true;
}

bool recording_visit_in_time_order(struct recording *recording, record_visitor *visit,
				   void *context, struct error *error)
{
	if (recording->part_count == 1)
		return recording_visit_in_file_order(recording, visit, context, error);
	struct head *heads = calloc(recording->part_count, sizeof(*heads));

	if (!heads)
		return fail_memory(error);
	struct head **heap = calloc(recording->part_count, sizeof(struct head *));

	if (!heap) {
		free(heads);
		return fail_memory(error);
	}
	bool ok = merge(recording, heads, heap, visit, context, error);

	for (size_t part = 0; part < recording->part_count; part++)
		stream_close(&heads[part].stream);
	free(heap);
	free(heads);
	return ok;
}
