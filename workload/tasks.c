#include "workload/tasks.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SPIN_NS = 8000000, LEAST_ROUNDS = 60, STEPS_IN_A_ROUND = 100000 };

/*
 * The names have lengths just below and above those at which a COMM record grows, up to the longest
 * possible name.
 */
static const char *const task_names[TASK_COUNT] = { "work-main", "worker1", "work: 2 of them",
						    "work-kid" };
static const char *const namespace_names[NAMESPACE_COUNT] = { "net",  "uts", "ipc",   "pid",
							      "user", "mnt", "cgroup" };

int bind_to_cpu(int index)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return -1;
	index %= CPU_COUNT(&cpus);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &cpus) || index-- > 0)
			continue;
		CPU_ZERO(&cpus);
		CPU_SET(cpu, &cpus);
		return sched_setaffinity(0, sizeof(cpus), &cpus) ? -1 : cpu;
	}
	return -1;
}

static void introduce(struct task *task)
{
	prctl(PR_SET_NAME, task->name);
	task->pid = getpid();
	task->tid = gettid();
	task->ppid = getppid();
	/*
	 * Where it is permitted, one thread has a namespace of its own. That shows whether perf
	 * looked at the thread or at its process.
	 */
	if (task == &task->team->tasks[TASK_SECOND_THREAD])
		unshare(CLONE_NEWUTS);
	for (int i = 0; i < NAMESPACE_COUNT; i++) {
		char path[64];

		snprintf(path, sizeof(path), "/proc/thread-self/ns/%s", namespace_names[i]);
		stat(path, &task->namespaces[i]);
	}
}

static long long cpu_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/*
 * The work is measured in CPU time, so a busy machine gets as many samples as an idle one. It has
 * a least length too, since a guest's CPU time can pass while its host runs something else.
 */
static void work(struct task *task)
{
	long long end = cpu_time_ns() + SPIN_NS;

	task->cpu = bind_to_cpu((int)(task - task->team->tasks));
	for (size_t page = 0; page < task->page_count; page++)
		((volatile char *)task->pages)[page * getpagesize()] = 1;
	for (int round = 0; round < LEAST_ROUNDS || cpu_time_ns() < end; round++) {
		for (volatile int step = 0; step < STEPS_IN_A_ROUND; step++)
			continue;
	}
}

static void meet(struct team *team)
{
	pthread_barrier_wait(&team->barrier);
}

static void take_part(struct task *task)
{
	meet(task->team);
	work(task);
	meet(task->team);
}

static void leave(struct task *task)
{
	struct rusage usage;

	meet(task->team);
	getrusage(RUSAGE_THREAD, &usage);
	task->faults = usage.ru_minflt + usage.ru_majflt;
}

static void *live(void *argument)
{
	struct task *task = argument;

	introduce(task);
	meet(task->team);
	take_part(task);
	leave(task);
	return NULL;
}

static struct team *new_team(void)
{
	const int writable = PROT_READ | PROT_WRITE;
	struct team *team = mmap(NULL, sizeof(*team), writable, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pthread_barrierattr_t shared;

	if (team == MAP_FAILED)
		return NULL;
	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&team->barrier, &shared, TASK_COUNT);
	for (int i = 0; i < TASK_COUNT; i++) {
		/* No two tasks have the same count, so a count tells whose it is. */
		size_t count = 10 + 30 * i, size = count * getpagesize();
		char *pages = mmap(NULL, size, writable, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (pages == MAP_FAILED)
			return NULL;
		/* A huge page would serve many touches with one fault. */
		madvise(pages, size, MADV_NOHUGEPAGE);
		team->tasks[i] = (struct task){
			.team = team, .name = task_names[i], .pages = pages, .page_count = count
		};
	}
	return team;
}

struct team *team_start(void)
{
	struct team *team = new_team();
	pid_t child = team ? fork() : -1;

	if (child < 0)
		return NULL;
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		live(&team->tasks[TASK_CHILD]);
		_exit(0);
	}
	for (int i = TASK_FIRST_THREAD; i <= TASK_SECOND_THREAD; i++) {
		errno = pthread_create(&team->threads[i], NULL, live, &team->tasks[i]);
		if (errno)
			return NULL;
	}
	introduce(&team->tasks[TASK_MAIN]);
	meet(team);
	return team;
}

void team_work(struct team *team)
{
	take_part(&team->tasks[TASK_MAIN]);
	team->has_worked = true;
}

void team_dismiss(struct team *team)
{
	if (!team->has_worked)
		team_work(team);
	leave(&team->tasks[TASK_MAIN]);
	for (int i = TASK_FIRST_THREAD; i <= TASK_SECOND_THREAD; i++)
		pthread_join(team->threads[i], NULL);
	waitpid(team->tasks[TASK_CHILD].pid, NULL, 0);
}
