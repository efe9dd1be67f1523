/* A made-up profile as the encoder's source, which is what perfcompat-gen writes by default. */
#ifndef GENERATOR_SYNTHETIC_SYNTHETIC_H
#define GENERATOR_SYNTHETIC_SYNTHETIC_H

#include "generator/encode/truth.h"
#include "generator/recipe.h"

bool synthetic_write(const struct recipe *recipe, struct truth *truth, struct progress *progress,
		     struct error *error);

#endif
