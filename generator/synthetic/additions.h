/* For --add: lines of the text form that go into a synthetic recording. */
#ifndef GENERATOR_SYNTHETIC_ADDITIONS_H
#define GENERATOR_SYNTHETIC_ADDITIONS_H

#include "generator/synthetic/state.h"

/* Reads the text, if there is one, and sorts its lines into features and records. */
bool additions_load(struct synthetic *synthetic, struct error *error);
void additions_free(struct synthetic *synthetic);
bool additions_have_features(const struct synthetic *synthetic);
/*
 * Adds the features to the description, in place of any with the same id. It also builds each
 * record once, so that a mistake is found before any output is written.
 */
bool additions_describe(struct synthetic *synthetic, struct error *error);
bool additions_put(struct synthetic *synthetic, enum position position, struct error *error);
/* The bytes of the records that go to this position. */
uint64_t additions_size(const struct synthetic *synthetic, enum position position);

#endif
