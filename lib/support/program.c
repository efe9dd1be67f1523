#include "support/program.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "support/printable.h"

enum { FIRST_PROGRESS_MS = 400, PROGRESS_INTERVAL_MS = 100 };

static const char *program_name = "";
static volatile sig_atomic_t stop_signal;
static struct {
	const char *activity;
	uint64_t total, done, due_ms;
	int fd;
	bool shown;
} progress;

static void note_signal(int number)
{
	stop_signal = number;
}

void program_start(const char *name)
{
	/* No SA_RESTART: a read that waits on a pipe must wake up. */
	struct sigaction action = { .sa_handler = note_signal };
	struct rlimit files;

	program_name = name;
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGHUP, &action, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* A directory recording has a file per CPU, all open at once when merged. */
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

static uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (uint64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void program_expect(const char *activity, uint64_t total)
{
	/* The runner keeps standard error for itself, and passes the terminal apart. */
	const char *passed = getenv("PERFCOMPAT_PROGRESS_FD");

	progress.fd = passed ? (int)strtol(passed, NULL, 10) : STDERR_FILENO;
	progress.activity = activity && isatty(progress.fd) ? activity : NULL;
	progress.total = total;
	progress.done = 0;
	progress.due_ms = now_ms() + FIRST_PROGRESS_MS;
}

bool program_tick(uint64_t work, struct error *error)
{
	progress.done += work;
	if (progress.activity && now_ms() >= progress.due_ms) {
		if (progress.total)
			dprintf(progress.fd, "\r%s: %3.0f%%\033[K", progress.activity,
				100.0 * (double)progress.done / (double)progress.total);
		else
			dprintf(progress.fd, "\r%s: %" PRIu64 " MiB\033[K", progress.activity,
				progress.done >> 20);
		progress.due_ms = now_ms() + PROGRESS_INTERVAL_MS;
		progress.shown = true;
	}
	return !stop_signal || fail(error, "interrupted");
}

void program_clear_progress(void)
{
	if (progress.shown)
		dprintf(progress.fd, "\r\033[K");
	progress.shown = false;
}

int program_finish(enum exit_status status, const struct error *error)
{
	struct error unwritten;

	program_clear_progress();
	if (!error && (fflush(stdout) != 0 || ferror(stdout))) {
		error_set(&unwritten, errno, "cannot write the report");
		error = &unwritten;
	}
	/* `| head` closes the pipe on purpose and wants no complaint. */
	if (error && error->code != EPIPE)
		fprintf(stderr, "%s: %s\n", program_name, PRINTABLE(error->text));
	if (error)
		status = error->refusal ? EXIT_FINDINGS : EXIT_TROUBLE;
	if (stop_signal) {
		/* Dying of the signal tells a calling shell to stop its loop too. */
		signal(stop_signal, SIG_DFL);
		raise(stop_signal);
	}
	return status;
}

bool argument_bad_option(int found, char *const *argv, struct error *error)
{
	if (found == ':')
		return fail(error, "%s needs a value", argv[optind - 1]);
	if (optopt && strncmp(argv[optind - 1], "--", 2) != 0)
		return fail(error, "unknown option '-%c'; see --help", optopt);
	return fail(error, "unknown option '%s'; see --help", argv[optind - 1]);
}
