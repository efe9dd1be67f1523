/* What the generator knows about what it wrote. */
#ifndef GENERATOR_ENCODE_TRUTH_H
#define GENERATOR_ENCODE_TRUTH_H

#include "format/history/rows_used.h"
#include "support/json_output.h"
#include "support/map.h"

enum { MOST_FUNCTIONS = 8 };

/* One way in which a re-encoded recording differs from its source. */
struct change {
	char text[200];
	/* How many records it befell; zero for a change to the header. */
	uint64_t count;
	bool lossy;
};

struct truth {
	struct rows_used used;
	bool malformed, damaged;
	/* The file holds a record or feature that no release knows. */
	bool has_unknown;
	/* Samples that can be read; those inside an unknown record; those lost to damage. */
	uint64_t samples, hidden_samples, lost_samples;
	uint64_t records[RECORD_TYPE_END], unknown_records;
	/* Of a synthetic profile: readable samples by function. */
	struct function_count {
		const char *name;
		uint64_t samples;
	} functions[MOST_FUNCTIONS];
	struct change *changes;
	size_t change_count;
	struct map change_by_key;
	/* Further keys for the JSON, from when the encoder has finished. */
	json_object *encoding;
};

void truth_free(struct truth *truth);
/* With a key other than zero, further calls with that key only count. */
struct change *truth_change(struct truth *truth, uint64_t key, const char *format, ...)
	PRINTF_LIKE(3);
void truth_print_json(const struct truth *truth, FILE *out);
void truth_print_changes(const struct truth *truth, FILE *out);

static inline void truth_uses(struct truth *truth, enum row_id row)
{
	truth->used.rows[row] = true;
}

#endif
