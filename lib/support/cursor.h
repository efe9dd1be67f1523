/*
 * The one way to read bytes of a file: bounded, and aware of byte order.
 *
 * A read past the end yields zero and sets `overrun`, which stays set. A parser
 * can therefore read a whole structure and check once.
 */
#ifndef SUPPORT_CURSOR_H
#define SUPPORT_CURSOR_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const uint8_t *at;
	size_t left;
	bool big_endian;
	bool overrun;
};

static inline struct cursor cursor_over(const void *bytes, size_t size, bool big_endian)
{
	return (struct cursor){ .at = size ? bytes : "", .left = size, .big_endian = big_endian };
}

static inline bool cursor_fail(struct cursor *cursor)
{
	cursor->left = 0;
	cursor->overrun = true;
	return false;
}

static inline bool cursor_skip(struct cursor *cursor, uint64_t size)
{
	if (__builtin_expect(size > cursor->left, 0))
		return cursor_fail(cursor);
	cursor->at += size;
	cursor->left -= size;
	return true;
}

/*
 * Skips `count` elements of `each` bytes. Counts come from the file, so the product may overflow.
 */
static inline bool cursor_skip_array(struct cursor *cursor, uint64_t count, uint64_t each)
{
	uint64_t size;

	if (__builtin_mul_overflow(count, each, &size))
		return cursor_fail(cursor);
	return cursor_skip(cursor, size);
}

/* The next `size` bytes, as a cursor that cannot see beyond them. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
	struct cursor part = *cursor;

	if (cursor_skip(cursor, size))
		part.left = size;
	else
		cursor_fail(&part);
	return part;
}

/* A copy of the cursor, `offset` bytes further on. */
static inline struct cursor cursor_from(struct cursor cursor, uint64_t offset)
{
	cursor_skip(&cursor, offset);
	return cursor;
}

static inline void cursor_copy(struct cursor *cursor, size_t size, void *out)
{
	const uint8_t *from = cursor->at;

	if (cursor_skip(cursor, size))
		memcpy(out, from, size);
	else
		memset(out, 0, size);
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	uint8_t value;

	cursor_copy(cursor, sizeof(value), &value);
	return value;
}

#define CURSOR_READER(bits) \
	static inline uint##bits##_t cursor_u##bits(struct cursor *cursor) \
	{ \
		uint##bits##_t value; \
		cursor_copy(cursor, sizeof(value), &value); \
		return cursor->big_endian ? be##bits##toh(value) : le##bits##toh(value); \
	} \
	static inline uint##bits##_t cursor_u##bits##_at(struct cursor cursor, uint64_t offset) \
	{ \
		cursor_skip(&cursor, offset); \
		return cursor_u##bits(&cursor); \
	}

CURSOR_READER(16)
CURSOR_READER(32)
CURSOR_READER(64)

/* An unsigned number of 1, 2, 4 or 8 bytes. */
static inline uint64_t cursor_number(struct cursor *cursor, size_t width)
{
	switch (width) {
	case sizeof(uint8_t):
		return cursor_u8(cursor);
	case sizeof(uint16_t):
		return cursor_u16(cursor);
	case sizeof(uint32_t):
		return cursor_u32(cursor);
	default:
		return cursor_u64(cursor);
	}
}

static inline uint64_t cursor_number_at(struct cursor cursor, uint64_t offset, size_t width)
{
	cursor_skip(&cursor, offset);
	return cursor_number(&cursor, width);
}

static inline struct cursor cursor_without_trailing_zeros(struct cursor cursor)
{
	while (cursor.left && !cursor.at[cursor.left - 1])
		cursor.left--;
	return cursor;
}

/* A string that ends within bounds, or NULL. */
static inline const char *cursor_string(struct cursor cursor)
{
	return memchr(cursor.at, 0, cursor.left) ? (const char *)cursor.at : NULL;
}

/* The distance to the next occurrence of `bytes`, or SIZE_MAX. */
static inline size_t cursor_find(struct cursor cursor, const void *bytes, size_t size)
{
	const uint8_t *found = memmem(cursor.at, cursor.left, bytes, size);

	return found ? (size_t)(found - cursor.at) : SIZE_MAX;
}

static inline bool cursor_starts_with(struct cursor cursor, const void *bytes, size_t size)
{
	return cursor.left >= size && memcmp(cursor.at, bytes, size) == 0;
}

static inline bool cursor_is_zeros(struct cursor cursor)
{
	return !cursor_without_trailing_zeros(cursor).left;
}

#endif
