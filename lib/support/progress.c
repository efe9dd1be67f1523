/* Draws the progress line, and turns a request to stop into an error. */
#include "support/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* The first line comes late, so that a short job shows none. */
enum { FIRST_UPDATE_MS = 400, UPDATE_INTERVAL_MS = 100 };

static uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (uint64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void progress_begin(struct progress *progress, const char *activity, uint64_t total)
{
	if (!progress)
		return;
	progress->activity = isatty(progress->fd) ? activity : NULL;
	progress->total = total;
	progress->done = 0;
	progress->next_update_ms = now_ms() + FIRST_UPDATE_MS;
}

static void draw_line(struct progress *progress)
{
	if (progress->total)
		dprintf(progress->fd, "\r%s: %3.0f%%\033[K", progress->activity,
			100.0 * (double)progress->done / (double)progress->total);
	else
		dprintf(progress->fd, "\r%s: %" PRIu64 " MiB\033[K", progress->activity,
			progress->done >> 20);
	progress->next_update_ms = now_ms() + UPDATE_INTERVAL_MS;
	progress->line_shown = true;
}

bool progress_advance(struct progress *progress, uint64_t work, struct error *error)
{
	if (!progress)
		return true;
	progress->done += work;
	if (progress->activity && now_ms() >= progress->next_update_ms)
		draw_line(progress);
	if (progress->stop && *progress->stop)
		return fail(error, "interrupted");
	return true;
}

bool progress_check(struct progress *progress, struct error *error)
{
	return progress_advance(progress, 0, error);
}

void progress_clear(struct progress *progress)
{
	if (!progress || !progress->line_shown)
		return;
	dprintf(progress->fd, "\r\033[K");
	progress->line_shown = false;
}
