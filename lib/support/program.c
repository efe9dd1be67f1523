/* Sets up the process when a program starts, and reports its error and exit status when it ends. */
#include "support/program.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/json_stream.h"
#include "support/printable.h"
#include "support/watchdog.h"

/* This is static because a signal handler can reach nothing else. */
static volatile sig_atomic_t stop_signal;

static void note_signal(int number)
{
	stop_signal = number;
}

/* A signal that the caller ignores, as nohup does SIGHUP, stays ignored. */
static void catch_signal(int number)
{
	/* SA_RESTART is left out so that a read that waits on a pipe wakes up. */
	struct sigaction action = { .sa_handler = note_signal }, before;

	if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
		sigaction(number, &action, NULL);
}

static void catch_signals(void)
{
	catch_signal(SIGINT);
	catch_signal(SIGTERM);
	catch_signal(SIGHUP);
	/* With these ignored, write() fails and the usual cleanup runs. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

/* The runner passes its pid, since after SIGKILL it cannot end its children itself. */
static void stop_with_parent(void)
{
	const char *parent = getenv("PERFCOMPAT_PARENT");

	if (!parent)
		return;
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != strtol(parent, NULL, 10))
		raise(SIGTERM);
}

/* A job can need a file for each CPU of a large machine, all open at once. */
static void raise_open_file_limit(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) != 0)
		return;
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
}

struct progress program_start(void)
{
	/* A parent that captures standard error can pass the terminal as another descriptor. */
	const char *terminal = getenv("PERFCOMPAT_PROGRESS_FD");

	json_stream_has_exact_reader = getenv("PERFCOMPAT_EXACT_NUMBERS");
	stop_with_parent();
	catch_signals();
	raise_open_file_limit();
	watchdog_allow();
	return (struct progress){
		.stop = &stop_signal,
		.fd = terminal ? (int)strtol(terminal, NULL, 10) : STDERR_FILENO,
	};
}

int program_finish(const char *name, struct progress *progress, enum exit_status status,
		   const struct error *error)
{
	struct error unwritten;

	progress_clear(progress);
	if (!error && (fflush(stdout) != 0 || ferror(stdout))) {
		error_set(&unwritten, errno, "cannot write the report");
		error = &unwritten;
	}
	if (error) {
		/* `| head` closes the pipe on purpose and wants no complaint. */
		if (error->code != EPIPE)
			fprintf(stderr, "%s: %s\n", name, PRINTABLE(error->text));
		status = error->refusal ? EXIT_FINDINGS : EXIT_TROUBLE;
	}
	if (stop_signal) {
		/* Dying of the signal tells a calling shell to stop its loop too. */
		signal(stop_signal, SIG_DFL);
		raise(stop_signal);
	}
	return status;
}
