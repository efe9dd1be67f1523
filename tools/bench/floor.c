/*
 * The least that any reader must do: read, decompress and step from record to record.
 * It checks nothing else, so no checker can be faster. Little-endian file mode only.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <zstd.h>

#include "format/layouts/record.h"
#include "support/window.h"

static uint8_t stored[WINDOW_SIZE], unpacked[WINDOW_SIZE];
static size_t unpacked_size;
static uint64_t samples;
static ZSTD_DCtx *zstd;

static void unpack(struct cursor packed);

/* Steps over the whole records. Moves the start of a cut one to the front, and returns its size. */
static size_t walk(uint8_t *bytes, size_t size)
{
	struct cursor unread = cursor_over(bytes, size, false);
	uint64_t count = 0;

	while (unread.left >= RECORD_HEADER_SIZE) {
		struct cursor rest = unread;
		struct record_header header = record_header_read(&rest);
		struct cursor body = cursor_take(&rest, header.size - RECORD_HEADER_SIZE);

		if (body.overrun)
			break;
		if (header.type == RECORD_SAMPLE)
			count++;
		else if (header.type == RECORD_COMPRESSED)
			unpack(body);
		else if (header.type == RECORD_COMPRESSED2)
			unpack(cursor_take(&body, cursor_u64(&body)));
		unread = rest;
	}
	samples += count;
	memmove(bytes, unread.at, unread.left);
	return unread.left;
}

static void unpack(struct cursor packed)
{
	ZSTD_inBuffer in = { packed.at, packed.left, 0 };
	ZSTD_outBuffer out;

	do {
		out = (ZSTD_outBuffer){ unpacked, sizeof(unpacked), unpacked_size };
		if (ZSTD_isError(ZSTD_decompressStream(zstd, &out, &in)))
			return;
		unpacked_size = walk(unpacked, out.pos);
	} while (in.pos < in.size || out.pos == out.size);
}

int main(int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;

	if (fd < 0 || read(fd, stored, FILE_HEADER_SIZE) != FILE_HEADER_SIZE)
		return 2;
	struct cursor header = cursor_over(stored, FILE_HEADER_SIZE, false);
	uint64_t offset = wire_get(header, perf_file_header, data.offset);
	uint64_t end = offset + wire_get(header, perf_file_header, data.size);

	zstd = ZSTD_createDCtx();
	for (size_t left = 0; offset < end;) {
		size_t room = sizeof(stored) - left;
		ssize_t got = pread(fd, stored + left, room < end - offset ? room : end - offset,
				    (off_t)offset);

		if (got <= 0)
			return 2;
		offset += got;
		left = walk(stored, left + got);
	}
	printf("%" PRIu64 "\n", samples);
	return 0;
}
