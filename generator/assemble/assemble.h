/* Text as the encoder's source: `perfcompat-gen --assemble`, the inverse of the dump. */
#ifndef GENERATOR_ASSEMBLE_ASSEMBLE_H
#define GENERATOR_ASSEMBLE_ASSEMBLE_H

#include "generator/encode/change_log.h"
#include "generator/encode/truth.h"

/*
 * `changes` gets what another mode or byte order has changed. If that loses a value, the text is
 * refused unless `allows_loss` is set.
 */
bool assemble_text(const char *path, const struct encoding_options *options, bool allows_loss,
		   struct progress *progress, struct truth *truth, struct change_log *changes,
		   struct error *error);

#endif
