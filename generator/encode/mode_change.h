/*
 * Handles what a file and a pipe store differently. A source calls these when its records were
 * written for one mode and its output has the other.
 */
#ifndef GENERATOR_ENCODE_MODE_CHANGE_H
#define GENERATOR_ENCODE_MODE_CHANGE_H

#include "generator/encode/change_log.h"
#include "generator/encode/encoder.h"

/* Adds the features that no pipe has, but that a file with these `records`, by type, needs. */
void mode_change_add_file_features(struct description *description, const uint64_t *records);
/* Adds HOSTNAME to a big-endian file that lacks it. */
void mode_change_add_hostname(struct description *description, struct change_log *changes);
void mode_change_drop_feature(struct description *description, unsigned int id, const char *reason,
			      struct change_log *changes);
/* If the output is a pipe, writes each entry of the BUILD_ID feature as a record. */
bool mode_change_put_build_ids(struct encoder *encoder, struct change_log *changes,
			       struct error *error);

#endif
