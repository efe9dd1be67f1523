/*
 * The workload of the scenarios that run perf record. It performs the steps on its command line
 * strictly one after the other, so what perf should record, and in which order, is known in
 * advance.
 */
#ifndef WORKLOAD_STEPS_H
#define WORKLOAD_STEPS_H

#include <stdio.h>

/* Prints a line for each kind of step. */
void steps_describe(FILE *out);
/*
 * Returns NULL on success, or else the step that failed, with errno set. `status` gets the status
 * of an attached perf.
 */
const char *steps_take(char **words, int *status);

#endif
