/* The samples of a synthetic recording. */
#ifndef GENERATOR_SYNTHETIC_SAMPLE_H
#define GENERATOR_SYNTHETIC_SAMPLE_H

#include "generator/synthetic/state.h"

/* The most bytes that one sample takes, with the records that follow from it. */
size_t synthetic_sample_size(struct synthetic *synthetic);
bool synthetic_put_sample(struct synthetic *synthetic, uint64_t index, struct error *error);

#endif
