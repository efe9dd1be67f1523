/*
 * perfcompat-workload: the program that `perfcompat diff` has each perf record.
 *
 * Either perf starts the workload, or, to test attaching, the workload starts perf once its threads
 * and mappings are in place. That perf's own command is `perfcompat-workload --wake`, which starts
 * when the events are enabled and exits when the work is done. So nothing depends on a sleep.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload/statement.h"
#include "workload/steps.h"
#include "workload/tally.h"
#include "workload/tasks.h"

/* The descriptor by which --wake reaches the workload. It is inherited through perf. */
enum { WAKE_FD = 9, EXIT_ERROR = 2 };

static const char usage[] =
	"usage: perfcompat-workload STATEMENT [COMMAND...]\n"
	"       perfcompat-workload --wake\n"
	"       perfcompat-workload --steps STEP...\n"
	"       perfcompat-workload --tally\n"
	"\n"
	"Does a short, known piece of work in three threads and a child process, and\n"
	"describes them and their mappings in the file STATEMENT. With a COMMAND, it\n"
	"starts the command first, and works only once the command has run --wake. In\n"
	"the command, PIDS is replaced by the workload's two process ids, and TID by the\n"
	"id of one of its threads.\n"
	"\n"
	"--steps performs the given steps on numbered pages that begin at 0x50000000.\n"
	"--tally reads the output of `perf script -F addr,...`, and prints one line for\n"
	"each run of consecutive pages whose samples are otherwise the same.\n"
	"\n"
	"The steps are:\n";

/*
 * Maps windows that differ in length, offset, protection and sharing, so that no field of an
 * MMAP2 record is right by chance. None is touched, so they may lie beyond the file's end. One
 * that a security policy refuses is just missing from the statement.
 */
static void map_windows(void)
{
	static const struct {
		int prot, flags;
	} windows[] = {
		{ PROT_READ | PROT_EXEC, MAP_PRIVATE },
		{ PROT_READ | PROT_EXEC, MAP_SHARED },
		{ PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE },
		{ PROT_EXEC, MAP_PRIVATE },
		{ PROT_READ, MAP_SHARED },
		{ PROT_READ | PROT_WRITE, MAP_PRIVATE },
		{ PROT_NONE, MAP_PRIVATE },
	};
	const size_t page = getpagesize();
	int program = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	int memory = memfd_create("a window", MFD_CLOEXEC);

	for (size_t i = 0; i < sizeof(windows) / sizeof(windows[0]); i++)
		(void)mmap(NULL, (2 + i) * page, windows[i].prot, windows[i].flags, program,
			   (off_t)((100 + 20 * i) * page));
	/* This one is on another device, has no build id, and needs more than 32 bits of offset. */
	(void)mmap(NULL, 11 * page, PROT_READ | PROT_EXEC, MAP_SHARED, memory, 0x1234500000);
	(void)mmap(NULL, 13 * page, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	close(program);
	close(memory);
}

static int fail(const char *what)
{
	fprintf(stderr, "perfcompat-workload: %s: %m\n", what);
	return EXIT_ERROR;
}

static int wake(void)
{
	char byte = 0;

	if (send(WAKE_FD, &byte, 1, MSG_NOSIGNAL) != 1 || recv(WAKE_FD, &byte, 1, 0) != 1)
		return fail("no workload answers");
	return EXIT_SUCCESS;
}

/* Starts the command, works when it says so, and gives its exit status. */
static int work_under(struct team *team, char **command)
{
	char pids[32], tid[16], byte;
	int ends[2], status;
	pid_t child;

	snprintf(pids, sizeof(pids), "%d,%d", getpid(), team->tasks[TASK_CHILD].pid);
	snprintf(tid, sizeof(tid), "%d", team->tasks[TASK_SECOND_THREAD].tid);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail("socketpair");
	child = fork();
	if (child < 0)
		return fail("fork");
	if (!child) {
		for (char **word = command; *word; word++) {
			if (!strcmp(*word, "PIDS"))
				*word = pids;
			else if (!strcmp(*word, "TID"))
				*word = tid;
		}
		if (dup2(ends[1], WAKE_FD) >= 0 && !fcntl(WAKE_FD, F_SETFD, 0))
			execvp(command[0], command);
		_exit(fail(command[0]));
	}
	close(ends[1]);
	/* If the command ends without waking anyone, this reads the end of the stream. */
	recv(ends[0], &byte, 1, 0);
	team_work(team);
	send(ends[0], "", 1, MSG_NOSIGNAL);
	if (waitpid(child, &status, 0) < 0)
		return fail("waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int run(FILE *statement, char **command)
{
	struct team *team;
	int status = EXIT_SUCCESS;

	map_windows();
	team = team_start();
	if (!team)
		return fail("cannot start its threads");
	if (!state_maps(statement, getpid()) || !state_maps(statement, team->tasks[TASK_CHILD].pid))
		return fail("cannot read its mappings");
	state_build_ids(statement);
	if (command[0])
		status = work_under(team, command);
	team_dismiss(team);
	for (int i = 0; i < TASK_COUNT; i++)
		state_task(statement, &team->tasks[i]);
	return status;
}

static int print_usage(FILE *out, int status)
{
	fputs(usage, out);
	steps_describe(out);
	return fflush(out) ? EXIT_ERROR : status;
}

int main(int argc, char **argv)
{
	FILE *statement;
	int status;

	if (argc == 2 && !strcmp(argv[1], "--wake"))
		return wake();
	if (argc > 1 && !strcmp(argv[1], "--steps")) {
		const char *failed = steps_take(argv + 2, &status);

		return failed ? fail(failed) : status;
	}
	if (argc == 2 && !strcmp(argv[1], "--tally")) {
		tally(stdin, stdout);
		return ferror(stdin) || fflush(stdout) ? fail("--tally") : EXIT_SUCCESS;
	}
	if (argc == 2 && !strcmp(argv[1], "--help"))
		return print_usage(stdout, EXIT_SUCCESS);
	if (argc < 2 || argv[1][0] == '-')
		return print_usage(stderr, EXIT_ERROR);
	statement = fopen(argv[1], "we");
	if (!statement)
		return fail(argv[1]);
	status = run(statement, argv + 2);
	return fclose(statement) ? fail(argv[1]) : status;
}
