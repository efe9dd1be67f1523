/* Collects a file's flaws, and keeps track of the one that describes the file best. */
#include "format/read/findings.h"

#include <stdio.h>

const struct cause_info causes[CAUSE_COUNT] = {
#define CAUSE(id, name, state, meaning) { name, STATE_##state, meaning },
#include "format/read/cause.def"
#undef CAUSE
};

const char *const state_names[] = { "intact", "malformed", "cut", "unfinished", "not-perf" };

void finding_count(struct finding *finding, struct place place)
{
	if (finding->count < FINDING_PLACES)
		finding->places[finding->count] = place;
	finding->count++;
}

void findings_vadd(struct findings *findings, enum cause cause, struct place place,
		   const char *detail, va_list arguments)
{
	struct finding *finding = &findings->by_cause[cause];
	/*
	 * The features come last in a file, so any cut loses them. They are checked first, but the
	 * record that was cut tells the user more.
	 */
	bool says_more = findings->worst == CAUSE_CUT_FEATURES && causes[cause].state == STATE_CUT;

	if (!finding->count)
		vsnprintf(finding->detail, sizeof(finding->detail), detail, arguments);
	finding_count(finding, place);
	if (causes[cause].state > findings->state || says_more) {
		findings->state = causes[cause].state;
		findings->worst = cause;
	}
}

void findings_add(struct findings *findings, enum cause cause, struct place place,
		  const char *detail, ...)
{
	va_list arguments;

	va_start(arguments, detail);
	findings_vadd(findings, cause, place, detail, arguments);
	va_end(arguments);
}

void findings_add_bare(struct findings *findings, enum cause cause, struct place place)
{
	findings_add(findings, cause, place, "%s", "");
}
