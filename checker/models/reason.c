/* The names and meanings of all reasons. */
#include "checker/models/reason.h"

const struct cause_info reasons[REASON_COUNT] = {
#define CAUSE(id, name, state, meaning) { name, STATE_##state, meaning },
#include "format/read/cause.def"
#undef CAUSE
#define VERDICT(id, name, meaning) { name, STATE_INTACT, meaning },
#include "checker/models/verdict.def"
#undef VERDICT
};
