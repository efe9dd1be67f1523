/*
 * Inserted text can be as short as "ok\n", so it is recognised by the valid records that follow it.
 */
#include "format/read/inserted_text.h"

#include "format/read/resync.h"
#include "format/read/sniff.h"
#include "support/utf8.h"

/*
 * A record's type is below 256, so its second byte is zero if little-endian, and its first if
 * big-endian. Text has no zero, so the first one marks the next record.
 */
static size_t distance_to_record(struct cursor bytes)
{
	size_t zero = cursor_find(bytes, "", 1);

	if (zero == SIZE_MAX)
		return bytes.left;
	return bytes.big_endian || !zero ? zero : zero - 1;
}

size_t inserted_text_before_record(const struct events *events, struct cursor bytes)
{
	size_t length = distance_to_record(bytes);
	struct cursor text = cursor_take(&bytes, length);
	bool ends_line = cursor_number_at(text, length - 1, 1) == '\n';

	if (sniff_text_length(text) < length || !(ends_line || utf8_is_valid(text)))
		return 0;
	if (bytes.left)
		return resync_is_at_records(events, bytes) ? length : 0;
	/* The first byte of a header that was cut can be a letter too. */
	return length > 1 ? length : 0;
}

size_t inserted_text_length(struct cursor bytes)
{
	return sniff_is_output(bytes) ? distance_to_record(bytes) : 0;
}

/* Whether the record is sound without the bytes from `offset` on, and those are UTF-8. */
static bool is_mended_without(const struct events *events, struct cursor bytes, size_t offset,
			      size_t length)
{
	SCOPED_BUFFER mended = { .big_endian = bytes.big_endian };
	struct record_header header = record_header_read(&bytes);
	struct cursor head = cursor_take(&bytes, offset - RECORD_HEADER_SIZE);

	if (!utf8_is_valid(cursor_take(&bytes, length)))
		return false;
	buffer_append(&mended, head);
	buffer_append(&mended, cursor_take(&bytes, header.size - offset));
	return !mended.failed && resync_record_is_sound(events, header, buffer_view(&mended));
}

/* perf writes a record in two pieces where its ring buffer wraps, or where a pipe is full. */
size_t inserted_text_inside_record(const struct events *events, struct cursor bytes, size_t size,
				   size_t *offset)
{
	struct cursor after = cursor_from(bytes, size + 1);
	size_t found = resync_find(events, after, after.left / 2), run = 0, places = 0;

	/* One byte alone proves nothing. */
	if (found == SIZE_MAX || !found)
		return 0;
	size_t length = found + 1;

	for (size_t end = RECORD_HEADER_SIZE + 1; end < size + length; end++) {
		struct cursor rest = cursor_from(bytes, end - 1), byte = cursor_take(&rest, 1);

		run = sniff_text_length(byte) ? run + 1 : 0;
		if (run >= length && cursor_u8(&byte) == '\n') {
			*offset = end - length;
			places++;
		}
	}
	return places == 1 && is_mended_without(events, bytes, *offset, length) ? length : 0;
}
