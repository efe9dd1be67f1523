/*
 * Records have no marker, so one header proves little. Several that each lead to the next, and
 * have the content that their types ask for, do not arise by chance.
 */
#include "format/read/resync.h"

#include "format/layouts/record.h"
#include "format/read/sniff.h"

enum { CONVINCING_RECORDS = 3 };

static bool is_possible(struct record_header header)
{
	if (!record_kind(header.type) && !record_is_simpleperf(header.type))
		return false;
	if (header.size < RECORD_HEADER_SIZE)
		return false;
	return header.size % 8 == 0 || record_may_be_unaligned(header.type);
}

static bool has_its_content(const struct events *events, struct record_header header,
			    struct cursor body)
{
	if (!record_kind(header.type))
		return true;
	if (header.type == RECORD_ATTR)
		return attr_stated_size(body) >= ATTR_MIN_SIZE &&
		       attr_stated_size(body) <= body.left;
	if (header.type != RECORD_SAMPLE) {
		struct layout_context context = event_context(NULL, header.misc);

		return record_is_complete(header.type, body, &context);
	}
	if (!events->count)
		return true;
	const struct event *event = events_for_sample(events, body);

	return event && (event->layout_uncertain || sample_fits(&event->layout, body));
}

bool resync_is_at_records(const struct events *events, struct cursor bytes)
{
	/* A short view ends with the records, so none of them can reach beyond it. */
	bool goes_on = bytes.left >= RECORD_MAX_SIZE;

	for (int count = 0; count < CONVINCING_RECORDS; count++) {
		/* The data may end, or more text may come, after fewer records. */
		if (bytes.left < RECORD_HEADER_SIZE || sniff_is_output(bytes))
			return count > 0;
		struct record_header header = record_header_read(&bytes);

		if (!is_possible(header))
			return false;
		struct cursor body = cursor_take(&bytes, header.size - RECORD_HEADER_SIZE);

		if (body.overrun)
			return goes_on && count > 0;
		if (!has_its_content(events, header, body))
			return false;
		cursor_skip(&bytes, record_payload_size(header.type, body));
	}
	return true;
}

size_t resync_find(const struct events *events, struct cursor bytes, size_t span)
{
	for (size_t offset = 0; offset < span; offset++)
		if (resync_is_at_records(events, cursor_from(bytes, offset)))
			return offset;
	return SIZE_MAX;
}
