/*
 * Everything that the command line can ask of the generator. The encoder and the converter each
 * see only their own part of it.
 */
#ifndef GENERATOR_RECIPE_H
#define GENERATOR_RECIPE_H

#include "generator/convert/options.h"
#include "generator/encode/options.h"

enum aux_records { AUX_RECORDS_NONE, AUX_OVERWRITE_PRESENT, AUX_OVERWRITE_SUPPRESSED };

/* A record or feature by name and layout: "cpu_map:range". */
struct item_request {
	char name[32], layout[32];
	/* For a record, a header.size to force; zero for its own. */
	uint16_t size;
};

struct bit_changes {
	uint64_t set, clear;
};

struct recipe {
	bool json, help, version, list;
	struct encoding_options encoding;
	struct convert_options convert;
	/* The text to assemble, or NULL. */
	const char *assemble;

	/* `writer` is always valid: without --writer it is the oldest series. */
	bool has_writer;
	struct release writer;

	/* The rest describes synthetic records. This names the first option that asked for any. */
	const char *content_option;
	const char *symfs, *samples_to, *added_text;
	uint64_t samples, seed, events, maps;
	uint64_t attr_size, described_attr_size, aux_action, build_id_size, grow;
	bool attr_tail, group, deferred, simd, auxtrace;
	struct bit_changes flags, sample_type, read_format, branch_type;
	int mapping_form, aux_records, tracing_record;
	struct item_request *records, *features, *dropped_features;
	size_t record_count, feature_count, dropped_feature_count;
};

/* Sets every default. The recipe must be freed even if this fails. */
bool recipe_init(struct recipe *recipe, struct error *error);
void recipe_free(struct recipe *recipe);
/* Rejects options that contradict each other, and fills in what follows from the others. */
bool recipe_settle(struct recipe *recipe, struct error *error);

#endif
