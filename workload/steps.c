#include "workload/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload/pages.h"
#include "workload/tasks.h"

/* perf names the files of --switch-output by the time, in hundredths of a second. */
enum { CONTROL_FD = 9, MOST_HELD = 512, FILE_NAME_TICK_US = 10000 };

struct held_thread {
	sem_t go;
	const char *count;
};

static struct {
	pid_t perf;
	bool is_attached, is_noisy;
	int control, ack;
	long pace;
	cpu_set_t cpus;
	/* A thread posts `done` when it is ready and after each job, and leaves its errno here. */
	sem_t done;
	int thread_error;
	struct held_thread held[MOST_HELD];
	int held_count;
} state = { .control = -1 };

static long number(const char *text)
{
	return strtol(text, NULL, 10);
}

static bool export_number(const char *name, int value)
{
	char text[16];

	snprintf(text, sizeof(text), "%d", value);
	return !setenv(name, text, 1);
}

/* Tasks have fixed CPUs, so that it is known which of their samples share a ring. */
static void become(const char *name, int cpu_index)
{
	prctl(PR_SET_NAME, name);
	sched_setaffinity(0, sizeof(state.cpus), &state.cpus);
	bind_to_cpu(cpu_index);
}

static int wait_for(pid_t child)
{
	int status;

	if (child < 0 || waitpid(child, &status, 0) < 0)
		return -1;
	errno = ECANCELED;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static bool tell(const char *command)
{
	char answer[sizeof("ack\n")];

	if (state.control < 0) {
		state.control = open("ctl", O_WRONLY | O_CLOEXEC);
		state.ack = open("ack", O_RDONLY | O_CLOEXEC);
	}
	if (dprintf(state.control, "%s\n", command) < 0)
		return false;
	errno = EPIPE;
	return read(state.ack, answer, sizeof(answer)) == sizeof(answer);
}

/* Between two answers, perf's main loop reads its rings and acts on the signals that it has had. */
static bool drain(const char *unused)
{
	(void)unused;
	for (int i = 0; i < 2; i++) {
		if (!tell("ping"))
			return false;
	}
	return true;
}

static bool touch_batch(long count)
{
	for (; count > 0; count--) {
		const char *page = pages_take();

		if (!page)
			return false;
		touch_outer(page, state.is_noisy);
	}
	return true;
}

/* perf is stopped during a paced batch, so that it finds the batch whole. */
static bool touch(const char *count)
{
	if (state.pace <= 0)
		return touch_batch(number(count));
	for (long left = number(count); left > 0; left -= state.pace) {
		bool is_done = !kill(state.perf, SIGSTOP) && touch_batch(MIN(left, state.pace));

		if (kill(state.perf, SIGCONT) || !is_done || !drain(NULL))
			return false;
	}
	return true;
}

static bool call(const char *count)
{
	for (long i = number(count); i > 0; i--) {
		const char *page = pages_take();

		if (!page || munlock(page, 0))
			return false;
	}
	return true;
}

static bool touch_in_child(const char *count)
{
	pid_t child = fork();

	if (!child) {
		become("child", 2);
		_exit(!touch(count));
	}
	return !wait_for(child);
}

static void *run_thread(void *count)
{
	become("thread", 1);
	state.thread_error = touch(count) ? 0 : errno;
	return NULL;
}

static bool touch_in_thread(const char *count)
{
	pthread_t thread;

	return !(errno = pthread_create(&thread, NULL, run_thread, (void *)count)) &&
	       !(errno = pthread_join(thread, NULL)) && !(errno = state.thread_error);
}

static void *run_held(void *argument)
{
	struct held_thread *self = argument;

	become("held", (int)(self - state.held) + 1);
	export_number("TID", gettid());
	while (!sem_post(&state.done) && !sem_wait(&self->go))
		state.thread_error = touch(self->count) ? 0 : errno;
	return NULL;
}

static bool hold(const char *count)
{
	for (long i = number(count); i > 0; i--) {
		pthread_t thread;

		errno = ERANGE;
		if (state.held_count == MOST_HELD ||
		    sem_init(&state.held[state.held_count].go, 0, 0))
			return false;
		errno = pthread_create(&thread, NULL, run_held, &state.held[state.held_count++]);
		if (errno || sem_wait(&state.done))
			return false;
	}
	return true;
}

static bool touch_in_held(const char *count)
{
	for (int i = 0; i < state.held_count; i++) {
		state.held[i].count = count;
		if (sem_post(&state.held[i].go) || sem_wait(&state.done) ||
		    (errno = state.thread_error))
			return false;
	}
	return true;
}

/* To perf, a zombie is a task that ended after perf had listed it. */
static bool leave_zombie(const char *name)
{
	siginfo_t info;
	pid_t child = fork();

	if (!child)
		_exit(0);
	return child > 0 && !waitid(P_PID, child, &info, WEXITED | WNOWAIT) &&
	       export_number(name, child);
}

static bool map_code(const char *count)
{
	int program = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	long left = number(count);

	/* Windows with the same offset cannot be merged. This one lies beyond the file's end. */
	while (left > 0 &&
	       mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, program, 0x7770000) != MAP_FAILED)
		left--;
	close(program);
	return left <= 0;
}

static bool rename_task(const char *name)
{
	return !prctl(PR_SET_NAME, name);
}

static bool make_noisy(const char *unused)
{
	(void)unused;
	state.is_noisy = true;
	return true;
}

static bool set_pace(const char *count)
{
	state.pace = number(count);
	return true;
}

static bool signal_perf(const char *name)
{
	for (int i = 1; i < SIGRTMIN; i++) {
		if (sigabbrev_np(i) && !strcmp(sigabbrev_np(i), name))
			return !kill(state.perf, i);
	}
	errno = EINVAL;
	return false;
}

static bool await_switch(const char *unused)
{
	return drain(unused) && !usleep(FILE_NAME_TICK_US);
}

/* Starts a shell that may use every CPU. It inherits `control`, unless that is -1. */
static pid_t start_shell(const char *prefix, const char *command, int control)
{
	pid_t child = fork();
	char *line;

	if (child)
		return child;
	sched_setaffinity(0, sizeof(state.cpus), &state.cpus);
	if (control >= 0 && dup2(control, CONTROL_FD) >= 0)
		fcntl(CONTROL_FD, F_SETFD, 0);
	if (asprintf(&line, "%s%s", prefix, command) >= 0)
		execlp("bash", "bash", "-c", line, NULL);
	_exit(127);
}

static bool run_shell(const char *command)
{
	return !wait_for(start_shell("", command, -1));
}

static bool attach(const char *command)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return false;
	state.perf = start_shell("exec ", command, ends[1]);
	state.is_attached = state.perf > 0;
	state.control = state.ack = ends[0];
	close(ends[1]);
	return state.is_attached && drain(NULL);
}

static bool await_end(const char *unused)
{
	char byte;

	(void)unused;
	/* The answers end when perf does. It may end this process first. */
	return read(state.ack, &byte, 1) >= 0;
}

static const struct step {
	const char *name, *value, *help;
	bool (*take)(const char *value);
} steps[] = {
	{ "touch", "=N", "cause one page fault on each of the next N pages", touch },
	{ "thread", "=N", "the same in a new thread on the second CPU, then join it",
	  touch_in_thread },
	{ "child", "=N", "the same in a new process on the third CPU, then reap it",
	  touch_in_child },
	{ "hold", "=N", "start N threads that keep running; $TID is the last one's id", hold },
	{ "held", "=N", "make each thread that hold started touch N pages", touch_in_held },
	{ "call", "=N", "call munlock() on each of the next N pages", call },
	{ "noise", "", "from now on, put random bytes on the stack at each fault", make_noisy },
	{ "name", "=COMM", "rename the first thread, which starts as \"main\"", rename_task },
	{ "maps", "=N", "map this program N times, at offset 0x7770000", map_code },
	{ "zombie", "=NAME", "put the id of a dead child in $NAME", leave_zombie },
	{ "sh", "=LINE", "run a shell command", run_shell },
	{ "attach", "=LINE", "start a perf with --control fd:9,9; interrupt it at the end",
	  attach },
	{ "tell", "=COMMAND",
	  "send COMMAND to that perf, or to a parent with --control fifo:ctl,ack", tell },
	{ "drain", "", "wait until perf's main thread has read its ring buffers", drain },
	{ "pace", "=N", "from now on, stop perf for N faults at a time, and then drain", set_pace },
	{ "signal", "=NAME", "send perf a signal, such as USR2", signal_perf },
	{ "switched", "", "drain, then wait until --switch-output would use a new file name",
	  await_switch },
	{ "outlive", "", "wait until the perf that tell talks to has exited", await_end },
};
enum { STEP_COUNT = sizeof(steps) / sizeof(steps[0]) };

void steps_describe(FILE *out)
{
	for (const struct step *step = steps; step < steps + STEP_COUNT; step++)
		fprintf(out, "  %s%-*s %s\n", step->name, 13 - (int)strlen(step->name), step->value,
			step->help);
}

static bool take(const char *word)
{
	for (const struct step *step = steps; step < steps + STEP_COUNT; step++) {
		size_t length = strlen(step->name);

		if (!strncmp(word, step->name, length) && word[length] == step->value[0])
			return step->take(word[length] ? word + length + 1 : "");
	}
	errno = EINVAL;
	return false;
}

const char *steps_take(char **words, int *status)
{
	int error;

	*status = EXIT_SUCCESS;
	state.perf = getppid();
	if (!pages_map() || sem_init(&state.done, 0, 0) ||
	    sched_getaffinity(0, sizeof(state.cpus), &state.cpus))
		return "cannot start";
	become("main", 0);
	while (*words && take(*words))
		words++;
	error = errno;
	if (state.is_attached) {
		/* perf ends by raising the signal again, which is its way of saying that all is
		 * well. */
		kill(state.perf, SIGINT);
		*status = wait_for(state.perf);
		if (*status == 128 + SIGINT)
			*status = EXIT_SUCCESS;
	}
	errno = error;
	return *words;
}
