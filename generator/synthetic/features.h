/* The header features of a synthetic recording. */
#ifndef GENERATOR_SYNTHETIC_FEATURES_H
#define GENERATOR_SYNTHETIC_FEATURES_H

#include "generator/synthetic/state.h"

bool synthetic_describe_features(struct synthetic *synthetic, struct error *error);
/* Restates the times in SAMPLE_TIME, once the last is known. */
void synthetic_close_features(struct synthetic *synthetic);

#endif
