/*
 * Damage becomes visible only at an invalid header, but has usually begun earlier, inside the
 * previous record. So a record is returned only after the header that follows it has been checked.
 * When damage is returned instead, it carries the header that perf would fail on, because the
 * models predict from that.
 */
#include "format/read/stray.h"

#include <inttypes.h>

#include "format/read/inserted_text.h"
#include "format/read/resync.h"
#include "format/read/sniff.h"

/* How much more than one record is kept in view during a search. */
enum { SEARCH_STEP = 4096 };
enum { MOST_LOST_BYTES = 4 };

/* The view has the same length however the bytes have arrived, and so does each decision. */
static bool look_ahead(struct stream *stream, size_t wanted, struct cursor *view,
		       struct error *error)
{
	if (wanted > WINDOW_SIZE)
		wanted = WINDOW_SIZE;
	if (!window_fill(&stream->window, &stream->input, wanted, stream->limit, error))
		return false;
	*view = stream->window.unread;
	if (view->left > wanted)
		view->left = wanted;
	return true;
}

static struct record_header header_of(struct cursor bytes)
{
	return record_header_read(&bytes);
}

/* A later perf may write any small type. Random bytes make a large one, and a misc as well. */
static bool is_header(struct record_header header)
{
	return header.size >= RECORD_HEADER_SIZE && header.type &&
	       (header.type <= UINT8_MAX || record_is_simpleperf(header.type) || !header.misc);
}

static bool is_usual(struct record_header header)
{
	const struct record_kind *kind = record_kind(header.type);

	return kind && header.size >= RECORD_HEADER_SIZE &&
	       (header.size % 8 == 0 || kind->may_be_unaligned);
}

static bool has_records_inside(const struct stream *stream, struct cursor bytes)
{
	size_t size = header_of(bytes).size;

	return resync_find(&stream->recording->events, cursor_from(bytes, 1), size - 1) != SIZE_MAX;
}

/* Stray bytes can pass for a header of an unknown type, but its size then leads nowhere. */
static bool is_record(const struct stream *stream, struct cursor bytes)
{
	struct record_header header = header_of(bytes);
	struct cursor after = cursor_from(bytes, header.size);
	struct record_header next = header_of(after);

	if (!is_header(header))
		return false;
	if (!after.overrun && after.left < RECORD_HEADER_SIZE)
		return true;
	if (is_header(next) && (next.size % 8 == 0 || record_kind(next.type)))
		return true;
	return !has_records_inside(stream, bytes);
}

/* The table's first entry points right behind the table, which no record's header does. */
static bool is_feature_table(const struct stream *stream, struct cursor bytes, uint64_t offset)
{
	uint64_t size = wire_get(bytes, perf_file_section, offset) - offset;

	if (!stream->open_ended || stream->part || stream->recording->mode == MODE_PIPE)
		return false;
	return size && size <= (uint64_t)FEATURE_BITS * SECTION_SIZE && size % SECTION_SIZE == 0;
}

/* Output begins at offset 0, so its last line can end inside the first record's header. */
static bool is_end_of_output(const struct stream *stream, struct cursor bytes)
{
	struct cursor rest = bytes;
	size_t line = cursor_find(cursor_take(&rest, RECORD_HEADER_SIZE), "\n", 1);

	if (stream->part || window_offset(&stream->window) != stream->recording->data.offset)
		return false;
	return header_of(bytes).type > UINT8_MAX && line < sniff_text_length(bytes);
}

/* Makes `record` the damage that perf meets at the start of `bytes`. */
static void take_stray_header(struct record *record, struct cursor bytes)
{
	struct record_header header = header_of(bytes);

	record->type = header.type;
	record->misc = header.misc;
	record->size = header.size;
	record->exceeds_input = bytes.left < header.size;
}

static void note_text(struct stream *stream, struct record *record, size_t length)
{
	record->flaw = CAUSE_TEXT_IN_STREAM;
	findings_add(&stream->recording->findings, record->flaw, record->place, "%zu bytes",
		     length);
}

/* Moves on to the next sound record, or else to the end of the records. */
static bool seek_record(struct stream *stream, struct error *error)
{
	enum { VIEW_SIZE = RECORD_MAX_SIZE + SEARCH_STEP };
	struct cursor view;

	cursor_skip(&stream->window.unread, 1);
	for (;;) {
		if (!look_ahead(stream, VIEW_SIZE, &view, error))
			return false;
		size_t span = view.left < VIEW_SIZE ? view.left : SEARCH_STEP;
		size_t found = resync_find(&stream->recording->events, view, span);

		cursor_skip(&stream->window.unread, found == SIZE_MAX ? span : found);
		if (found != SIZE_MAX)
			return true;
		if (span == view.left) {
			stream->ended = stream->open_ended;
			return true;
		}
	}
}

/* What the bytes are that stand in place of a header. */
static enum cause cause_of(const struct stream *stream, struct cursor bytes)
{
	struct record_header header = header_of(bytes);

	if (sniff_is_output(bytes) || is_end_of_output(stream, bytes))
		return CAUSE_OVERWRITTEN;
	if (stream->after_unknown)
		return CAUSE_BYTES_BEYOND_SIZE;
	if (!header.size && !cursor_u64_at(bytes, RECORD_HEADER_SIZE) && bytes.left >= 16)
		return CAUSE_ZEROED;
	if (record_kind(header.type) && header.size < RECORD_HEADER_SIZE)
		return CAUSE_BAD_RECORD_SIZE;
	return CAUSE_NO_RECORD;
}

/* Whether the records go on just before the end of this one, which has a line feed but no CR. */
static bool has_lost_byte(const struct stream *stream, struct cursor view, size_t size)
{
	if (cursor_find(view, "\n", 1) >= size || cursor_find(view, "\r\n", 2) != SIZE_MAX)
		return false;
	for (size_t lost = 1; lost <= MOST_LOST_BYTES; lost++)
		if (resync_is_at_records(&stream->recording->events,
					 cursor_from(view, size - lost)))
			return true;
	return false;
}

static void keep_stray_bytes(struct stream *stream, struct record *record)
{
	enum { KEPT_SIZE = 512 };
	struct cursor unread = stream->window.unread;

	stream->stray_bytes.size = 0;
	stream->stray_bytes.big_endian = unread.big_endian;
	buffer_append(&stream->stray_bytes,
		      cursor_take(&unread, unread.left < KEPT_SIZE ? unread.left : KEPT_SIZE));
	record->bytes = buffer_view(&stream->stray_bytes);
}

static bool skip_damage(struct stream *stream, struct record *record, enum cause cause,
			struct error *error)
{
	uint64_t start = window_offset(&stream->window);

	keep_stray_bytes(stream, record);
	if (stream->stops_at_damage)
		stream->ended = true;
	else if (!seek_record(stream, error))
		return false;
	uint64_t length = window_offset(&stream->window) - start;

	record->flaw = cause;
	stream->after_unknown = false;
	/* What was lost may have been a compressed record, on which all later ones build. */
	if (stream->unpacker.zstd)
		stream->unpacker.broken = true;
	stream_count_skipped(stream, length);
	findings_add(&stream->recording->findings, cause, record->place, "%" PRIu64 " bytes",
		     length);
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
	record->follows_spoilt_record = stored->spoils_content;
}

static size_t length_of_inserted_text(const struct stream *stream, struct cursor bytes)
{
	if (stream->recording->mode != MODE_PIPE)
		return 0;
	size_t length = inserted_text_before_record(&stream->recording->events, bytes);

	return length ? length : inserted_text_length(bytes);
}

static bool examine_odd_header(struct stream *stream, struct record *record, struct error *error)
{
	struct cursor view;

	if (!look_ahead(stream, RECORD_MAX_SIZE + SEARCH_STEP, &view, error))
		return false;
	size_t text_length = length_of_inserted_text(stream, view);

	take_stray_header(record, view);
	if (text_length) {
		cursor_skip(&stream->window.unread, text_length);
		note_text(stream, record, text_length);
	} else if (is_feature_table(stream, view, record->place.offset)) {
		stream->ended = true;
	} else if (view.left >= RECORD_HEADER_SIZE &&
		   (!is_record(stream, view) || is_end_of_output(stream, view))) {
		return skip_damage(stream, record, cause_of(stream, view), error);
	}
	return true;
}

/* The data behind the last page can begin with a few zeros of its own. */
static bool is_whole_pages_of_zeros(struct cursor bytes)
{
	enum { MOST_OWN_ZEROS = 64 };
	size_t length = sniff_zeros_length(bytes);

	return length == bytes.left ||
	       (length >= FILE_PAGE_SIZE && length % FILE_PAGE_SIZE < MOST_OWN_ZEROS);
}

/* Zeros that begin in a record's last word look like the top of a small number. */
static bool zeros_may_begin_inside(const struct stream *stream, struct cursor own,
				   struct cursor after)
{
	size_t zeros = own.left - cursor_without_trailing_zeros(own).left;
	uint64_t end = window_offset(&stream->window) + own.left;
	bool was_never_written =
		stream->open_ended && cursor_is_zeros(after) && after.left < RECORD_MAX_SIZE;

	if (!zeros || was_never_written || header_of(after).type)
		return false;
	return end % FILE_PAGE_SIZE != 0 || !is_whole_pages_of_zeros(after);
}

static bool ends_in_text(struct cursor record)
{
	return sniff_is_output(cursor_from(record, record.left - RECORD_HEADER_SIZE));
}

static bool text_leads_on(const struct stream *stream, struct cursor bytes)
{
	cursor_skip(&bytes, inserted_text_length(bytes));
	return bytes.left < RECORD_HEADER_SIZE || is_record(stream, bytes);
}

/* Whether the damage that shows right behind the record may have begun inside it. */
static bool may_be_hit(const struct stream *stream, struct cursor own, struct cursor after)
{
	struct cursor body = own;
	struct record_header header = record_header_read(&body);

	if (!body.left)
		return false;
	if (!resync_record_is_sound(&stream->recording->events, header, body))
		return true;
	switch (cause_of(stream, after)) {
	case CAUSE_OVERWRITTEN:
		if (stream->recording->mode == MODE_PIPE)
			return ends_in_text(own) || !text_leads_on(stream, after);
		return sniff_text_length(cursor_from(own, own.left - 1)) > 0;
	case CAUSE_ZEROED:
		return zeros_may_begin_inside(stream, own, after);
	case CAUSE_BAD_RECORD_SIZE:
		return false;
	default:
		return true;
	}
}

static bool take_out_text(struct stream *stream, struct record *record, struct cursor view)
{
	size_t offset;
	size_t length = inserted_text_inside_record(&stream->recording->events, view, record->size,
						    &offset);

	if (!length)
		return false;
	take_stray_header(record, cursor_from(view, record->size));
	record->place.offset += offset;
	record->follows_spoilt_record = true;
	window_remove(&stream->window, offset, length);
	note_text(stream, record, length);
	return true;
}

/* The record has a usual header, but the next one has not. */
static bool examine_odd_sequel(struct stream *stream, struct record *record, struct error *error)
{
	const struct recording *recording = stream->recording;
	struct cursor view;

	if (!look_ahead(stream, record->size + RECORD_MAX_SIZE + SEARCH_STEP, &view, error))
		return false;
	struct cursor after = view, own = cursor_take(&after, record->size);
	bool leads_to_record = is_record(stream, after);

	if (leads_to_record && header_of(after).size % 8 == 0)
		return true;
	if (recording->mode == MODE_PIPE &&
	    ((inserted_text_before_record(&recording->events, after) && !ends_in_text(own)) ||
	     take_out_text(stream, record, view)))
		return true;
	if (leads_to_record || is_feature_table(stream, after, record->place.offset + own.left))
		return true;
	/* There is no telling which line feed it was, so such a record cannot be mended. */
	bool lacks_byte = has_lost_byte(stream, view, own.left);

	if (!lacks_byte && !may_be_hit(stream, own, after))
		return true;
	take_stray_header(record, after);
	record->follows_spoilt_record = lacks_byte;
	return skip_damage(stream, record, lacks_byte ? CAUSE_LOST_BYTE : cause_of(stream, after),
			   error);
}

/* A header whose size was hit would swallow the records behind it. */
static bool swallows_records(const struct stream *stream, struct cursor bytes)
{
	struct cursor rest = bytes;
	struct record_header header = record_header_read(&rest);
	struct cursor body = cursor_take(&rest, header.size - RECORD_HEADER_SIZE);

	if (!body.overrun && (header.size < SUSPECT_RECORD_SIZE ||
			      resync_record_is_sound(&stream->recording->events, header, body)))
		return false;
	return has_records_inside(stream, bytes);
}

bool stray_examine(struct stream *stream, struct record *record, struct error *error)
{
	struct record_header header = { record->type, record->misc, record->size };
	struct cursor view;

	if (stream->owes_terminal &&
	    record->place.offset + record->size > stream->recording->as_stored.first_return) {
		hand_out_terminal(stream, record);
		return true;
	}
	if (!record_kind(header.type) || header.size < RECORD_HEADER_SIZE)
		return examine_odd_header(stream, record, error);
	/* Nearly every record is small, and has a usual header in view behind it. */
	if (stream->stops_at_damage ||
	    (header.size < SUSPECT_RECORD_SIZE &&
	     is_usual(header_of(cursor_from(stream->window.unread, header.size)))))
		return true;
	if (!look_ahead(stream, header.size, &view, error))
		return false;
	/* The latest record of a running perf record does not wait for the next one. */
	if (stream->window.unread.left == header.size && input_is_idle(&stream->input))
		return true;
	if (!look_ahead(stream, header.size + RECORD_HEADER_SIZE, &view, error))
		return false;
	if (swallows_records(stream, view)) {
		bool overruns = view.left < header.size && !stream->open_ended &&
				stream->window.end == stream->limit;

		record->exceeds_input = view.left < header.size;
		return skip_damage(stream, record,
				   overruns ? CAUSE_RECORD_OVERRUNS_DATA : CAUSE_NO_RECORD, error);
	}
	struct cursor body = cursor_from(cursor_take(&view, header.size), RECORD_HEADER_SIZE);

	if (view.left < RECORD_HEADER_SIZE || is_usual(header_of(view)) ||
	    record_payload_size(header.type, body))
		return true;
	return examine_odd_sequel(stream, record, error);
}
