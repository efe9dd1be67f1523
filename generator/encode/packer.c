/*
 * Collects records into chunks, and wraps each compressed chunk in a PERF_RECORD_COMPRESSED or
 * PERF_RECORD_COMPRESSED2. In perf this is zstd_compress_stream_to_records().
 */
#include "generator/encode/packer.h"

#include "format/layouts/record.h"

/* A chunk is small enough to fit one record even if it does not compress at all. */
enum { CHUNK_SIZE = 60000, FRAMING_BOUND = 64 };
/* A ring buffer has at least one page, so a smaller size is a mistake that a text makes. */
enum { SMALLEST_UNPACK_SIZE = 4096 };

void packer_free(struct packer *packer)
{
	ZSTD_freeCCtx(packer->zstd);
	buffer_free(&packer->pending);
}

static size_t chunk_size(const struct packer *packer)
{
	if (packer->unpack_size >= SMALLEST_UNPACK_SIZE && packer->unpack_size < CHUNK_SIZE)
		return packer->unpack_size;
	return CHUNK_SIZE;
}

uint64_t packer_bound(const struct packer *packer, uint64_t size)
{
	return size ? ZSTD_compressBound(size) + (size / chunk_size(packer) + 2) * FRAMING_BOUND
		    : 0;
}

static bool emit_record(struct packer *packer, struct cursor packed, struct error *error)
{
	SCOPED_BUFFER record = { .big_endian = packer->pending.big_endian };

	record_begin(&record, packer->type, 0);
	if (packer->type == RECORD_COMPRESSED2)
		buffer_u64(&record, packer->omits_data_size ? 0 : packed.left);
	buffer_append(&record, packed);
	if (packer->type == RECORD_COMPRESSED2 && !packer->omits_data_size)
		buffer_align(&record, 8);
	/* Three zeros are an empty zstd block. With them the size is never aligned by chance. */
	if (packer->omits_data_size && record.size % 8 == 0 && packer->split <= SPLIT_INSIDE_RECORD)
		buffer_fill(&record, 0, 3);
	return packer->emit(packer->context, record_end(&record), error);
}

static bool compress(struct packer *packer, struct cursor bytes, ZSTD_EndDirective ending,
		     ZSTD_outBuffer *out, struct error *error)
{
	ZSTD_inBuffer in = { bytes.at, bytes.left, 0 };

	if (!bytes.left)
		return true;
	if (!packer->zstd) {
		packer->zstd = ZSTD_createCCtx();
		if (!packer->zstd)
			return fail_memory(error);
		ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, packer->level);
	}
	size_t unflushed = ZSTD_compressStream2(packer->zstd, out, &in, ending);

	if (unflushed)
		return fail(error, "zstd failed: %s",
			    ZSTD_isError(unflushed)
				    ? ZSTD_getErrorName(unflushed)
				    : "a compressed chunk is too large for one record");
	return true;
}

/* The number of a chunk's bytes that get a block or a frame of their own. */
static size_t size_of_first_part(const struct packer *packer, struct cursor chunk)
{
	size_t size = 0;

	if (packer->split == SPLIT_INTO_FRAMES)
		size = wire_get(chunk, perf_event_header, size);
	else if (packer->cut == CUT_NEXT)
		size = packer->whole_size;
	return size < chunk.left ? size : chunk.left;
}

static bool pack_chunk(struct packer *packer, struct cursor chunk, struct error *error)
{
	uint8_t bytes[RECORD_MAX_SIZE];
	ZSTD_outBuffer out = { bytes, sizeof(bytes), 0 };
	ZSTD_EndDirective ending = packer->split == SPLIT_INTO_FRAMES ? ZSTD_e_end : ZSTD_e_flush;
	struct cursor first = cursor_take(&chunk, size_of_first_part(packer, chunk));

	if (packer->cut == CUT_DONE)
		return true;
	if (!compress(packer, first, ending, &out, error))
		return false;
	size_t first_size = out.pos;

	if (!compress(packer, chunk, ending, &out, error))
		return false;
	if (packer->cut == CUT_NEXT) {
		packer->whole_size -= first.left;
		out.pos -= (out.pos - first_size) / 2;
		if (chunk.left)
			packer->cut = CUT_DONE;
	}
	/* Neither a frame nor a block can begin with all bits set. */
	if (packer->spoil)
		bytes[0] = 0xff;
	packer->spoil = false;
	struct cursor packed = cursor_over(bytes, out.pos, false);

	if (packer->split == SPLIT_INSIDE_BLOCK &&
	    !emit_record(packer, cursor_take(&packed, packed.left / 2), error))
		return false;
	return emit_record(packer, packed, error);
}

bool packer_flush(struct packer *packer, struct error *error)
{
	struct cursor pending = buffer_view(&packer->pending);

	if (pending.overrun)
		return fail_memory(error);
	packer->pending.size = 0;
	/*
	 * Records are aligned, so four bytes past a multiple of 8 is inside one. perf splits a
	 * record in this way where its ring buffer wraps.
	 */
	if (packer->split == SPLIT_INSIDE_RECORD && pending.left > 16 &&
	    !pack_chunk(packer, cursor_take(&pending, pending.left / 16 * 8 + 4), error))
		return false;
	while (pending.left) {
		size_t size = pending.left < chunk_size(packer) ? pending.left : chunk_size(packer);

		if (!pack_chunk(packer, cursor_take(&pending, size), error))
			return false;
	}
	return true;
}

void packer_cut_next_block(struct packer *packer)
{
	packer->cut = CUT_NEXT;
	packer->whole_size = packer->pending.size;
}

bool packer_put(struct packer *packer, struct cursor bytes, struct error *error)
{
	if (packer->pending.size + bytes.left > chunk_size(packer) && !packer_flush(packer, error))
		return false;
	buffer_append(&packer->pending, bytes);
	return true;
}
