/*
 * Bytes spelled as text, so that a record or feature is one row of a table.
 * Words are separated by spaces:
 *
 *   u8:V u16:V u32:V u64:V   a number, or a variable such as $pid
 *   zero:N                   N zero bytes
 *   str:TEXT                 a string padded to 8 bytes, as in records
 *   charN:TEXT               a string in a field of N bytes
 *   text:TEXT                a string with its length, as in features
 *   pad                      zeros up to a multiple of 8 bytes
 *
 * A `~` in TEXT is a space.
 */
#ifndef GENERATOR_SYNTHETIC_TEMPLATE_H
#define GENERATOR_SYNTHETIC_TEMPLATE_H

#include "support/buffer.h"

struct variables {
	uint64_t pid, tid, id, time, start, members, machine;
};

void template_put(const char *template, const struct variables *variables, struct buffer *out);

#endif
