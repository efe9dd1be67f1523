/*
 * The converter: a real recording as the encoder's source. A first pass surveys the recording, so
 * that refusals come before the first byte is written. A second pass copies the records.
 */
#ifndef GENERATOR_CONVERT_CONVERT_H
#define GENERATOR_CONVERT_CONVERT_H

#include "generator/convert/options.h"
#include "generator/encode/change_log.h"
#include "generator/encode/truth.h"

/* Fills in `truth` with what was written, and `changes` with how that differs from the source. */
bool convert_recording(const struct convert_options *options,
		       const struct encoding_options *encoding_options, struct progress *progress,
		       struct truth *truth, struct change_log *changes, struct error *error);

#endif
