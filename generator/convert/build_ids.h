/*
 * Moves build ids out of PERF_RECORD_MMAP2, for a target that finds them only in HEADER_BUILD_ID.
 *
 * That holds one id for each path. If a program was replaced while it was being recorded, each
 * further id gets another spelling of the same path, such as /bin/./sh.
 */
#ifndef GENERATOR_CONVERT_BUILD_IDS_H
#define GENERATOR_CONVERT_BUILD_IDS_H

#include "generator/convert/conversion.h"

/* Takes any readable record of the survey. Returns false when out of memory. */
bool build_ids_survey(struct conversion *job, const struct record *record);
/* Keeps the entries of HEADER_BUILD_ID that parse, and adds those from the survey. */
bool build_ids_describe(struct conversion *job, struct error *error);
/* For a PERF_RECORD_MMAP2, if the target lacks ROW_MMAP2_BUILD_ID. */
struct cursor build_ids_adapt_mapping(struct conversion *job, const struct record *record);

#endif
