/*
 * Follows the frames and blocks of a zstd stream (RFC 8878) without unpacking them. libzstd does
 * not tell where in them it stands: the value that it returns is only a hint.
 */
#ifndef FORMAT_READ_ZSTD_FRAMES_H
#define FORMAT_READ_ZSTD_FRAMES_H

#include "support/cursor.h"

/* The pieces of a stream. Only the first four are interpreted. */
enum zstd_piece {
	PIECE_MAGIC,
	PIECE_SKIPPABLE_SIZE,
	PIECE_DESCRIPTOR,
	PIECE_BLOCK_HEADER,
	PIECE_REST_OF_HEADER,
	PIECE_BLOCK,
	PIECE_CHECKSUM,
	PIECE_SKIPPABLE,
};

/* All zeros is the start of a stream. */
struct zstd_frames {
	enum zstd_piece piece;
	/* How much of that piece has arrived, and its value so far if it is interpreted. */
	uint32_t arrived, value;
	/* Its size, if it is not interpreted. */
	uint32_t size;
	bool has_checksum, is_last_block;
};

/*
 * Takes the next bytes of the stream. Returns the number of frames in which they complete a block.
 */
unsigned int zstd_frames_follow(struct zstd_frames *frames, struct cursor bytes);
/* Whether content has been announced that has not arrived. perf never ends its one frame. */
bool zstd_frames_are_cut(const struct zstd_frames *frames);

#endif
