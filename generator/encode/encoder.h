/*
 * Takes records from any source and writes one encoding of them: spread over files, compressed,
 * mixed with unknown records, or damaged.
 *
 * A source calls encoding_settle(), opens the encoder with its description, puts each record, and
 * finishes. The encoder notes what it wrote in a `struct truth`.
 */
#ifndef GENERATOR_ENCODE_ENCODER_H
#define GENERATOR_ENCODE_ENCODER_H

#include "generator/encode/encoding.h"
#include "generator/encode/packer.h"
#include "generator/encode/statement.h"
#include "generator/encode/truth.h"
#include "generator/encode/unknowns.h"

/* One file that records go to: the main file, or a data.N. Each has its own zstd stream. */
struct encoder_file {
	struct encoder *encoder;
	/* Its index among the writer's sinks. */
	size_t sink;
	struct packer packer;
	/* The file is to be cut at the next record that is stored. */
	bool cut_next;
	/* The file has been damaged, so no reader can reach the samples from here on. */
	bool losing;
};

/* Where a source wants a record to go. A member that is UNSET leaves the choice to the encoder. */
struct placement {
	/* Zero for the main file, and N + 1 for data.N. */
	int sink;
	int compressed;
};

#define PLACEMENT_USUAL ((struct placement){ UNSET, UNSET })

struct encoder {
	const struct encoding_options *options;
	struct encoding encoding;
	struct truth *truth;
	struct statement statement;
	struct writer writer;
	struct unknowns unknowns;
	struct encoder_file *files;
	/* Where the last sample went, which the records after it follow. NULL before the first. */
	struct encoder_file *current;
	uint64_t samples_taken;
	/* The type of the record that hides or compresses the last sample, or zero. */
	uint32_t sample_wrapper;
};

/*
 * Adds the features that follow from the encoding to `description`, which must outlive the
 * encoder. The encoder must be closed even if this fails.
 */
bool encoder_open(struct encoder *encoder, const struct encoding_options *options,
		  const struct encoding *encoding, struct description *description,
		  struct truth *truth, struct progress *progress, struct error *error);
/* Removes the output, unless the encoder was finished. */
void encoder_close(struct encoder *encoder);
/* Takes one whole record, in the description's byte order. */
bool encoder_put(struct encoder *encoder, struct cursor record, struct error *error);
bool encoder_put_at(struct encoder *encoder, struct cursor record, struct placement placement,
		    struct error *error);
/* Takes bytes beyond the header.size of the record just put. */
bool encoder_put_payload(struct encoder *encoder, struct cursor bytes, struct error *error);
/* Says whether `size` more bytes of records leave the whole within --max-size. */
bool encoder_has_room(struct encoder *encoder, uint64_t size, bool *has_room, struct error *error);
/* The same for one record of `size` bytes, its payload included, and for what it brings with it. */
bool encoder_has_room_for_record(struct encoder *encoder, uint64_t size, bool *has_room,
				 struct error *error);
bool encoder_finish(struct encoder *encoder, struct error *error);

#endif
