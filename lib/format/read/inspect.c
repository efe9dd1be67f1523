/*
 * Checks a record's body against its type and its event. In pipe mode the events and features
 * arrive as records, so this is also where the recording learns them.
 */
#include "format/read/inspect.h"

#include <inttypes.h>

#include "format/layouts/auxtrace_info.h"
#include "format/layouts/off_cpu.h"
#include "format/read/consistency.h"

static enum cause inspect_sample(struct recording *recording, struct record *record)
{
	struct event *event = events_for_sample(&recording->events, record->body);
	record->event = event;

	if (!event)
		return CAUSE_UNKNOWN_ID;
	if (event->is_off_cpu && !off_cpu_fits(&event->layout, record->body))
		return CAUSE_BAD_SAMPLE;
	/* With unknown bits in the attr, a size that does not match is not corruption. */
	if (!sample_fits(&event->layout, record->body))
		return event->layout_uncertain ? CAUSE_NONE : CAUSE_BAD_SAMPLE;
	if (!inspect_cpu_in_range(event, record->body, recording->facts.cpus_available))
		return CAUSE_CPU_OUT_OF_RANGE;
	return CAUSE_NONE;
}

/* perf_event__process_id_index() fails on an id that no event has. */
static bool ids_are_known(const struct events *events, struct cursor id_index)
{
	struct cursor entries = wire_from(id_index, RECORD_ID_INDEX, entries);

	for (uint64_t count = wire_get(id_index, RECORD_ID_INDEX, nr); count; count--) {
		struct cursor entry = cursor_take(&entries, WIRE_SIZE(id_index_entry));

		if (!map_find(&events->index_by_id, wire_get(entry, id_index_entry, id)))
			return false;
	}
	return true;
}

static void learn_feature(struct recording *recording, struct record *record)
{
	struct cursor content = cursor_from(record->body, WIRE_SIZE(RECORD_FEATURE));
	struct feature *feature = &record->feature;

	feature->id = wire_get(record->body, RECORD_FEATURE, feat_id);
	feature->section = (struct section){ record->place.offset, content.left };
	feature->health = feature_read(feature->id, content, &recording->facts, &recording->events);
	/*
	 * A record without content is the HEADER_LAST_FEATURE mark of its writer, even if a later
	 * release has given that id to a real feature.
	 */
	if (content.left)
		consistency_note_feature(recording, feature, record->place);
}

/* PERF_RECORD_HEADER_ATTR holds an attr and then its ids; see perf_event__process_attr(). */
static bool learn_event(struct recording *recording, struct record *record, struct error *error)
{
	struct cursor ids = record->body;
	struct cursor attr = cursor_take(&ids, attr_stated_size(ids));

	if (attr.left < ATTR_MIN_SIZE || attr.left % 8) {
		record->flaw = CAUSE_BAD_ATTR;
		return true;
	}
	if (recording->events_closed)
		return true;
	if (!recording_add_event(recording, attr, ids, record->place, error))
		return false;
	if (!recording->has_records)
		return true;
	record->event = &recording->events.list[recording->events.count - 1];
	consistency_check_event(recording, record->event, record->place);
	return true;
}

/* Finds the event of a record whose last bytes name none, if its sample_id lies before them. */
static struct event *event_despite_inflation(const struct events *events,
					     const struct record *record)
{
	if (!events->count)
		return NULL;
	struct cursor body = record_without_inflation(record->type, record->body,
						      events->list[0].layout.trailer_size);

	return events_for_trailer(events, body);
}

/* perf_event__process_event_update() replaces the name that HEADER_EVENT_DESC gave. */
static enum cause inspect_event_update(struct recording *recording, struct cursor body)
{
	struct event *event =
		events_by_id(&recording->events, wire_get(body, RECORD_EVENT_UPDATE, id));

	if (!event)
		return CAUSE_UNKNOWN_ID;
	if (wire_get(body, RECORD_EVENT_UPDATE, type) == EVENT_UPDATE_NAME)
		events_note_name(&recording->events, event,
				 cursor_string(wire_from(body, RECORD_EVENT_UPDATE, unit)));
	return CAUSE_NONE;
}

static enum cause inspect_content(struct recording *recording, struct record *record)
{
	const struct events *events = &recording->events;

	if (record->type < RECORD_FIRST_USER && !events->count && recording->mode == MODE_PIPE)
		return CAUSE_BEFORE_ATTR;
	if (record->type == RECORD_SAMPLE)
		return inspect_sample(recording, record);
	struct event *event = NULL;

	if (record->type < RECORD_FIRST_USER) {
		event = events_for_trailer(events, record->body);
		record->event = event ? NULL : event_despite_inflation(events, record);
		if (record->event)
			return CAUSE_INFLATED_SIZE;
	}
	struct layout_context context = event_context(event, record->misc);

	if (!record_is_complete(record->type, record->body, &context))
		return CAUSE_SHORT_RECORD;
	record->event = event;
	if (record->type < RECORD_FIRST_USER)
		return event ? CAUSE_NONE : CAUSE_UNKNOWN_ID;
	if (record->type == RECORD_ID_INDEX && !ids_are_known(events, record->body))
		return CAUSE_UNKNOWN_ID;
	if (record->type == RECORD_ID_INDEX)
		consistency_check_file_count(recording, record->body);
	if (record->type == RECORD_EVENT_UPDATE)
		return inspect_event_update(recording, record->body);
	if (record->type == RECORD_CPU_MAP && !recording->has_cpus) {
		cpumap_read(record->body, &recording->cpus);
		recording->has_cpus = true;
	}
	if (record->type == RECORD_FEATURE)
		learn_feature(recording, record);
	return CAUSE_NONE;
}

static void note_flaw(struct recording *recording, const struct record *record, enum cause cause)
{
	findings_add(&recording->findings, cause, record->place,
		     "type %" PRIu32 " (%s) with size %u", record->type, record_name(record->type),
		     record->size);
}

bool inspect_record(struct recording *recording, struct record *record, struct error *error)
{
	if (!record->whole || record->flaw)
		return true;
	if (record->size % 8 && !record_may_be_unaligned(record->type))
		note_flaw(recording, record, CAUSE_UNALIGNED_SIZE);
	if (!record_kind(record->type))
		return true;
	record->flaw = inspect_content(recording, record);
	if (!record->flaw && record->type == RECORD_ATTR && !learn_event(recording, record, error))
		return false;
	if (!record->flaw && record->type == RECORD_AUXTRACE_INFO &&
	    auxtrace_info_is_short(record->body))
		note_flaw(recording, record, CAUSE_SHORT_AUX_INFO);
	if (record->flaw)
		note_flaw(recording, record, record->flaw);
	return true;
}

void inspect_tracing_data(struct recording *recording, struct record *record, struct cursor payload)
{
	struct feature *feature = &record->feature;

	feature->id = FEATURE_TRACING_DATA;
	feature->section = (struct section){ record->place.offset, payload.left };
	feature->health = feature_read(feature->id, payload, &recording->facts, &recording->events);
	if (feature->health == HEALTH_BROKEN)
		consistency_note_feature(recording, feature, record->place);
}
