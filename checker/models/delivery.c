/*
 * Turns sample records into the samples that a release delivers, as machines__deliver_event() and
 * deliver_sample_value() do.
 */
#include "checker/models/delivery.h"

#include <stdlib.h>

#include "checker/models/reading.h"
#include "format/layouts/off_cpu.h"

struct waiting_sample {
	struct buffer body;
	/* An index, since the list of events can move while the sample waits. */
	size_t event_index;
	struct record record;
	uint32_t tid;
	uint64_t cookie;
};

static const struct sample_layout *layout_of(struct delivery *delivery, const struct event *event)
{
	const struct events *events = &delivery->model->recording->events;
	size_t index = events_index_of(events, event);

	if (!delivery->has_layout || delivery->layout_index != index ||
	    delivery->layout_revision != events->revision) {
		delivery->layout = event_layout_for(event, &delivery->model->release);
		delivery->layout_index = index;
		delivery->layout_revision = events->revision;
		delivery->has_layout = true;
	}
	return &delivery->layout;
}

static void take_off_cpu_values(struct delivered_sample *sample)
{
	struct off_cpu off_cpu;

	if (!off_cpu_read(sample->fields, &off_cpu))
		return;
	sample->identity.pid = off_cpu.pid;
	sample->identity.tid = off_cpu.tid;
	sample->ip = off_cpu.ip;
	sample->period = off_cpu.period;
	sample->has_period = true;
	sample->cgroup = off_cpu.cgroup;
	sample->frames = wire_from(off_cpu.callchain, ip_callchain, callchain);
}

/* Replays evsel__parse_sample(). `fields` is where the result keeps the split record. */
static bool parse(struct delivery *delivery, const struct record *record, struct sample *fields,
		  struct delivered_sample *sample)
{
	const struct sample_layout *layout = layout_of(delivery, record->event);

	if (!sample_split(layout, record->body, fields))
		return false;
	*sample = (struct delivered_sample){
		.event = record->event,
		.counted_event = record->event,
		.misc = record->misc,
		.wrapper = record->wrapper,
		.layout = layout,
		.fields = fields,
		.identity = model_read_identity(delivery->model, record, fields),
		.ip = sample_word(fields, FIELD_IP),
		.cgroup = sample_word(fields, FIELD_CGROUP),
		.has_period = sample_has(layout, FIELD_PERIOD),
		.frames = wire_from(fields->fields[FIELD_CALLCHAIN], ip_callchain, callchain),
		.deferred_frames = cursor_over(NULL, 0, false),
	};
	sample->period =
		sample->has_period ? sample_word(fields, FIELD_PERIOD) : record->event->attr.period;
	if (record->event->is_off_cpu && model_has(delivery->model, ROW_OFF_CPU_RAW))
		take_off_cpu_values(sample);
	return true;
}

/*
 * As in deliver_sample_value(), a sample with counter values stands for one sample of each counter
 * that has advanced.
 */
static bool deliver_counters(struct delivery *delivery, struct delivered_sample *sample,
			     struct error *error)
{
	const struct events *events = &delivery->model->recording->events;
	const struct sample_layout *layout = sample->layout;
	struct cursor values = cursor_from(sample->fields->fields[FIELD_READ], layout->read_head);
	uint64_t thread = 0;

	if (event_counts_by_thread(sample->event) && model_has(delivery->model, ROW_THREAD_COUNTS))
		thread = scramble(BIT(32) | sample->identity.tid);
	for (sample->member = 0; values.left; sample->member++) {
		struct cursor counter = cursor_take(&values, layout->read_each);
		uint64_t value = wire_get(counter, read_member, value);
		uint64_t id = cursor_u64_at(counter, layout->read_id_offset);
		const uint64_t *index = map_find(&events->index_by_id, id);

		if (!index)
			continue;
		uint64_t *last = map_insert(&delivery->counters, id ^ thread);

		if (!last)
			return fail_memory(error);
		sample->counted_event = &events->list[*index];
		sample->period = value - *last;
		sample->has_period = true;
		*last = value;
		if (sample->period)
			delivery->receive(delivery->context, sample);
	}
	return true;
}

static bool deliver(struct delivery *delivery, struct delivered_sample *sample, struct error *error)
{
	if (!model_shows_sample(delivery->model, sample->misc))
		return true;
	if (sample_has(sample->layout, FIELD_READ) && sample->layout->read_id)
		return deliver_counters(delivery, sample, error);
	delivery->receive(delivery->context, sample);
	return true;
}

/* A deferred chain ends with PERF_CONTEXT_USER_DEFERRED and a cookie. */
static bool is_deferred(const struct delivery *delivery, const struct delivered_sample *sample)
{
	struct cursor frames = sample->frames;

	return model_has(delivery->model, ROW_RECORD_CALLCHAIN_DEFERRED) &&
	       attr_has_flag(&sample->event->attr, ATTR_FLAG(defer_callchain)) &&
	       frames.left >= 16 &&
	       cursor_u64_at(frames, frames.left - 16) == (uint64_t)CONTEXT_USER_DEFERRED;
}

static bool hold(struct delivery *delivery, const struct record *record,
		 const struct delivered_sample *sample, struct error *error)
{
	if (!array_grow(&delivery->waiting, delivery->waiting_count, sizeof(*delivery->waiting)))
		return fail_memory(error);
	struct waiting_sample *waiting = &delivery->waiting[delivery->waiting_count++];

	*waiting = (struct waiting_sample){
		.body.big_endian = record->body.big_endian,
		.event_index = events_index_of(&delivery->model->recording->events, record->event),
		.record = *record,
		.tid = sample->identity.tid,
		.cookie = cursor_u64_at(sample->frames, sample->frames.left - 8),
	};
	buffer_append(&waiting->body, record->body);
	if (waiting->body.failed)
		return fail_memory(error);
	return true;
}

/* `deferred` is the record with the sample's user frames, or NULL if there is none. */
static bool release(struct delivery *delivery, struct waiting_sample *waiting,
		    const struct record *deferred, struct error *error)
{
	struct sample fields;
	struct delivered_sample sample;

	waiting->record.body = buffer_view(&waiting->body);
	waiting->record.event = &delivery->model->recording->events.list[waiting->event_index];
	if (!parse(delivery, &waiting->record, &fields, &sample))
		return true;
	sample.frames = cursor_take(&sample.frames, sample.frames.left - 8);
	if (deferred) {
		struct cursor words = wire_from(deferred->body, RECORD_CALLCHAIN_DEFERRED, ips);

		sample.deferred_frames = cursor_take(
			&words, 8 * wire_get(deferred->body, RECORD_CALLCHAIN_DEFERRED, nr));
	}
	return deliver(delivery, &sample, error);
}

/*
 * evlist__deliver_deferred_callchain() delivers every waiting sample of the record's thread, and
 * adds the frames to those that have its cookie.
 */
static bool take_deferred(struct delivery *delivery, const struct record *record,
			  struct error *error)
{
	size_t from_end = sample_trailer_offset(&record->event->layout, FIELD_TID);
	struct cursor thread = cursor_from(record->body, record->body.left - from_end);
	uint32_t tid = from_end ? wire_get(thread, thread, tid) : UINT32_MAX;
	uint64_t cookie = wire_get(record->body, RECORD_CALLCHAIN_DEFERRED, cookie);
	size_t kept = 0;
	bool ok = true;

	for (size_t i = 0; i < delivery->waiting_count; i++) {
		struct waiting_sample *waiting = &delivery->waiting[i];

		if (!ok || (waiting->tid != tid && waiting->cookie != cookie)) {
			delivery->waiting[kept++] = *waiting;
			continue;
		}
		ok = release(delivery, waiting, waiting->cookie == cookie ? record : NULL, error);
		buffer_free(&waiting->body);
	}
	delivery->waiting_count = kept;
	return ok;
}

bool delivery_reaches(const struct delivery *delivery, const struct record *record)
{
	const struct model *model = delivery->model;

	return model->running && record_is_readable(record) && model_sees(model, record) &&
	       release_knows_record(&model->release, record->type);
}

bool delivery_take(struct delivery *delivery, const struct record *record, struct error *error)
{
	struct sample fields;
	struct delivered_sample sample;

	if (!delivery_reaches(delivery, record))
		return true;
	if (record->type == RECORD_CALLCHAIN_DEFERRED)
		return take_deferred(delivery, record, error);
	if (record->type != RECORD_SAMPLE || !parse(delivery, record, &fields, &sample))
		return true;
	if (is_deferred(delivery, &sample))
		return hold(delivery, record, &sample, error);
	return deliver(delivery, &sample, error);
}

bool delivery_finish(struct delivery *delivery, struct error *error)
{
	for (size_t i = 0; i < delivery->waiting_count; i++)
		if (!release(delivery, &delivery->waiting[i], NULL, error))
			return false;
	return true;
}

void delivery_free(struct delivery *delivery)
{
	for (size_t i = 0; i < delivery->waiting_count; i++)
		buffer_free(&delivery->waiting[i].body);
	free(delivery->waiting);
	map_free(&delivery->counters);
}
