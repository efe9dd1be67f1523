/*
 * Condenses perf script's output about the workload's pages into a few lines that can be compared
 * with the expected ones.
 */
#ifndef WORKLOAD_TALLY_H
#define WORKLOAD_TALLY_H

#include <stdio.h>

/*
 * Prints "FIRST-LAST WORDS" for each run of samples whose pages follow one another and whose words
 * are the same. So a sample that is missing, repeated, misnamed or out of order breaks a run.
 * Samples without the address of a page are left out, and so are addresses and "[unknown]".
 */
void tally(FILE *in, FILE *out);

#endif
