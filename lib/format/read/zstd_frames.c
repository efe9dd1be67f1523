/* This does not validate the stream: libzstd reports corrupt data when it decompresses it. */
#include "format/read/zstd_frames.h"

#include <zstd.h>

enum { BLOCK_TYPE_RLE = 1, CHECKSUM_SIZE = 4 };

static bool is_interpreted(enum zstd_piece piece)
{
	return piece <= PIECE_BLOCK_HEADER;
}

static uint32_t piece_size(const struct zstd_frames *frames)
{
	static const uint32_t sizes[] = { [PIECE_MAGIC] = 4,
					  [PIECE_SKIPPABLE_SIZE] = 4,
					  [PIECE_DESCRIPTOR] = 1,
					  [PIECE_BLOCK_HEADER] = 3 };

	return is_interpreted(frames->piece) ? sizes[frames->piece] : frames->size;
}

static void expect(struct zstd_frames *frames, enum zstd_piece piece, uint32_t size)
{
	frames->piece = piece;
	frames->size = size;
	frames->arrived = 0;
	frames->value = 0;
}

/* The Window_Descriptor, Dictionary_ID and Frame_Content_Size that a descriptor announces. */
static uint32_t rest_of_header_size(uint32_t descriptor)
{
	static const uint32_t dictionary_id[] = { 0, 1, 2, 4 }, content_size[] = { 0, 2, 4, 8 };
	bool is_single_segment = descriptor >> 5 & 1;
	uint32_t size = dictionary_id[descriptor & 3] + content_size[descriptor >> 6];

	/* This byte is the window's size, or else the smallest form of the content's. */
	if (!is_single_segment || descriptor >> 6 == 0)
		size++;
	return size;
}

static void end_piece(struct zstd_frames *frames)
{
	uint32_t value = frames->value;

	switch (frames->piece) {
	case PIECE_MAGIC:
		if ((value & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
			expect(frames, PIECE_SKIPPABLE_SIZE, 0);
		else
			expect(frames, PIECE_DESCRIPTOR, 0);
		break;
	case PIECE_SKIPPABLE_SIZE:
		expect(frames, PIECE_SKIPPABLE, value);
		break;
	case PIECE_DESCRIPTOR:
		frames->has_checksum = value >> 2 & 1;
		expect(frames, PIECE_REST_OF_HEADER, rest_of_header_size(value));
		break;
	case PIECE_REST_OF_HEADER:
		expect(frames, PIECE_BLOCK_HEADER, 0);
		break;
	case PIECE_BLOCK_HEADER:
		frames->is_last_block = value & 1;
		expect(frames, PIECE_BLOCK, (value >> 1 & 3) == BLOCK_TYPE_RLE ? 1 : value >> 3);
		break;
	case PIECE_BLOCK:
		if (frames->is_last_block)
			expect(frames, PIECE_CHECKSUM, frames->has_checksum ? CHECKSUM_SIZE : 0);
		else
			expect(frames, PIECE_BLOCK_HEADER, 0);
		break;
	case PIECE_CHECKSUM:
	case PIECE_SKIPPABLE:
		expect(frames, PIECE_MAGIC, 0);
		break;
	}
}

/* Returns false if the bytes end before the piece does. */
static bool take_piece(struct zstd_frames *frames, struct cursor *bytes)
{
	uint32_t missing = piece_size(frames) - frames->arrived;
	struct cursor part = cursor_take(bytes, missing < bytes->left ? missing : bytes->left);

	while (is_interpreted(frames->piece) && part.left)
		frames->value |= (uint32_t)cursor_u8(&part) << 8 * frames->arrived++;
	frames->arrived += part.left;
	return frames->arrived == piece_size(frames);
}

unsigned int zstd_frames_follow(struct zstd_frames *frames, struct cursor bytes)
{
	unsigned int count = 0;
	bool is_counted = false;

	while (take_piece(frames, &bytes)) {
		if (frames->piece == PIECE_MAGIC)
			is_counted = false;
		if (frames->piece == PIECE_BLOCK && frames->size && !is_counted) {
			count++;
			is_counted = true;
		}
		end_piece(frames);
	}
	return count;
}

bool zstd_frames_are_cut(const struct zstd_frames *frames)
{
	if (frames->piece == PIECE_MAGIC || frames->piece == PIECE_BLOCK_HEADER)
		return frames->arrived != 0;
	return frames->piece == PIECE_DESCRIPTOR || frames->piece == PIECE_REST_OF_HEADER ||
	       frames->piece == PIECE_BLOCK;
}
