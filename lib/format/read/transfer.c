/*
 * The bytes alone can suggest a text-mode transfer, but a small recording can contain any bytes by
 * chance. So this reads the records twice, as they are stored and with the change undone, and
 * compares the results.
 */
#include "format/read/transfer.h"

#include <errno.h>
#include <inttypes.h>

#include "format/read/header.h"
#include "format/read/inspect.h"
#include "format/read/returns.h"
#include "format/read/stream.h"
#include "support/scoped.h"
#include "support/utf8.h"

/* So many characters beyond ASCII, and no byte that is none, make a recording look like UTF-8. */
enum { TELLING_CHARACTERS = 4 };

struct line_ends {
	uint64_t count, first;
	/* The fewest carriage returns before a line feed, and those at the end of what was seen. */
	unsigned int fewest_returns, returns;
};

#define NO_LINE_ENDS ((struct line_ends){ .fewest_returns = MOST_RETURNS })

/* Stops at the first line feed that stands alone, which in most recordings comes at once. */
static void count_line_ends(struct line_ends *ends, struct cursor bytes, uint64_t offset)
{
	for (; bytes.left && ends->fewest_returns; offset++) {
		uint8_t byte = cursor_u8(&bytes);

		if (byte == '\n' && !ends->count++)
			ends->first = offset;
		if (byte == '\n' && ends->returns < ends->fewest_returns)
			ends->fewest_returns = ends->returns;
		if (byte != '\r')
			ends->returns = 0;
		else if (ends->returns < MOST_RETURNS)
			ends->returns++;
	}
}

static bool survey_line_ends(const struct input *input, struct line_ends *ends, struct error *error)
{
	SCOPED(window_free) struct window window = { 0 };

	if (!window_init(&window, false, 0, error))
		return false;
	while (ends->fewest_returns && window.end < input->size) {
		if (!window_fill(&window, input, 1, UINT64_MAX, error))
			return false;
		count_line_ends(ends, window.unread, window_offset(&window));
		cursor_skip(&window.unread, window.unread.left);
	}
	return true;
}

static bool looks_like_utf8(struct cursor start)
{
	size_t count = 0;

	/* The last character may be cut. */
	while (start.left >= 4) {
		uint32_t code = utf8_next(&start);

		if (code == UTF8_INVALID)
			return false;
		if (code >= 0x80)
			count++;
	}
	return count >= TELLING_CHARACTERS;
}

bool transfer_is_suspected(struct cursor start)
{
	struct line_ends ends = NO_LINE_ENDS;

	count_line_ends(&ends, start, 0);
	return (ends.count && ends.fewest_returns) || looks_like_utf8(start);
}

/* How well an input reads. */
struct trial {
	uint64_t flaws, samples;
	/* The bytes of a file that follow the last of its sections. */
	uint64_t excess;
	struct as_stored seen;
};

static uint64_t bytes_after_features(const struct recording *recording)
{
	uint64_t end = recording->data.offset + recording->data.size;

	for (size_t i = 0; i < recording->feature_count; i++) {
		struct section section = recording->features[i].section;

		if (section.offset + section.size > end)
			end = section.offset + section.size;
	}
	return recording->input.size > end ? recording->input.size - end : 0;
}

/* Takes the records as they are stored, until it has the first whose header has been hit. */
static void watch_first_return(struct as_stored *seen, const struct recording *recording,
			       const struct record *record)
{
	if (record->wrapper)
		return;
	if (record->place.offset + RECORD_HEADER_SIZE > seen->first_return) {
		seen->offset = record->place.offset;
		seen->header = (struct record_header){ record->type, 0, record->size };
		return;
	}
	bool is_harmless = record->type != RECORD_SAMPLE && record->type != RECORD_ATTR &&
			   !record_is_compressed(record->type) && !record->payload;

	if (record->place.offset + record->size + record->payload > seen->first_return)
		seen->spoils_content = !is_harmless || recording->findings.state != STATE_INTACT;
}

static bool features_are_outside(const struct recording *recording)
{
	for (size_t i = 0; i < recording->feature_count; i++)
		if (recording->features[i].health != HEALTH_OUTSIDE)
			return false;
	return true;
}

static bool read_records(struct recording *recording, struct trial *trial, struct error *error)
{
	SCOPED(stream_close) struct stream stream = { 0 };
	struct record record;
	enum step step;

	if (!stream_open(&stream, recording, 0, error))
		return false;
	stream.stops_at_damage = true;
	while ((step = stream_next(&stream, &record, error)) == STEP_RECORD) {
		if (!inspect_record(recording, &record, error))
			return false;
		if (record.type == RECORD_SAMPLE && record_is_readable(&record))
			trial->samples++;
		if (!record_kind(record.type))
			trial->flaws++;
		if (!trial->seen.offset)
			watch_first_return(&trial->seen, recording, &record);
	}
	return step == STEP_END;
}

/* Reads the recording's input, without `returns` carriage returns, as a recording of its own. */
static bool try_reading(const struct recording *original, unsigned int returns, struct trial *trial,
			struct error *error)
{
	SCOPED(recording_release) struct recording *recording = recording_new(NULL);

	if (!recording)
		return fail_memory(error);
	recording->mode = original->mode;
	recording->big_endian = original->big_endian;
	recording->input = original->input;
	recording->input.fd = dup(original->input.fd);
	if (recording->input.fd < 0)
		return fail_errno(error, "cannot open %s again", original->input.name);
	if (returns && !returns_remove(&recording->input, returns, error))
		return false;
	if (!header_read(recording, error))
		return false;
	trial->seen.size = recording->input.size;
	trial->seen.has_records = recording->has_records;
	trial->seen.features_are_outside = features_are_outside(recording);
	if (recording->has_records && !read_records(recording, trial, error))
		return false;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		trial->flaws += recording->findings.by_cause[cause].count;
	trial->excess = bytes_after_features(recording);
	return true;
}

static bool reads_better(const struct trial *trial, const struct trial *other)
{
	if (trial->seen.has_records != other->seen.has_records)
		return trial->seen.has_records;
	if (trial->samples != other->samples)
		return trial->samples > other->samples;
	if (trial->flaws != other->flaws)
		return trial->flaws < other->flaws;
	return trial->excess < other->excess;
}

static bool undo_terminal(struct recording *recording, struct line_ends ends, struct error *error)
{
	struct trial stored = { .seen.first_return = ends.first - ends.fewest_returns };

	if (!try_reading(recording, 0, &stored, error))
		return false;
	struct trial best = stored;

	for (unsigned int returns = 1; returns <= ends.fewest_returns; returns++) {
		struct trial restored = { 0 };

		if (!try_reading(recording, returns, &restored, error))
			return false;
		if (reads_better(&restored, &best)) {
			best = restored;
			recording->added_returns = returns;
		}
	}
	if (!recording->added_returns)
		return true;
	recording->as_stored = stored.seen;
	recording->as_stored.first_return = ends.first - recording->added_returns;
	findings_add(&recording->findings, CAUSE_THROUGH_TERMINAL,
		     (struct place){ 0, recording->as_stored.first_return },
		     "%" PRIu64 " bytes were added", ends.count * recording->added_returns);
	return returns_remove(&recording->input, recording->added_returns, error);
}

bool transfer_examine(struct recording *recording, struct error *error)
{
	struct line_ends ends = NO_LINE_ENDS;

	if (looks_like_utf8(recording->head.unread)) {
		struct trial trial = { 0 };

		if (!try_reading(recording, 0, &trial, error))
			return false;
		if (trial.flaws && !trial.samples) {
			recording_reject(recording, CAUSE_REENCODED, 0, "%s", "UTF-8");
			return true;
		}
	}
	if (!survey_line_ends(&recording->input, &ends, error))
		return false;
	if (!ends.count || !ends.fewest_returns)
		return true;
	return undo_terminal(recording, ends, error);
}
