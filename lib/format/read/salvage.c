/*
 * The header normally gives the position of the records and of the attrs that describe them.
 * Without it, both have to be recognised by their content.
 */
#include "format/read/salvage.h"

#include <inttypes.h>

#include "format/read/limits.h"
#include "format/read/lost_events.h"
#include "format/read/resync.h"
#include "format/read/sniff.h"
#include "support/scoped.h"

/* How much is searched behind the text or zeros, and before the end of the file. */
enum { SEARCH_SIZE = 4 << 20 };

/* Moves `*offset` over the bytes that `measure` accepts, but by no more than a section can take. */
static bool pass_over(const struct input *input, size_t (*measure)(struct cursor), uint64_t *offset,
		      struct error *error)
{
	SCOPED(window_free) struct window window = { 0 };

	if (!window_init(&window, false, *offset, error))
		return false;
	for (size_t length = 1; length;) {
		if (!window_fill(&window, input, 1, LIMIT_SECTION_SIZE, error))
			return false;
		length = measure(window.unread);
		cursor_skip(&window.unread, length);
	}
	*offset = window_offset(&window);
	return true;
}

static bool load_excerpt(const struct input *input, uint64_t offset, struct buffer *bytes,
			 struct error *error)
{
	uint64_t left = input->size - offset;

	return input_load(input, offset, left < SEARCH_SIZE ? left : SEARCH_SIZE, bytes, error);
}

/* The last bytes that were passed over can be the first of a magic number, an attr or a record. */
static uint64_t excerpt_offset(uint64_t passed)
{
	return passed < 16 ? 0 : passed / 8 * 8 - 16;
}

static size_t find_records(const struct recording *recording, const struct buffer *bytes)
{
	return resync_find(&recording->events, buffer_view(bytes), bytes->size);
}

static bool find_events(struct recording *recording, struct excerpt start, size_t first_record,
			struct error *error)
{
	uint64_t size = recording->input.size;
	SCOPED_BUFFER last_bytes = { .big_endian = recording->big_endian };
	struct excerpt end = { .offset = size > SEARCH_SIZE ? size - SEARCH_SIZE : 0 };

	if (!load_excerpt(&recording->input, end.offset, &last_bytes, error))
		return false;
	end.bytes = buffer_view(&last_bytes);
	/* HEADER_EVENT_DESC comes first because it has the names, and is furthest from the text. */
	if (!lost_events_find_description(recording, end, error))
		return false;
	if (!recording->events.count && !lost_events_find_description(recording, start, error))
		return false;
	if (!recording->events.count && !lost_events_find_attrs(recording, start, error))
		return false;
	if (recording->events.count || first_record == SIZE_MAX)
		return true;
	start.offset += first_record;
	start.bytes = cursor_from(start.bytes, first_record);
	return lost_events_guess(recording, start, error);
}

/* Text or zeros as long as a page have mostly hit the first records, and not only the header. */
static void count_skipped_start(struct recording *recording, uint64_t passed)
{
	if (passed < FILE_PAGE_SIZE || !recording->parts)
		return;
	recording->skipped_start = recording->data.offset;
	recording->parts[0].skipped = recording->skipped_start;
}

/* Sets up the recording from `bytes`, the excerpt behind the text or zeros that were `passed`. */
static bool salvage(struct recording *recording, const struct buffer *bytes, uint64_t passed,
		    struct error *error)
{
	uint64_t offset = excerpt_offset(passed);
	struct excerpt start = { buffer_view(bytes), offset };

	recording->header_is_lost = true;
	if (!find_events(recording, start, find_records(recording, bytes), error))
		return false;
	if (!recording->events.count) {
		recording_reject(recording, CAUSE_NO_EVENTS, 0, "%s", "");
		return true;
	}
	/* With the events known, the remains of a sample can be told from a whole one. */
	size_t first_record = find_records(recording, bytes);
	uint64_t data = first_record == SIZE_MAX ? recording->input.size : offset + first_record;

	recording->header_size = FILE_HEADER_SIZE;
	recording->attr_entry_size = events_largest_attr_size(&recording->events) + SECTION_SIZE;
	recording->data = (struct section){ data, recording->input.size - data };
	recording->has_records = !findings_have(&recording->findings, CAUSE_OVER_LIMIT);
	count_skipped_start(recording, passed);
	return true;
}

static void note_blank_header(struct recording *recording)
{
	findings_add_bare(&recording->findings, CAUSE_BLANK_HEADER, (struct place){ 0 });
	findings_add_bare(&recording->findings, CAUSE_UNFINISHED,
			  (struct place){ 0, WIRE_OFFSET(perf_file_header, data.size) });
}

bool salvage_blank_header(struct recording *recording, struct error *error)
{
	SCOPED_BUFFER bytes = { .big_endian = recording->big_endian };
	uint64_t passed = PIPE_HEADER_SIZE;

	note_blank_header(recording);
	if (!pass_over(&recording->input, sniff_zeros_length, &passed, error) ||
	    !load_excerpt(&recording->input, excerpt_offset(passed), &bytes, error))
		return false;
	return salvage(recording, &bytes, passed, error);
}

/* Gives `bytes` the byte order in which they hold records. Returns false if there is none. */
static bool choose_byte_order(const struct recording *recording, struct buffer *bytes)
{
	bytes->big_endian = true;
	size_t big = find_records(recording, bytes);

	bytes->big_endian = false;
	size_t little = find_records(recording, bytes);

	bytes->big_endian = big < little;
	return big != SIZE_MAX || little != SIZE_MAX;
}

bool salvage_without_magic(struct recording *recording, struct error *error)
{
	bool is_blank = !wire_get(recording->head.unread, perf_file_header, magic);
	SCOPED_BUFFER bytes = { 0 };
	uint64_t passed = 0;

	if (!pass_over(&recording->input, is_blank ? sniff_zeros_length : sniff_text_length,
		       &passed, error) ||
	    !load_excerpt(&recording->input, excerpt_offset(passed), &bytes, error))
		return false;
	size_t magic = sniff_find_magic(buffer_view(&bytes));

	/* Then this is something else that has a whole recording in it. */
	if (magic != SIZE_MAX) {
		struct place place = { 0, excerpt_offset(passed) + magic };

		if (!is_blank && place.offset < passed && passed < recording->input.size)
			findings_add_bare(&recording->findings, CAUSE_TEXT_BEFORE_HEADER, place);
		return true;
	}
	if (!choose_byte_order(recording, &bytes))
		return true;
	recording->big_endian = bytes.big_endian;
	if (is_blank)
		note_blank_header(recording);
	else
		findings_add(&recording->findings, CAUSE_HEADER_OVERWRITTEN, (struct place){ 0 },
			     "about %" PRIu64 " bytes", passed);
	return salvage(recording, &bytes, passed, error);
}
