/*
 * Unpacks the compressed records of one file. They form a single zstd stream, which is fed a
 * record at a time and comes out through a window of constant size.
 */
#ifndef FORMAT_READ_UNPACK_H
#define FORMAT_READ_UNPACK_H

#include <zstd.h>

#include "format/read/zstd_frames.h"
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
	struct zstd_frames frames;
	/* The frames that have content in the last feed. */
	uint32_t frames_fed;
	/* Bytes out of the last feed, and the most out of any. */
	uint64_t yield, largest_yield;
	/* Why the data does not unpack, or NULL. */
	const char *complaint;
	/* The complaint is that zstd needs more memory than LIMIT_ZSTD_WINDOW_LOG allows. */
	bool window_too_large;
	/* The stream has given up on this file's compressed records. */
	bool broken;
};

void unpacker_free(struct unpacker *unpacker);
/* `packed` must stay in place until the unpacker is drained. */
bool unpacker_feed(struct unpacker *unpacker, struct cursor packed, struct error *error);
/*
 * Decompresses until `wanted` bytes are unread or the feed is drained. Corrupt data is not an
 * error: it sets `complaint`.
 */
bool unpacker_fill(struct unpacker *unpacker, size_t wanted, struct error *error);

/* Whether the data so far ends inside a record or inside a zstd block. */
static inline bool unpacker_is_midway(const struct unpacker *unpacker)
{
	return !unpacker->broken &&
	       (unpacker->window.unread.left || zstd_frames_are_cut(&unpacker->frames));
}

#endif
