/* One zstd stream, fed a compressed record at a time and unpacked through a window. */
#ifndef FORMAT_READ_UNPACK_H
#define FORMAT_READ_UNPACK_H

#include <zstd.h>

#include "support/window.h"

/* All zeros is a valid, unused unpacker. */
struct unpacker {
	/* A little input can unpack to gigabytes, so the user must be able to interrupt it. */
	struct progress *progress;
	ZSTD_DCtx *zstd;
	ZSTD_inBuffer packed;
	struct window window;
	/* The last feed can yield no more. */
	bool drained;
	/* zstd waits for the rest of a block. */
	bool inside_block;
	/* Bytes out of the last feed, and the most out of any. */
	uint64_t yield, largest_yield;
	/* Why the data does not unpack. */
	const char *complaint;
	bool window_too_large, broken;
};

void unpacker_free(struct unpacker *unpacker);
/* `packed` must stay in place until the unpacker is drained. */
bool unpacker_feed(struct unpacker *unpacker, struct cursor packed, struct error *error);
/* Unpacks until `wanted` bytes are unread or the feed is drained. Bad data is no error. */
bool unpacker_fill(struct unpacker *unpacker, size_t wanted, struct error *error);

static inline bool unpacker_is_midway(const struct unpacker *unpacker)
{
	return !unpacker->broken && (unpacker->window.unread.left || unpacker->inside_block);
}

#endif
