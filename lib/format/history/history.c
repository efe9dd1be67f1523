/*
 * Works out from a version which rows of history.def are in force, and from those rows which
 * record types, features and attr bits the release knows.
 */
#include "format/history/history.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct row history[ROW_COUNT] = {
#define ROW(id, ...) { __VA_ARGS__ },
#include "format/history/history.def"
#undef ROW
};

const char *const row_kind_names[] = {
	"record",      "feature",     "attr-size", "flag",   "aux-action", "sample-type",
	"read-format", "branch-type", "reader",	   "writer", "build",
};

const char *const history_series[] = { HISTORY_SERIES, NULL };

const char *const history_checked_builds[] = {
#include "format/history/checked.def"
	NULL,
};

static const struct attr_bits ancient_bits = {
	.flags = ANCIENT_FLAGS,
	.sample_type = ANCIENT_SAMPLE_TYPE,
	.read_format = ANCIENT_READ_FORMAT,
	.branch_type = ANCIENT_BRANCH_TYPE,
};

/* A version is three 16-bit numbers in one word, so that it compares as an integer. */
enum { POINT_BITS = 16, NEWEST_POINT = 0xffff };

static uint64_t series_of(uint64_t version)
{
	return version >> POINT_BITS;
}

/* Advances `*text` over one number of a version. Returns false if there is none. */
static bool scan_number(const char **text, bool after_dot, unsigned long *number)
{
	const char *digits = *text;
	char *end;

	if (after_dot) {
		if (*digits != '.')
			return false;
		digits++;
	}
	if (!isdigit((unsigned char)*digits))
		return false;
	*number = strtoul(digits, &end, 10);
	*text = end;
	return true;
}

/* Advances `*text` over MAJOR.MINOR[.POINT] and returns that version, or zero if there is none. */
static uint64_t scan_version(const char **text, uint64_t missing_point)
{
	unsigned long major, minor, point;

	if (!scan_number(text, false, &major) || !scan_number(text, true, &minor))
		return 0;
	if (!scan_number(text, true, &point))
		point = missing_point;
	if (major > NEWEST_POINT || minor > NEWEST_POINT || point > NEWEST_POINT)
		return 0;
	return ((uint64_t)major << POINT_BITS | minor) << POINT_BITS | point;
}

static uint64_t version_of(const char *text)
{
	return scan_version(&text, 0);
}

int history_compare_versions(const char *left, const char *right)
{
	uint64_t first = version_of(left), second = version_of(right);

	if (first == second)
		return 0;
	return first < second ? -1 : 1;
}

/* `backports` lists stable releases, with spaces between them. */
static bool has_backport(const char *backports, uint64_t version)
{
	for (uint64_t point; (point = scan_version(&backports, 0));) {
		if (series_of(point) == series_of(version) && version >= point)
			return true;
		if (*backports == ' ')
			backports++;
	}
	return false;
}

/* A backport carries a row's last transition: its end if it has one, and otherwise its start. */
static bool in_force(enum row_id id, uint64_t version)
{
	/* Each of some sixty models asks about each row, so the versions are parsed only once. */
	static struct {
		uint64_t first, ended;
	} spans[ROW_COUNT];
	const struct row *row = &history[id];

	if (!spans[id].first) {
		spans[id].first = version_of(row->first);
		spans[id].ended = version_of(row->ended);
	}
	bool started = version >= spans[id].first;
	bool backported = *row->backports && has_backport(row->backports, version);

	if (*row->ended)
		return started && version < spans[id].ended && !backported;
	return started || backported;
}

uint64_t *attr_bits_word(struct attr_bits *bits, enum row_kind kind)
{
	switch (kind) {
	case KIND_FLAG:
		return &bits->flags;
	case KIND_AUX_ACTION:
		return &bits->aux_action;
	case KIND_SAMPLE_TYPE:
		return &bits->sample_type;
	case KIND_READ_FORMAT:
		return &bits->read_format;
	case KIND_BRANCH_TYPE:
		return &bits->branch_type;
	default:
		return NULL;
	}
}

static void raise_to(uint32_t *highest, uint64_t value)
{
	if (value > *highest)
		*highest = value;
}

static void derive_from_rows(struct release *release)
{
	release->bits = ancient_bits;
	for (size_t id = 0; id < ROW_COUNT; id++) {
		const struct row *row = &history[id];
		uint64_t *word = attr_bits_word(&release->bits, row->kind);

		if (!release->rows[id])
			continue;
		if (word) {
			*word |= row->value;
		} else if (row->kind == KIND_RECORD) {
			release->records[row->value] = true;
			raise_to(&release->last_record, row->value);
		} else if (row->kind == KIND_FEATURE) {
			release->features[row->value] = true;
			raise_to(&release->last_feature, row->value);
		} else if (row->kind == KIND_ATTR_SIZE) {
			raise_to(&release->attr_size, row->value);
		}
	}
}

/* Returns ROW_COUNT if no row has that name. */
static enum row_id row_named(const char *name, size_t length)
{
	enum row_id id = 0;

	while (id < ROW_COUNT &&
	       (strlen(history[id].name) != length || memcmp(history[id].name, name, length) != 0))
		id++;
	return id;
}

static bool switch_row(struct release *release, const char *text, size_t length,
		       struct error *error)
{
	if (!length || (*text != '+' && *text != '-'))
		return fail(error, "model '%s': write +ROW or -ROW after each comma",
			    release->name);
	enum row_id id = row_named(text + 1, length - 1);

	if (id < ROW_COUNT) {
		release->rows[id] = *text == '+' && !history_is_without[id];
		return true;
	}
	return fail(error,
		    "model '%s': no history row or build option is named '%.*s'; "
		    "'perfcompat-check --history' lists them",
		    release->name, (int)length - 1, text + 1);
}

bool release_parse(const char *text, struct release *release, struct error *error)
{
	static const char reference[] = "reference";
	const char *rest = text;

	*release = (struct release){ .is_reference =
					     strncmp(text, reference, strlen(reference)) == 0 };
	if (snprintf(release->name, sizeof(release->name), "%s", text) >=
	    (int)sizeof(release->name))
		return fail(error, "model '%s...': the name is too long", release->name);
	if (release->is_reference) {
		release->version = UINT64_MAX;
		rest += strlen(reference);
	} else {
		/* A series without a point release means its newest, with every backport. */
		release->version = scan_version(&rest, NEWEST_POINT);
	}
	if (!release->version || (*rest && *rest != ','))
		return fail(error,
			    "model '%s': expected 'reference' or a version such as 6.12, "
			    "6.12.117 or 5.10.223,-zstd",
			    text);
	if (release_is_before(release, history[ROW_RECORD_SAMPLE].first))
		return fail(error, "model '%s': perf began with %s", text,
			    history[ROW_RECORD_SAMPLE].first);

	for (size_t id = 0; id < ROW_COUNT; id++)
		release->rows[id] = in_force(id, release->version) && !history_is_without[id];
	while (*rest == ',') {
		size_t length = strcspn(++rest, ",");

		if (!switch_row(release, rest, length, error))
			return false;
		rest += length;
	}
	derive_from_rows(release);
	return true;
}

bool history_is_without[ROW_COUNT];
static struct release reference_release;

/* `names` has commas between them. Only record types and features can be left out. */
static void leave_out_rows(const char *names)
{
	for (size_t length; *names; names += length + (names[length] == ',')) {
		length = strcspn(names, ",");
		enum row_id id = row_named(names, length);

		if (id < ROW_COUNT && history[id].kind <= KIND_FEATURE)
			history_is_without[id] = true;
	}
}

/* This runs before main(), so the release is a constant to every caller and every thread. */
static __attribute__((constructor)) void build_reference_release(void)
{
	const char *without = getenv("PERFCOMPAT_WITHOUT_ROWS");
	struct error impossible;

	leave_out_rows(without ? without : "");
	release_parse("reference", &reference_release, &impossible);
}

const struct release *release_reference(void)
{
	return &reference_release;
}

static bool read_alike(const struct release *left, const struct release *right)
{
	for (size_t id = 0; id < ROW_COUNT; id++)
		if (history[id].kind != KIND_WRITER && left->rows[id] != right->rows[id])
			return false;
	return true;
}

bool release_is_checked(const struct release *release)
{
	for (const char *const *name = history_checked_builds; *name; name++) {
		struct release build;
		struct error impossible;

		if (series_of(version_of(*name)) == series_of(release->version) &&
		    release_parse(*name, &build, &impossible))
			return read_alike(&build, release);
	}
	return false;
}

bool release_is_beyond_history(const struct release *release)
{
	const char *newest = history_series[COUNT_OF(history_series) - 2];

	return !release->is_reference &&
	       series_of(release->version) > series_of(version_of(newest));
}

bool release_is_before(const struct release *release, const char *version)
{
	return release->version < version_of(version);
}
