/*
 * Why a model stopped, lost samples or warned. A reason is either a flaw of the file (cause.def) or
 * a limitation or bug of the reader (verdict.def). Reports call both a "cause".
 */
#ifndef CHECKER_MODELS_REASON_H
#define CHECKER_MODELS_REASON_H

#include "format/read/findings.h"

/* The flaws come first, with the same numbers as in `enum cause`. */
enum reason {
#define CAUSE(id, ...) REASON_##id,
#include "format/read/cause.def"
#undef CAUSE
#define VERDICT(id, ...) REASON_##id,
#include "checker/models/verdict.def"
#undef VERDICT
	REASON_COUNT
};

/* A verdict has the state STATE_INTACT, since the file has no flaw. */
extern const struct cause_info reasons[REASON_COUNT];

static inline enum reason reason_of_flaw(enum cause flaw)
{
	return (enum reason)flaw;
}

#endif
