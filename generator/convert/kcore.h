/*
 * A directory from `perf record --kcore` has a kcore_dir, and one from `perf inject --guest-data` a
 * kcore_dir__PID for each guest. They hold the symbols and the code of the kernel that was
 * recorded. Without them, perf names the functions of the kernel that it runs on.
 */
#ifndef GENERATOR_CONVERT_KCORE_H
#define GENERATOR_CONVERT_KCORE_H

#include "generator/convert/conversion.h"
#include "support/output.h"

/* Copies each of those directories into the draft of a directory output. */
bool kcore_copy(struct conversion *job, const struct output *output, struct error *error);

#endif
