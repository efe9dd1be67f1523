/* Adds the findings that no single attr, feature or record shows. */
#include "format/read/consistency.h"

#include <inttypes.h>

void consistency_note_feature(struct recording *recording, const struct feature *feature,
			      struct place place)
{
	if (feature->id < FEATURE_BITS)
		recording->facts.seen[feature->id] = true;
	if (feature->health == HEALTH_BROKEN)
		findings_add(&recording->findings, CAUSE_BAD_FEATURE, place,
			     "%s, %" PRIu64 " bytes", feature_name(feature->id),
			     feature->section.size);
}

void consistency_check_events(struct recording *recording)
{
	const struct events *events = &recording->events;

	/* The files of perf stat hold no kernel records, so their events need no ids. */
	if (recording->facts.seen[FEATURE_STAT])
		return;
	if (!events_agree(events))
		recording_reject(recording, CAUSE_EVENTS_DISAGREE, recording->attrs_offset,
				 "%zu events", events->count);
}
