/*
 * How long-running work reports to its user, and learns that the user wants it to stop.
 *
 * main() owns one of these and passes it down to whatever reads or writes. Every function here
 * accepts NULL, for work that shows nothing and is never interrupted.
 */
#ifndef SUPPORT_PROGRESS_H
#define SUPPORT_PROGRESS_H

#include <signal.h>
#include <stdint.h>

#include "support/error.h"

struct progress {
	/* Becomes non-zero when the work should stop. May be NULL. */
	const volatile sig_atomic_t *stop;
	/* Where the progress line goes. Nothing is written unless it is a terminal. */
	int fd;

	/* The word before the percentage, or NULL while no line is wanted. */
	const char *activity;
	uint64_t total, done;
	uint64_t next_update_ms;
	bool line_shown;
};

/*
 * Starts counting towards `total` units of work. If the total is not known, pass zero: the units
 * are then shown as bytes. A NULL `activity` shows nothing.
 */
void progress_begin(struct progress *progress, const char *activity, uint64_t total);
/* Adds `work` units. Fails once the user has asked to stop. */
bool progress_advance(struct progress *progress, uint64_t work, struct error *error);
/* Fails once the user has asked to stop. Call it before anything that can block. */
bool progress_check(struct progress *progress, struct error *error);
/* Erases the progress line, so that other output starts on a clean one. */
void progress_clear(struct progress *progress);

#endif
