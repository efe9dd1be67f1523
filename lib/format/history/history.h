/*
 * The history of the format and of perf's reader, as a table with one row for each change
 * (history.def). A release is the set of rows that are in force in it, so a backport or a build
 * option is one row switched on or off.
 */
#ifndef FORMAT_HISTORY_HISTORY_H
#define FORMAT_HISTORY_HISTORY_H

#include <stddef.h>

#include "format/layouts/wire.h"
#include "support/error.h"

enum row_id {
#define ROW(id, ...) ROW_##id,
#include "format/history/history.def"
#undef ROW
	ROW_COUNT
};

/* What a row's `value` means. Every kind except KIND_WRITER changes how perf reads. */
enum row_kind {
	KIND_RECORD,	/* a record type */
	KIND_FEATURE,	/* a feature id */
	KIND_ATTR_SIZE, /* a size in bytes */
	KIND_FLAG,	/* from here: a mask over one word of the attr */
	KIND_AUX_ACTION,
	KIND_SAMPLE_TYPE,
	KIND_READ_FORMAT,
	KIND_BRANCH_TYPE,
	KIND_READER, /* from here: no value */
	KIND_WRITER,
	KIND_BUILD,
};

struct row {
	const char *name;
	enum row_kind kind;
	uint64_t value;
	const char *first, *ended, *backports, *certainty, *summary;
	/* NULL where it is not known. */
	const char *commit;
};

extern const struct row history[ROW_COUNT];
/*
 * The record types and features that PERFCOMPAT_WITHOUT_ROWS names. They have no layout and no
 * release knows them, since a patch on an older tree has given their numbers another meaning.
 */
extern bool history_is_without[ROW_COUNT];
extern const char *const row_kind_names[];
/* Every series that the table covers, oldest first, ending with NULL. */
extern const char *const history_series[];
/* The builds whose models a real binary has checked, ending with NULL. */
extern const char *const history_checked_builds[];

/* The words of an attr in which every new capability takes a bit. */
struct attr_bits {
	uint64_t flags, aux_action, sample_type, read_format, branch_type;
};

/* The bits that are older than every series of the table, and so have no row. */
#define ANCIENT_FLAGS (BIT(28) - 1)
#define ANCIENT_SAMPLE_TYPE (BIT(19) - 1)
#define ANCIENT_READ_FORMAT (BIT(4) - 1)
#define ANCIENT_BRANCH_TYPE (BIT(17) - 1)

struct release {
	char name[128];
	uint64_t version;
	bool is_reference;
	bool rows[ROW_COUNT];
	/* The rest follows from the rows. */
	bool records[RECORD_TYPE_END], features[FEATURE_ID_END];
	uint32_t last_record, last_feature, attr_size;
	struct attr_bits bits;
};

/* Parses `reference` or a version, with rows switched after commas: "6.15,+skip-unknown". */
bool release_parse(const char *text, struct release *release, struct error *error);
/* The release that knows every row of the table. */
const struct release *release_reference(void);
/*
 * Whether the test suite compares this release's model with a real binary that has the same rows.
 */
bool release_is_checked(const struct release *release);
/* Whether the release is newer than the newest series of the table. */
bool release_is_beyond_history(const struct release *release);
bool release_is_before(const struct release *release, const char *version);
/* Orders two versions of the table; a missing point release counts as zero. */
int history_compare_versions(const char *left, const char *right);
/* The word of `bits` that rows of this kind describe, or NULL. */
uint64_t *attr_bits_word(struct attr_bits *bits, enum row_kind kind);

static inline bool release_has(const struct release *release, enum row_id row)
{
	return release->rows[row];
}

/* The id with which it ends a pipe's features, or zero. */
static inline uint32_t release_end_marker(const struct release *release)
{
	return release->rows[ROW_END_MARKER] ? release->last_feature + 1 : 0;
}

static inline bool release_knows_record(const struct release *release, uint32_t type)
{
	return type < RECORD_TYPE_END && release->records[type];
}

static inline bool release_knows_feature(const struct release *release, uint64_t id)
{
	return id < FEATURE_ID_END && release->features[id];
}

#endif
