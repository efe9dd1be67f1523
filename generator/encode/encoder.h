/*
 * Takes records from any source and writes one encoding of them: spread over
 * files, compressed, mixed with unknown records, or damaged.
 */
#ifndef GENERATOR_ENCODE_ENCODER_H
#define GENERATOR_ENCODE_ENCODER_H

#include "generator/encode/packer.h"
#include "generator/encode/truth.h"
#include "generator/encode/unknowns.h"

/* The recipe's choices, once the source has settled those left open. */
struct encoding {
	struct container container;
	enum compression compression;
	enum split split;
	/* Samples that the source means to send. */
	uint64_t planned_samples;
};

/* One file that records go to. */
struct encoder_file {
	struct encoder *encoder;
	size_t sink;
	struct packer packer;
	/* The next stored record is the one to cut; from then on, or after spoiled zstd, samples
	 * are lost. */
	bool cut_next, losing;
};

struct encoder {
	const struct recipe *recipe;
	struct encoding encoding;
	struct truth *truth;
	struct writer writer;
	struct unknowns unknowns;
	struct encoder_file *files;
	/* Where the last sample went, which the records after it follow. NULL before the first. */
	struct encoder_file *current;
	uint64_t samples_taken;
	/* The type of the record that hides or compresses the last sample, or zero. */
	uint32_t sample_wrapper;
};

/* Applies the recipe's explicit choices over the defaults in `encoding`. */
bool encoding_settle(struct encoding *encoding, const struct recipe *recipe,
		     const struct release *release, struct error *error);

/* On failure too, the encoder must be closed. */
bool encoder_open(struct encoder *encoder, const struct recipe *recipe,
		  const struct encoding *encoding, struct description *description,
		  struct truth *truth, struct progress *progress, struct error *error);
void encoder_close(struct encoder *encoder);
bool encoder_put(struct encoder *encoder, struct cursor record, struct error *error);
/* Bytes beyond the header.size of the record just put. */
bool encoder_put_payload(struct encoder *encoder, struct cursor bytes, struct error *error);
/* Whether `size` more bytes of records leave the whole within --max-size. */
bool encoder_has_room(struct encoder *encoder, uint64_t size, bool *has_room, struct error *error);
bool encoder_finish(struct encoder *encoder, struct error *error);

#endif
