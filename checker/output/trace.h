/* The output of --trace: a line for each record, and under it what each model made of it. */
#ifndef CHECKER_OUTPUT_TRACE_H
#define CHECKER_OUTPUT_TRACE_H

#include <stdio.h>

#include "checker/models/model.h"

void trace_header(FILE *out, const struct recording *recording);
void trace_record(FILE *out, const struct recording *recording, const struct record *record);
/* Prints what each model did since the last call. */
void trace_reactions(FILE *out, struct model *models, size_t count);

#endif
