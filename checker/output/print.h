/*
 * Prints the result of a walk, and the history table: as text for people, and as JSON for
 * programs.
 */
#ifndef CHECKER_OUTPUT_PRINT_H
#define CHECKER_OUTPUT_PRINT_H

#include "checker/walk.h"
#include "support/json_stream.h"

void print_table(const struct walk *walk, const char *path, FILE *out);
void print_json(const struct walk *walk, const char *path, FILE *out);
/* Only the file's state and what is wrong with it. */
void print_flaws(const struct recording *recording, const char *path, FILE *out);
/* Helpers that the report on a jitdump uses too. */
const char *state_in_words(const struct recording *recording);
void print_findings(FILE *out, const struct recording *recording);
void add_flaws(struct json_stream *json, const struct recording *recording);
void print_history_table(FILE *out);
/* It also says of each model whether a real perf has checked it. */
void print_history_json(const struct model *models, size_t model_count, FILE *out);

#endif
