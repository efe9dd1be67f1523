/*
 * An encoding with every choice made. A source fills it with its own defaults, and then lets the
 * user's options override them.
 */
#ifndef GENERATOR_ENCODE_ENCODING_H
#define GENERATOR_ENCODE_ENCODING_H

#include "format/write/writer.h"
#include "generator/encode/options.h"

enum { DEFAULT_DATA_FILES = 3 };

struct encoding {
	struct container container;
	enum compression compression;
	enum split split;
	/* The source decides whether there is a HEADER_COMPRESSED, so the encoder adds none. */
	bool leaves_compressed_feature;
	/* The comp_mmap_len that the source states, or zero. */
	uint32_t unpack_size;
	/*
	 * The number of samples that the source means to send. Damage and unknown records are
	 * placed by it.
	 */
	uint64_t planned_samples;
};

/* The part of encoding_settle() that decides the mode and the files. It can be repeated. */
void encoding_choose_container(struct container *container, const struct encoding_options *options);
/*
 * Applies the options that were given, and fails if the result cannot be written. `release`
 * decides what `--compress auto` means, and may be NULL.
 */
bool encoding_settle(struct encoding *encoding, const struct encoding_options *options,
		     const struct release *release, struct error *error);

#endif
