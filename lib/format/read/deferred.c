/*
 * Follows evlist__deliver_deferred_callchain(): a sample waits for the next deferred record of its
 * thread, and takes the frames if that has its cookie.
 */
#include "format/read/deferred.h"

#include <stdlib.h>

void deferred_index_free(struct deferred_index *index)
{
	free(index->chains);
}

/* Empty if the record's sample_id lacks the field. */
static struct cursor trailer_field(const struct record *record, enum sample_field field)
{
	size_t from_end = sample_trailer_offset(&record->event->layout, field);

	return cursor_from(record->body, record->body.left - from_end);
}

bool deferred_index_add(struct deferred_index *index, const struct record *record,
			uint64_t position, uint64_t value)
{
	if (!array_grow(&index->chains, index->count, sizeof(*index->chains)))
		return false;
	index->chains[index->count++] = (struct deferred_chain){
		.tid = wire_get(trailer_field(record, FIELD_TID), thread, tid),
		.time = cursor_u64_at(trailer_field(record, FIELD_TIME), 0),
		.position = position,
		.cookie = wire_get(record->body, RECORD_CALLCHAIN_DEFERRED, cookie),
		.value = value,
	};
	return true;
}

static int compare_chains(const void *left_chain, const void *right_chain)
{
	const struct deferred_chain *left = left_chain, *right = right_chain;

	if (left->tid != right->tid)
		return left->tid < right->tid ? -1 : 1;
	if (left->time != right->time)
		return left->time < right->time ? -1 : 1;
	if (left->position != right->position)
		return left->position < right->position ? -1 : 1;
	return 0;
}

void deferred_index_sort(struct deferred_index *index)
{
	if (index->count)
		qsort(index->chains, index->count, sizeof(*index->chains), compare_chains);
}

const struct deferred_chain *deferred_index_find(const struct deferred_index *index,
						 const struct event *event,
						 const struct sample *sample, uint64_t position)
{
	struct cursor chain = sample->fields[FIELD_CALLCHAIN];
	struct deferred_chain waiting = { .position = position };
	size_t low = 0, high = index->count;

	/* Without sample_id_all, the deferred records have neither a thread nor a time. */
	if (event->layout.trailer_size) {
		waiting.tid = sample_identity_of(sample).tid;
		waiting.time = sample_word(sample, FIELD_TIME);
	}
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_chains(&index->chains[middle], &waiting) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == index->count || index->chains[low].tid != waiting.tid ||
	    index->chains[low].cookie != cursor_u64_at(chain, chain.left - sizeof(uint64_t)))
		return NULL;
	return &index->chains[low];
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
