/* Drives ZSTD_decompressStream(), as zstd_decompress_stream() does in perf. */
#include "format/read/unpack.h"

#include <zstd_errors.h>

#include "format/read/limits.h"

void unpacker_free(struct unpacker *unpacker)
{
	ZSTD_freeDCtx(unpacker->zstd);
	window_free(&unpacker->window);
	*unpacker = (struct unpacker){ 0 };
}

bool unpacker_feed(struct unpacker *unpacker, struct cursor packed, struct error *error)
{
	if (!unpacker->zstd) {
		unpacker->zstd = ZSTD_createDCtx();
		if (!unpacker->zstd)
			return fail_memory(error);
		ZSTD_DCtx_setParameter(unpacker->zstd, ZSTD_d_windowLogMax, LIMIT_ZSTD_WINDOW_LOG);
		if (!window_init(&unpacker->window, packed.big_endian, 0, error))
			return false;
	}
	unpacker->packed = (ZSTD_inBuffer){ packed.at, packed.left, 0 };
	unpacker->frames_fed = zstd_frames_follow(&unpacker->frames, packed);
	unpacker->yield = 0;
	unpacker->drained = packed.overrun;
	if (packed.overrun)
		unpacker->complaint = "the record is too small to hold its data_size field";
	return true;
}

bool unpacker_fill(struct unpacker *unpacker, size_t wanted, struct error *error)
{
	while (unpacker->window.unread.left < wanted && !unpacker->drained) {
		ZSTD_outBuffer out = { 0 };

		out.dst = window_make_room(&unpacker->window, &out.size);
		size_t result = ZSTD_decompressStream(unpacker->zstd, &out, &unpacker->packed);

		if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
			return fail_memory(error);
		if (ZSTD_isError(result)) {
			unpacker->window_too_large = ZSTD_getErrorCode(result) ==
						     ZSTD_error_frameParameter_windowTooLarge;
			unpacker->complaint = ZSTD_getErrorName(result);
			unpacker->drained = true;
			break;
		}
		window_extend(&unpacker->window, out.pos);
		unpacker->yield += out.pos;
		if (unpacker->yield > unpacker->largest_yield)
			unpacker->largest_yield = unpacker->yield;
		unpacker->drained =
			unpacker->packed.pos == unpacker->packed.size && out.pos < out.size;
		if (!progress_check(unpacker->progress, error))
			return false;
	}
	return true;
}
