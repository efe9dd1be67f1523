/*
 * What the generator knows about the recording that it wrote. This is the expected answer that
 * readers are judged against, and what `--json` prints.
 */
#ifndef GENERATOR_ENCODE_TRUTH_H
#define GENERATOR_ENCODE_TRUTH_H

#include "format/history/rows_used.h"
#include "format/layouts/mode.h"
#include "format/read/feature.h"
#include "format/write/writer.h"
#include "generator/encode/options.h"
#include "support/json_stream.h"

enum { MOST_FUNCTIONS = 8 };

struct truth {
	/* The file is no recording but a jitdump, and only `big_endian` is known of it. */
	bool is_jitdump;
	struct rows_used used;
	/* The writer broke a rule of the format. */
	bool malformed;
	/* The file was cut, left unfinished, or corrupted after it was written. */
	bool damaged;
	/* The file holds a record or feature that no release knows. */
	bool has_unknown;
	/*
	 * The samples that can be read, those inside an unknown record, and those lost to damage.
	 */
	uint64_t samples, hidden_samples, lost_samples;
	uint64_t records[RECORD_TYPE_END], unknown_records;
	/* For a synthetic profile, the readable samples by function. */
	struct function_count {
		const char *name;
		uint64_t samples;
	} functions[MOST_FUNCTIONS];
	/* From truth_note_output(). */
	enum mode mode;
	enum compression compression;
	bool big_endian;
	uint64_t *file_sizes;
	size_t file_count;
};

void truth_free(struct truth *truth);
void truth_count_record(struct truth *truth, uint32_t type);
/* Checks a record that was built from text, which may be malformed or newer than any release. */
void truth_judge_record(struct truth *truth, const struct events *events, struct cursor record);
/* `facts` holds what earlier features have stated, and gains what this one does. */
void truth_judge_feature(struct truth *truth, uint64_t id, struct cursor content,
			 struct feature_facts *facts);
/* Adds what follows from a finished writer: its features, its own records and its files. */
bool truth_note_output(struct truth *truth, const struct writer *writer,
		       enum compression compression, struct error *error);
/* Adds its keys to the object that is open. */
void truth_add_to_json(const struct truth *truth, struct json_stream *json);

static inline void truth_uses(struct truth *truth, enum row_id row)
{
	truth->used.rows[row] = true;
}

#endif
