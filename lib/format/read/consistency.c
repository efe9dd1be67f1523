/* Finds the flaws that show only when attrs, features and records are compared with each other. */
#include "format/read/consistency.h"

#include <inttypes.h>
#include <stdio.h>

void consistency_note_feature(struct recording *recording, const struct feature *feature,
			      struct place place)
{
	if (feature->id < FEATURE_BITS)
		recording->facts.seen[feature->id] = true;
	if (feature->health == HEALTH_BROKEN)
		findings_add(&recording->findings, CAUSE_BAD_FEATURE, place,
			     "%s, %" PRIu64 " bytes", feature_name(feature->id),
			     feature->section.size);
	if (feature->health == HEALTH_OUTSIDE || !feature_is_parsed(feature->id))
		return;
	enum feature_flaw flaw = recording->facts.flaws[feature->id];

	if (feature_flaw_is_impossible(flaw))
		findings_add(&recording->findings, CAUSE_IMPOSSIBLE_FEATURE, place, "%s %s",
			     feature_name(feature->id), feature_flaw_words[flaw]);
}

void consistency_check_event(struct recording *recording, const struct event *event,
			     struct place place)
{
	if (event_reads_without_id(event))
		findings_add(&recording->findings, CAUSE_READ_WITHOUT_ID, place,
			     "read_format is %#" PRIx64, event->attr.bits.read_format);
}

void consistency_check_tracepoints(struct recording *recording, struct place place)
{
	const struct event *event = events_undescribed_tracepoint(&recording->events);
	const struct feature_facts *facts = &recording->facts;

	/*
	 * simpleperf keeps the formats elsewhere, perf stat needs none, and a format that is oddly
	 * shaped may still be the one.
	 */
	if (!event || facts->seen[FEATURE_STAT] || facts->flaws[FEATURE_TRACING_DATA] ||
	    recording->has_inline_tracing_data || consistency_has_simpleperf_feature(recording))
		return;
	findings_add(&recording->findings, CAUSE_MISSING_TRACEPOINT, place, "tracepoint %" PRIu64,
		     event->attr.config);
}

bool consistency_has_simpleperf_feature(const struct recording *recording)
{
	for (unsigned int i = 0; i < SIMPLEPERF_RANGE; i++)
		if (recording->facts.seen[SIMPLEPERF_FIRST_FEATURE + i])
			return true;
	return false;
}

void consistency_check_events(struct recording *recording)
{
	const struct events *events = &recording->events;
	struct place place = { 0, recording->attrs_offset };

	for (size_t i = 0; i < events->count; i++)
		consistency_check_event(recording, &events->list[i], place);
	consistency_check_tracepoints(recording, place);
	/* The files of perf stat hold no kernel records, so their events need no ids. */
	if (recording->facts.seen[FEATURE_STAT])
		return;
	if (!events_agree(events))
		recording_reject(recording, CAUSE_EVENTS_DISAGREE, recording->attrs_offset,
				 "%zu events", events->count);
}

static void note_missing_file(struct recording *recording, size_t number)
{
	if (!findings_have(&recording->findings, CAUSE_MISSING_FILE))
		findings_add(&recording->findings, CAUSE_MISSING_FILE, (struct place){ 0 },
			     "data.%zu", number);
}

void consistency_check_file_names(struct recording *recording)
{
	size_t next = 0;

	for (size_t i = 1; i < recording->part_count; i++) {
		const char *suffix = recording->parts[i].name + strlen("data.");
		char wanted[32];

		snprintf(wanted, sizeof(wanted), "%zu", next);
		if (strcmp(suffix, wanted) == 0)
			next++;
		else if (*suffix && strspn(suffix, "0123456789") == strlen(suffix))
			note_missing_file(recording, next);
	}
}

/*
 * Only in a directory that perf record --threads wrote does each ring buffer have a file. The
 * CMDLINE of perf 7.3 has no arguments, and so cannot show that it was another program.
 */
static bool may_be_from_threads(const struct feature_facts *facts)
{
	return facts->seen[FEATURE_CMDLINE] &&
	       (strstr(facts->command, " --threads") || !strchr(facts->command, ' '));
}

void consistency_check_file_count(struct recording *recording, struct cursor id_index)
{
	size_t files = recording->part_count - 1;

	if (files && may_be_from_threads(&recording->facts) &&
	    record_ring_buffer_count(id_index) > files)
		note_missing_file(recording, files);
}
