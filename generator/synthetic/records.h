/* The records of a synthetic recording other than its samples. */
#ifndef GENERATOR_SYNTHETIC_RECORDS_H
#define GENERATOR_SYNTHETIC_RECORDS_H

#include "generator/synthetic/state.h"

/* Each writes a specimen of the catalogue, after those that perf must see before it. */
bool synthetic_put_specimen(struct synthetic *synthetic, uint32_t type, const char *layout,
			    struct error *error);
/* Those of the --record options that come from the kernel, or else those that come from perf. */
bool synthetic_put_requested(struct synthetic *synthetic, bool from_kernel, struct error *error);

/* The profiled process: its name, its mappings and its threads. */
bool synthetic_put_process(struct synthetic *synthetic, struct error *error);
bool synthetic_put_exit(struct synthetic *synthetic, struct error *error);
bool synthetic_put_round_end(struct synthetic *synthetic, struct error *error);

#endif
