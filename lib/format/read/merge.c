#include "format/read/merge.h"

#include <stdlib.h>

#include "format/read/inspect.h"

struct head {
	struct stream stream;
	struct record record;
	uint64_t time;
};

/* Zero for a record without one, which then goes as soon as it is reached. */
static uint64_t time_of(const struct record *record)
{
	if (!record->event || record->type >= RECORD_FIRST_USER)
		return 0;
	const struct sample_layout *layout = &record->event->layout;
	size_t from_end = sample_trailer_offset(layout, FIELD_TIME);

	if (record->type == RECORD_SAMPLE)
		return sample_has(layout, FIELD_TIME)
			       ? cursor_u64_at(record->body,
					       sample_field_offset(layout, FIELD_TIME))
			       : 0;
	return cursor_u64_at(record->body, record->body.left - from_end);
}

static enum step advance(struct head *head, struct error *error)
{
	enum step step = stream_next(&head->stream, &head->record, error);

	return step == STEP_RECORD && !inspect_record(head->stream.recording, &head->record, error)
		       ? STEP_ERROR
		       : step;
}

bool recording_visit_in_file_order(struct recording *recording, record_visitor *visit,
				   void *context, struct error *error)
{
	enum step step = STEP_END;

	for (uint32_t part = 0; step == STEP_END && part < recording->part_count; part++) {
		struct head head;

		step = stream_open(&head.stream, recording, part, error) ? advance(&head, error)
									 : STEP_ERROR;
		while (step == STEP_RECORD)
			step = visit(context, &head.stream, &head.record, error)
				       ? advance(&head, error)
				       : STEP_ERROR;
		stream_close(&head.stream);
	}
	return step == STEP_END;
}

static bool is_earlier(const struct head *left, const struct head *right)
{
	return left->time != right->time ? left->time < right->time
					 : left->stream.part < right->stream.part;
}

static void sift_down(struct head **heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && is_earlier(heap[child + 1], heap[child]);
		if (!is_earlier(heap[child], heap[at]))
			break;
		struct head *moved = heap[at];

		heap[at] = heap[child];
		heap[child] = moved;
	}
}

static bool merge(struct head **heap, size_t count, record_visitor *visit, void *context,
		  struct error *error)
{
	for (size_t at = count / 2; at--;)
		sift_down(heap, count, at);
	while (count) {
		struct head *head = heap[0];
		enum step step = visit(context, &head->stream, &head->record, error)
					 ? advance(head, error)
					 : STEP_ERROR;

		if (step == STEP_ERROR)
			return false;
		if (step == STEP_END)
			heap[0] = heap[--count];
		else
			head->time = time_of(&head->record);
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
	struct head **heap = calloc(recording->part_count, sizeof(struct head *));
	bool ok = (heads && heap) || fail_memory(error);
	size_t count = 0;

	for (uint32_t part = 0; ok && part < recording->part_count; part++) {
		struct head *head = &heads[part];
		enum step step = stream_open(&head->stream, recording, part, error)
					 ? advance(head, error)
					 : STEP_ERROR;

		ok = step != STEP_ERROR;
		if (step == STEP_RECORD) {
			head->time = time_of(&head->record);
			heap[count++] = head;
		}
	}
	ok = ok && merge(heap, count, visit, context, error);
	for (size_t part = 0; heads && part < recording->part_count; part++)
		stream_close(&heads[part].stream);
	free(heads);
	free(heap);
	return ok;
}
