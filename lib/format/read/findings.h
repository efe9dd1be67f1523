/*
 * What is wrong with a file itself, whoever reads it. cause.def lists the possible flaws; a
 * finding counts one of them and remembers its first few places.
 */
#ifndef FORMAT_READ_FINDINGS_H
#define FORMAT_READ_FINDINGS_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "support/error.h"

/* The state of a file is the highest that any of its flaws gives it. */
enum state { STATE_INTACT, STATE_MALFORMED, STATE_CUT, STATE_UNFINISHED, STATE_NOT_PERF };

enum cause {
#define CAUSE(id, ...) CAUSE_##id,
#include "format/read/cause.def"
#undef CAUSE
	CAUSE_COUNT
};

struct cause_info {
	const char *name;
	enum state state;
	const char *meaning;
};

extern const struct cause_info causes[CAUSE_COUNT];
extern const char *const state_names[];

/*
 * An offset in one file of a recording. A record inside a compressed record has the offset of the
 * compressed record.
 */
struct place {
	uint32_t part;
	uint64_t offset;
};

enum { FINDING_PLACES = 8 };

struct finding {
	uint64_t count;
	struct place places[FINDING_PLACES];
	/* The numbers that disagreed, at the first place. */
	char detail[160];
};

struct findings {
	enum state state;
	/* The first flaw that gave the file its state. */
	enum cause worst;
	struct finding by_cause[CAUSE_COUNT];
};

/* Counts one more occurrence. */
void finding_count(struct finding *finding, struct place place);
/* Notes a flaw. `detail` is formatted only for the first occurrence of its cause. */
void findings_add(struct findings *findings, enum cause cause, struct place place,
		  const char *detail, ...) PRINTF_LIKE(4);

void findings_vadd(struct findings *findings, enum cause cause, struct place place,
		   const char *detail, va_list arguments) __attribute__((format(printf, 4, 0)));
/* The same, for a flaw that has no numbers to show. */
void findings_add_bare(struct findings *findings, enum cause cause, struct place place);

static inline bool findings_have(const struct findings *findings, enum cause cause)
{
	return findings->by_cause[cause].count != 0;
}

#endif
