/* Something for perf record -g to sample: every CPU busy, in call chains of varying depth. */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long sink;

static __attribute__((noinline)) void descend(unsigned int depth)
{
	if (depth)
		descend(depth - 1);
	for (int i = 0; i < 1000; i++)
		sink += i;
}

int main(int argc, char **argv)
{
	time_t end = time(NULL) + (argc > 1 ? strtol(argv[1], NULL, 10) : 1);

	for (long cpus = sysconf(_SC_NPROCESSORS_ONLN); cpus > 1 && fork() > 0; cpus--)
		continue;
	for (unsigned int round = 0; time(NULL) < end; round++)
		descend(round % 12);
	return 0;
}
