#include "workload/pages.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

enum { NOISE_SIZE = 8192 };

static const char *pages;
static size_t *taken;
/*
 * A function that stores its frame address here must have a frame pointer and cannot make a tail
 * call.
 */
static void *volatile frame;

bool pages_map(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	void *address = (void *)(uintptr_t)PAGES_ADDRESS;

	taken = mmap(NULL, sizeof(*taken), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	/* They are only read, so all of them share the kernel's page of zeros. */
	pages = mmap(address, PAGES_SIZE, PROT_READ,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	if (taken == MAP_FAILED || pages != address)
		return false;
	/* A huge page would serve many touches with one fault. */
	madvise(address, PAGES_SIZE, MADV_NOHUGEPAGE);
	return true;
}

const char *pages_take(void)
{
	size_t offset = (*taken)++ * getpagesize();

	if (offset < PAGES_SIZE)
		return pages + offset;
	errno = ERANGE;
	return NULL;
}

__attribute__((noinline)) void touch_inner(const char *page)
{
	/* A compiler may put off making the frame of a function until it calls another. */
	getpid();
	(void)*(const volatile char *)page;
	frame = __builtin_frame_address(0);
}

__attribute__((noinline)) void touch_middle(const char *page, bool is_noisy)
{
	/* It is small enough for all three frames to fit in perf's usual dump of the stack. */
	char noise[NOISE_SIZE - 256];

	/* The kernel's dump of a stack ends at the first page that was never written. */
	explicit_bzero(noise, sizeof(noise));
	if (is_noisy && getrandom(noise, sizeof(noise), 0) < 0)
		return;
	touch_inner(page);
	frame = __builtin_frame_address(0);
}

__attribute__((noinline)) void touch_outer(const char *page, bool is_noisy)
{
	touch_middle(page, is_noisy);
	frame = __builtin_frame_address(0);
}
