/*
 * Records have no sync marker, so one plausible header proves little. But a record whose content
 * exactly fills it, and that is followed by another header, is very unlikely to occur by chance.
 */
#include "format/read/resync.h"

#include "format/layouts/field_reader.h"
#include "format/read/sniff.h"

/* Whether some writer of today makes records with this header. */
static bool has_known_writer(struct record_header header)
{
	if (!record_kind(header.type) && !record_is_simpleperf(header.type))
		return false;
	if (header.size < RECORD_HEADER_SIZE)
		return false;
	return header.size % 8 == 0 || record_may_be_unaligned(header.type);
}

static bool sample_is_sound(const struct events *events, struct cursor body)
{
	const struct event *event = events_for_sample(events, body);
	struct sample sample;

	if (!event || event->layout_uncertain)
		return event || !events->count;
	return sample_split(&event->layout, body, &sample) && !sample.leftover;
}

/* Whether the fields leave over no more than the sample_id and padding. */
static bool fields_fill(const struct event *event, struct record_header header, struct cursor body)
{
	struct layout_context context = event_context(event, header.misc);
	size_t trailer_size = event ? event->layout.trailer_size : 0;

	if (!layout_read(record_kind(header.type)->body, &body, &context, NULL, NULL) ||
	    body.left < trailer_size)
		return false;
	struct cursor padding = cursor_take(&body, body.left - trailer_size);

	return padding.left < 8 || cursor_is_zeros(padding);
}

bool resync_record_is_sound(const struct events *events, struct record_header header,
			    struct cursor body)
{
	struct layout_context context = event_context(NULL, header.misc);

	if (!record_kind(header.type))
		return true;
	if (header.type == RECORD_SAMPLE)
		return sample_is_sound(events, body);
	if (header.type < RECORD_FIRST_USER && events->count) {
		const struct event *event = events_for_trailer(events, body);

		return event && fields_fill(event, header, body);
	}
	if (header.type < RECORD_FIRST_USER || header.type == RECORD_BUILD_ID)
		return record_is_complete(header.type, body, &context);
	/* perf gives its other records no misc. */
	if (header.misc)
		return false;
	if (header.type == RECORD_ATTR)
		return attr_stated_size(body) >= ATTR_MIN_SIZE &&
		       attr_stated_size(body) <= body.left;
	if (header.type == RECORD_FEATURE)
		return body.left >= WIRE_SIZE(RECORD_FEATURE) &&
		       wire_get(body, RECORD_FEATURE, feat_id) < FEATURE_BITS;
	return fields_fill(NULL, header, body);
}

static bool is_chain_of_records(const struct events *events, struct cursor bytes)
{
	/* A short view ends with the records, so none of them can reach beyond it. */
	bool goes_on = bytes.left >= RECORD_MAX_SIZE;
	/* Without the events, any bytes pass for the content of a sample. */
	int convincing_records = events->count ? 1 : 3;
	bool begins_with_sample = events->count && record_type_of(bytes) == RECORD_SAMPLE;

	for (int count = 0;; count++) {
		/* The data may end, or more text may come, after fewer records. */
		if (bytes.left < RECORD_HEADER_SIZE || sniff_is_output(bytes))
			return count > 0;
		/* So may another hole. Zeros are everywhere, so only a sample is believed there. */
		if (!cursor_u64_at(bytes, 0))
			return begins_with_sample;
		struct record_header header = record_header_read(&bytes);

		if (!has_known_writer(header) || (!count && !record_kind(header.type)))
			return false;
		if (count == convincing_records)
			return true;
		struct cursor body = cursor_take(&bytes, header.size - RECORD_HEADER_SIZE);

		if (body.overrun)
			return goes_on && count > 0;
		if (!resync_record_is_sound(events, header, body))
			return false;
		cursor_skip(&bytes, record_payload_size(header.type, body));
	}
}

bool resync_is_at_records(const struct events *events, struct cursor bytes)
{
	if (!is_chain_of_records(events, bytes))
		return false;
	/*
	 * Some of perf's own types take any content, and an address such as 0x401140 spells their
	 * header. Such a false record would swallow true samples.
	 */
	struct cursor rest = bytes;
	struct record_header first = record_header_read(&rest);

	for (size_t at = 1; first.type >= RECORD_FIRST_USER && at < first.size; at++)
		if (record_type_of(cursor_from(bytes, at)) == RECORD_SAMPLE &&
		    is_chain_of_records(events, cursor_from(bytes, at)))
			return false;
	return true;
}

size_t resync_find(const struct events *events, struct cursor bytes, size_t span)
{
	for (size_t offset = 0; offset < span; offset++)
		if (resync_is_at_records(events, cursor_from(bytes, offset)))
			return offset;
	return SIZE_MAX;
}
