/*
 * Keeps assembled records in a temporary file until the whole text has been read. A file's
 * features come last in its text but first in a pipe, and a mistake on the last line must leave no
 * output, not even on standard output.
 */
#ifndef GENERATOR_ASSEMBLE_SPOOL_H
#define GENERATOR_ASSEMBLE_SPOOL_H

#include "generator/encode/encoder.h"
#include "support/window.h"

struct spool {
	struct sink sink;
	/* For reading back. */
	struct input input;
	struct window window;
};

struct spooled_record {
	/* Valid until the spool is read again. */
	struct cursor bytes;
	struct placement placement;
	/* How many bytes spool_payload() has for it. */
	uint64_t payload_size;
};

/* A spool must be closed even if this fails. */
bool spool_open(struct spool *spool, struct progress *progress, struct error *error);
void spool_close(struct spool *spool);
bool spool_put(struct spool *spool, struct cursor record, struct cursor payload,
	       struct placement placement, struct error *error);

/* Ends the writing, and goes back to the first record. */
bool spool_rewind(struct spool *spool, bool big_endian, struct error *error);
bool spool_has_more(const struct spool *spool);
bool spool_next(struct spool *spool, struct spooled_record *record, struct error *error);
/* Takes the next piece of a payload, of at most `most` bytes. */
bool spool_payload(struct spool *spool, uint64_t most, struct cursor *piece, struct error *error);

#endif
