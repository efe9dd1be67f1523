/* The damage keeps the header that perf would see there, since the models go by that. */
#include "format/read/stray.h"

#include <inttypes.h>

#include "format/read/resync.h"
#include "format/read/sniff.h"

/* How much more than one record is kept in view during a search. */
enum { SEARCH_STEP = 4096 };
enum { MOST_LOST_BYTES = 4 };

static bool fill(struct stream *stream, size_t wanted, struct error *error)
{
	return window_fill(&stream->window, &stream->input, wanted, stream->limit, error);
}

static void note_text(struct stream *stream, struct record *record, enum cause cause)
{
	record->flaw = cause;
	findings_add(&stream->recording->findings, cause, record->place, "%" PRIu64 " bytes",
		     window_offset(&stream->window) - record->place.offset);
}

/*
 * Steps over text in a pipe. A record's type is below 256, so its second byte is zero if
 * little-endian, and its first if big-endian. Text has no zero, so the first marks the next record.
 */
static bool skip_inserted_text(struct stream *stream, struct record *record, struct error *error)
{
	struct cursor *unread = &stream->window.unread;

	if (!fill(stream, RECORD_MAX_SIZE, error))
		return false;
	size_t zero = cursor_find(*unread, "", 1);

	record->exceeds_input = unread->left < record->size;
	if (zero == SIZE_MAX)
		cursor_skip(unread, unread->left);
	else
		cursor_skip(unread, unread->big_endian ? zero : zero - 1);
	note_text(stream, record, CAUSE_TEXT_IN_STREAM);
	return true;
}

/* Steps over text in a file, and over the rest of the last record that it has hit. */
static bool skip_overwritten(struct stream *stream, struct record *record, struct error *error)
{
	struct cursor *unread = &stream->window.unread;
	size_t found = SIZE_MAX;

	cursor_skip(unread, 1);
	do {
		if (!fill(stream, RECORD_MAX_SIZE + SEARCH_STEP, error))
			return false;
		bool is_last = unread->left < RECORD_MAX_SIZE + SEARCH_STEP;
		size_t span = is_last ? unread->left : unread->left - RECORD_MAX_SIZE;

		found = resync_find(&stream->recording->events, *unread, span);
		cursor_skip(unread, found == SIZE_MAX ? span : found);
	} while (found == SIZE_MAX && unread->left);
	stream->is_overwritten = true;
	note_text(stream, record, CAUSE_OVERWRITTEN);
	return true;
}

/* Output begins at offset 0, so its last line can end inside the first record's header. */
static bool is_end_of_output(const struct stream *stream, const struct record *record)
{
	struct cursor unread = stream->window.unread;
	size_t line = cursor_find(cursor_take(&unread, RECORD_HEADER_SIZE), "\n", 1);

	if (record->place.part || record->place.offset != stream->recording->data.offset)
		return false;
	return record->type > UINT8_MAX && line != SIZE_MAX &&
	       line < sniff_text_length(stream->window.unread);
}

/* Whether a sound header leads to a record in whose last bytes text begins. */
static bool runs_into_text(const struct stream *stream, const struct record *record)
{
	return sniff_is_output(cursor_from(stream->window.unread, record->size)) &&
	       sniff_text_length(cursor_from(stream->window.unread, record->size - 1)) > 0;
}

/* The table's first entry points right behind the table, which no record's header does. */
static bool is_feature_table(const struct stream *stream, const struct record *record)
{
	uint64_t first = wire_get(stream->window.unread, perf_file_section, offset);
	uint64_t size = first - record->place.offset;

	return size && size <= (uint64_t)FEATURE_BITS * SECTION_SIZE && size % SECTION_SIZE == 0;
}

/* Had a byte been lost before it, the record would not end just where the records do. */
static bool is_last_record(const struct stream *stream, const struct record *record)
{
	uint64_t end = record->place.offset + record->size;

	return end == stream->limit || end == stream->input.size;
}

/*
 * Looks whether the records go on a little before this place, with a line feed before them, but
 * nowhere a carriage return before a line feed.
 */
static bool seek_lost_byte(struct stream *stream, struct record *record, struct error *error)
{
	SCOPED_BUFFER bytes = { .big_endian = stream->recording->big_endian };
	uint64_t here = record->place.offset;
	uint64_t passed = stream->part ? here : here - stream->recording->data.offset;
	uint64_t left = stream->input.size - here;
	size_t before = passed < RECORD_MAX_SIZE ? passed : RECORD_MAX_SIZE;
	size_t after = left < RECORD_MAX_SIZE ? left : RECORD_MAX_SIZE;

	stream->has_sought_lost_byte = true;
	if (!input_load(&stream->input, here - before, before + after, &bytes, error))
		return false;
	struct cursor view = buffer_view(&bytes);

	if (cursor_find(view, "\n", 1) >= before || cursor_find(view, "\r\n", 2) != SIZE_MAX)
		return true;
	for (size_t lost = 1; lost <= MOST_LOST_BYTES && lost < before; lost++) {
		if (!resync_is_at_records(&stream->recording->events,
					  cursor_from(view, before - lost)))
			continue;
		/* There is no telling which line feed it was, so the record cannot be mended. */
		stream->ended = true;
		record->flaw = CAUSE_LOST_BYTE;
		record->exceeds_input = left < record->size;
		findings_add(&stream->recording->findings, CAUSE_LOST_BYTE, record->place,
			     "the next one begins at %" PRIu64, here - lost);
		break;
	}
	return true;
}

/* The input has been restored, so this only shows the models where perf loses its way. */
static void hand_out_terminal(struct stream *stream, struct record *record)
{
	const struct as_stored *stored = &stream->recording->as_stored;

	stream->owes_terminal = false;
	record->flaw = CAUSE_THROUGH_TERMINAL;
	record->type = stored->header.type;
	record->size = stored->header.size;
	record->exceeds_input = stored->size - stored->offset < record->size;
}

static bool examine_odd_header(struct stream *stream, struct record *record, struct error *error)
{
	const struct recording *recording = stream->recording;
	struct cursor unread = stream->window.unread;

	if (recording->mode == MODE_PIPE && sniff_header_is_text(unread))
		return skip_inserted_text(stream, record, error);
	if (recording->mode != MODE_PIPE &&
	    (sniff_is_output(unread) || is_end_of_output(stream, record)))
		return skip_overwritten(stream, record, error);
	if (recording->header_is_lost && !stream->part && is_feature_table(stream, record)) {
		stream->ended = true;
		return true;
	}
	if (stream->has_sought_lost_byte || stream->after_unknown || input_is_pipe(&stream->input))
		return true;
	return is_last_record(stream, record) || seek_lost_byte(stream, record, error);
}

bool stray_examine(struct stream *stream, struct record *record, struct error *error)
{
	uint64_t end = record->place.offset + record->size;

	if (stream->owes_terminal && end > stream->recording->as_stored.first_return) {
		hand_out_terminal(stream, record);
		return true;
	}
	if (stream->window.unread.left < RECORD_HEADER_SIZE)
		return true;
	if (!record_kind(record->type) || record->size < RECORD_HEADER_SIZE)
		return examine_odd_header(stream, record, error);
	if (!stream->is_overwritten)
		return true;
	if (!fill(stream, record->size + 2 * RECORD_HEADER_SIZE, error))
		return false;
	if (runs_into_text(stream, record))
		return skip_overwritten(stream, record, error);
	return true;
}
