/* Grows buffers and arrays, and stores numbers in either byte order. */
#include "support/buffer.h"

#include <stdlib.h>

void buffer_free(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){ .big_endian = buffer->big_endian };
}

/* Adds `size` bytes to the end and returns them. Returns NULL if there is nothing to fill. */
static uint8_t *extend(struct buffer *buffer, size_t size)
{
	if (buffer->failed || !size)
		return NULL;
	if (size > buffer->capacity - buffer->size) {
		size_t capacity = buffer->size + size + buffer->capacity / 2 + 64;
		uint8_t *bytes = realloc(buffer->bytes, capacity);

		if (!bytes) {
			buffer->failed = true;
			return NULL;
		}
		buffer->bytes = bytes;
		buffer->capacity = capacity;
	}
	buffer->size += size;
	return buffer->bytes + buffer->size - size;
}

void buffer_put(struct buffer *buffer, const void *bytes, size_t size)
{
	uint8_t *room = extend(buffer, size);

	if (room)
		memcpy(room, bytes, size);
}

void buffer_fill(struct buffer *buffer, uint8_t byte, size_t count)
{
	uint8_t *room = extend(buffer, count);

	if (room)
		memset(room, byte, count);
}

void buffer_align(struct buffer *buffer, size_t alignment)
{
	buffer_fill(buffer, 0, (alignment - buffer->size % alignment) % alignment);
}

void buffer_resize(struct buffer *buffer, size_t size)
{
	if (size > buffer->size)
		buffer_fill(buffer, 0, size - buffer->size);
	else
		buffer->size = size;
}

void buffer_put_number(struct buffer *buffer, size_t width, uint64_t value)
{
	if (extend(buffer, width))
		buffer_set_number(buffer, buffer->size - width, width, value);
}

void buffer_set_number(struct buffer *buffer, size_t offset, size_t width, uint64_t value)
{
	if (offset + width > buffer->size)
		return;
	uint64_t ordered = buffer->big_endian ? htobe64(value << (64 - 8 * width)) : htole64(value);

	memcpy(buffer->bytes + offset, &ordered, width);
}

void buffer_put_string(struct buffer *buffer, const char *text, size_t alignment)
{
	size_t length = strlen(text);

	buffer_put(buffer, text, length);
	buffer_fill(buffer, 0, alignment - length % alignment);
}

bool array_grow(void *array_pointer, size_t count, size_t element_size)
{
	void *array;

	/* The capacity is always `count` rounded up to a power of two, so it need not be stored. */
	if (count & (count - 1))
		return true;
	memcpy(&array, array_pointer, sizeof(array));
	array = reallocarray(array, count ? 2 * count : 1, element_size);
	if (!array)
		return false;
	memcpy(array_pointer, &array, sizeof(array));
	return true;
}
