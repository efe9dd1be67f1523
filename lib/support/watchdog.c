/* Forks and ends the child that cleans up after a kill. */
#include "support/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_allowed;

void watchdog_allow(void)
{
	is_allowed = true;
}

static void wait_for_end_of_file(int fd)
{
	char byte;

	while (read(fd, &byte, 1) < 0 && errno == EINTR)
		;
}

struct watchdog watchdog_start(watchdog_task *task, const void *subject)
{
	int ends[2];

	if (!is_allowed || pipe2(ends, O_CLOEXEC) != 0)
		return (struct watchdog){ 0 };
	pid_t pid = fork();

	if (pid == 0) {
		/* Under the program's own name, killall would take both. */
		prctl(PR_SET_NAME, "draft-watchdog");
		close(ends[1]);
		wait_for_end_of_file(ends[0]);
		task(subject);
		_exit(0);
	}
	close(ends[0]);
	if (pid < 0) {
		close(ends[1]);
		return (struct watchdog){ 0 };
	}
	/* A shell's `kill -9 %1` and timeout(1) kill the whole process group. */
	setpgid(pid, pid);
	return (struct watchdog){ .pid = pid, .lifeline = ends[1] };
}

void watchdog_dismiss(struct watchdog *watchdog)
{
	if (!watchdog->pid)
		return;
	kill(watchdog->pid, SIGKILL);
	while (waitpid(watchdog->pid, NULL, 0) < 0 && errno == EINTR)
		;
	close(watchdog->lifeline);
	*watchdog = (struct watchdog){ 0 };
}
