/* Errors travel up as text; only main decides what they cost. */
#ifndef SUPPORT_ERROR_H
#define SUPPORT_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct error {
	char text[1024];
	/* The request was understood and declined, as opposed to impossible. */
	bool refusal;
	/* The errno behind it, or zero. */
	int code;
};

void error_set(struct error *error, int errno_value, const char *format, ...) PRINTF_LIKE(3);

/* Each is false, so that a failing function can end with `return fail(...)`. */
#define fail(error, ...) (error_set(error, 0, __VA_ARGS__), false)
#define fail_errno(error, ...) (error_set(error, errno, __VA_ARGS__), false)
#define fail_memory(error) fail(error, "out of memory")
#define refuse(error, ...) (error_set(error, 0, __VA_ARGS__), (error)->refusal = true, false)

#endif
