/*
 * Bytes being built, in a chosen byte order. A failed allocation sets `failed`,
 * which stays set, so that whoever consumes the buffer checks once.
 */
#ifndef SUPPORT_BUFFER_H
#define SUPPORT_BUFFER_H

#include "support/cursor.h"

struct buffer {
	uint8_t *bytes;
	size_t size, capacity;
	bool big_endian;
	bool failed;
};

void buffer_free(struct buffer *buffer);
#define SCOPED_BUFFER __attribute__((cleanup(buffer_free))) struct buffer

void buffer_put(struct buffer *buffer, const void *bytes, size_t size);
void buffer_fill(struct buffer *buffer, uint8_t byte, size_t count);
void buffer_align(struct buffer *buffer, size_t alignment);
void buffer_resize(struct buffer *buffer, size_t size);
void buffer_put_number(struct buffer *buffer, size_t width, uint64_t value);
/* Overwrites bytes that are already there. */
void buffer_set_number(struct buffer *buffer, size_t offset, size_t width, uint64_t value);
/* The text, its NUL, and zeros up to a multiple of `alignment` bytes. */
void buffer_put_string(struct buffer *buffer, const char *text, size_t alignment);

static inline void buffer_u16(struct buffer *buffer, uint16_t value)
{
	buffer_put_number(buffer, 2, value);
}

static inline void buffer_u32(struct buffer *buffer, uint32_t value)
{
	buffer_put_number(buffer, 4, value);
}

static inline void buffer_u64(struct buffer *buffer, uint64_t value)
{
	buffer_put_number(buffer, 8, value);
}

static inline void buffer_append(struct buffer *buffer, struct cursor bytes)
{
	buffer_put(buffer, bytes.at, bytes.left);
}

/* Empty and overrun if the buffer failed. */
static inline struct cursor buffer_view(const struct buffer *buffer)
{
	struct cursor view = cursor_over(buffer->bytes, buffer->size, buffer->big_endian);

	if (buffer->failed)
		cursor_fail(&view);
	return view;
}

/*
 * Makes room for one more element in an array of `count` that only this function has allocated.
 * `array_pointer` is the address of the pointer to it. Returns false when out of memory.
 */
bool array_grow(void *array_pointer, size_t count, size_t element_size);

#endif
