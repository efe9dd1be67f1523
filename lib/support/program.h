/* What both programs owe their user: progress, clean interruption, one exit convention. */
#ifndef SUPPORT_PROGRAM_H
#define SUPPORT_PROGRAM_H

#include <stdint.h>

#include "support/error.h"

enum exit_status { EXIT_NOTHING_TO_REPORT, EXIT_FINDINGS, EXIT_TROUBLE };

/* From here on a terminating signal makes `program_tick` fail, so that cleanup runs. */
void program_start(const char *name);
/* Starts a progress line for `total` units of work; zero when the total is unknown. */
void program_expect(const char *activity, uint64_t total);
/* Reports work done. False once the user has asked to stop. */
bool program_tick(uint64_t work, struct error *error);
void program_clear_progress(void);
/* Prints the error, if any, and gives the status for main to return. */
int program_finish(enum exit_status status, const struct error *error);
/* Words getopt's complaint; `found` is what it returned. */
bool argument_bad_option(int found, char *const *argv, struct error *error);

#endif
