/*
 * A child process that cleans up if this process dies without a chance to do so, for example from
 * SIGKILL. Unlike O_TMPFILE, this also works for directories, and on every file system.
 */
#ifndef SUPPORT_WATCHDOG_H
#define SUPPORT_WATCHDOG_H

#include <sys/types.h>

/* All zero means that none is running. */
struct watchdog {
	pid_t pid;
	/* The child waits on this pipe, which the kernel closes when this process dies. */
	int lifeline;
};

typedef void watchdog_task(const void *subject);

/* Until this is called none is started, so that a host such as a fuzzer is never forked. */
void watchdog_allow(void);
/* `task` sees memory as it is now. If no process can be made, the work goes on unwatched. */
struct watchdog watchdog_start(watchdog_task *task, const void *subject);
/* Ends the child without running its task. */
void watchdog_dismiss(struct watchdog *watchdog);

#endif
