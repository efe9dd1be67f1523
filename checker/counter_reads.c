/*
 * Computes each counter's periods in both ways: with one previous value for all threads, and with
 * one for each thread.
 */
#include "checker/counter_reads.h"

/* Stores `value` under `key`, and gives the one that was there. */
static bool exchange(struct map *map, uint64_t key, uint64_t value, uint64_t *previous)
{
	uint64_t *slot = map_insert(map, key);

	if (!slot)
		return false;
	*previous = *slot;
	*slot = value;
	return true;
}

static bool add_value(struct counter_reads *reads, const struct record *record,
		      const struct sample_identity *identity, uint64_t id, uint64_t value)
{
	uint64_t last_time, of_any_thread, of_this_thread;

	if (!exchange(&reads->times, id, identity->time, &last_time))
		return false;
	/* ordered_events__queue() takes a time of -1 for none, and delivers the sample at once. */
	if (identity->time < last_time || identity->time == UINT64_MAX)
		finding_count(&reads->out_of_order, record->place);
	if (!event_counts_by_thread(record->event))
		return true;
	if (!exchange(&reads->by_id, id, value, &of_any_thread) ||
	    !exchange(&reads->by_thread, id ^ scramble(BIT(32) | identity->tid), value,
		      &of_this_thread))
		return false;
	if (of_any_thread != of_this_thread)
		finding_count(value == of_any_thread ? &reads->hidden_by_thread
						     : &reads->altered_by_thread,
			      record->place);
	return true;
}

bool counter_reads_add(struct counter_reads *reads, const struct events *events,
		       const struct record *record)
{
	const struct sample_layout *layout = &record->event->layout;
	struct sample sample;

	if (!layout->read_id || record->event->layout_uncertain ||
	    !sample_split(layout, record->body, &sample))
		return true;
	struct sample_identity identity = sample_identity_of(&sample);
	struct cursor values = cursor_from(sample.fields[FIELD_READ], layout->read_head);

	if (!values.left)
		finding_count(&reads->empty_groups, record->place);
	while (values.left) {
		struct cursor counter = cursor_take(&values, layout->read_each);
		uint64_t id = cursor_u64_at(counter, layout->read_id_offset);

		if (!map_find(&events->index_by_id, id))
			finding_count(&reads->unknown_ids, record->place);
		else if (!add_value(reads, record, &identity, id,
				    wire_get(counter, read_member, value)))
			return false;
	}
	return true;
}

void counter_reads_free(struct counter_reads *reads)
{
	map_free(&reads->by_id);
	map_free(&reads->by_thread);
	map_free(&reads->times);
}
