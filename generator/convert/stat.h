/*
 * Makes the counters of `perf stat record` mean to the target what they meant to their writer:
 * the CPU of each counter, and the aggregation.
 */
#ifndef GENERATOR_CONVERT_STAT_H
#define GENERATOR_CONVERT_STAT_H

#include "generator/convert/conversion.h"

/* Fills in `job->stat`, after the survey. It can replace HEADER_VERSION in the description. */
bool stat_plan(struct conversion *job, struct error *error);
/* Each returns the record as the target needs it. */
struct cursor stat_adapt_counter(struct conversion *job, const struct record *record);
struct cursor stat_adapt_config(struct conversion *job, const struct record *record);
/* Whether the plan has another EVENT_UPDATE in place of this one, which states an event's CPUs. */
bool stat_replaces_cpus(const struct conversion *job, const struct record *record);

#endif
