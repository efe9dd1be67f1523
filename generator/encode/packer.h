/*
 * Compresses records as perf does: one zstd stream per file, never ended, flushed
 * into compressed records without regard to where the inner records end.
 */
#ifndef GENERATOR_ENCODE_PACKER_H
#define GENERATOR_ENCODE_PACKER_H

#include <zstd.h>

#include "format/write/writer.h"
#include "generator/encode/options.h"

/* The comp_mmap_len that perf states with its default ring buffer: 129 pages. */
enum { UNPACK_SIZE = 528384 };

struct packer {
	/* RECORD_COMPRESSED or RECORD_COMPRESSED2. */
	uint32_t type;
	int level;
	enum split split;
	/* The most that one compressed record may unpack to, or zero for no limit. */
	uint32_t unpack_size;
	/* Takes each finished compressed record. */
	bool (*emit)(void *context, struct cursor record, struct error *error);
	void *context;
	/* Corrupt the next zstd block, for --damage zstd. */
	bool spoil;
	/* Leave data_size zero and the record unpadded, for --damage data-size. */
	bool omits_data_size;
	/* For --damage cut-block: only `whole_size` pending bytes get a whole block. */
	enum { CUT_NEVER, CUT_NEXT, CUT_DONE } cut;
	size_t whole_size;

	ZSTD_CCtx *zstd;
	struct buffer pending;
};

void packer_free(struct packer *packer);
bool packer_put(struct packer *packer, struct cursor bytes, struct error *error);
/* What is put from now on goes into a block that lacks its second half, or nowhere. */
void packer_cut_next_block(struct packer *packer);
/* Compresses and emits all that is pending. */
bool packer_flush(struct packer *packer, struct error *error);
/* The most that `size` bytes can become, framing included. */
uint64_t packer_bound(const struct packer *packer, uint64_t size);

#endif
