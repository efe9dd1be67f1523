/*
 * A function that can fail returns false and describes the failure in a `struct error`. Only
 * main() prints the text and chooses the exit status.
 */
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
void error_set_refusal(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/*
 * Each sets the error and is false, so that a function can end with `return fail(...)`. They are
 * macros so that the compiler and the static analyser can see that value.
 */
#define fail(error, ...) (error_set(error, 0, __VA_ARGS__), false)
#define fail_errno(error, ...) (error_set(error, errno, __VA_ARGS__), false)
#define fail_memory(error) fail(error, "out of memory")
#define refuse(error, ...) (error_set_refusal(error, __VA_ARGS__), false)

#endif
