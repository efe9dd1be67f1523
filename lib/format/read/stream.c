/*
 * Splits a file into records by their header.size, unpacks the compressed ones, and reports the
 * places where no record can be found. What is inside a record is left to inspect.c.
 */
#include "format/read/stream.h"

#include <inttypes.h>
#include <unistd.h>

#include "format/read/limits.h"
#include "format/read/returns.h"
#include "format/read/sniff.h"
#include "format/read/stray.h"

static bool open_part(struct stream *stream, struct error *error)
{
	const struct recording *recording = stream->recording;
	const struct part *file = &recording->parts[stream->part];
	struct input *input = &stream->input;

	input->name = file->path;
	input->size = file->size;
	input->fd = -1;
	if (recording->added_returns && !returns_remove(input, recording->added_returns, error))
		return false;
	stream->limit = input->size;
	return window_init(&stream->window, recording->big_endian, 0, error);
}

bool stream_open(struct stream *stream, struct recording *recording, uint32_t part,
		 struct error *error)
{
	struct section data = recording->data;

	*stream = (struct stream){
		.recording = recording,
		.part = part,
		.input = recording->input,
		.unpacker.progress = recording->input.progress,
		.limit = data.offset + data.size,
		.open_ended = part || recording->mode == MODE_PIPE || recording->header_is_lost ||
			      findings_have(&recording->findings, CAUSE_UNFINISHED),
		.skipped = part ? 0 : recording->skipped_start,
		.owes_terminal = !part && recording->added_returns,
	};
	if (part)
		return open_part(stream, error);
	if (input_is_pipe(&stream->input)) {
		/* A pipe cannot be read again, so the stream takes over what was read of it. */
		stream->window = recording->head;
		recording->head = (struct window){ 0 };
		cursor_skip(&stream->window.unread, PIPE_HEADER_SIZE);
		return true;
	}

	return window_init(&stream->window, recording->big_endian, data.offset, error);
}

void stream_close(struct stream *stream)
{
	if (stream->part && stream->input.fd >= 0)
		close(stream->input.fd);
	if (stream->recording && input_is_pipe(&stream->input))
		stream->recording->parts[0].size = stream->window.end;
	window_free(&stream->window);
	buffer_free(&stream->stray_bytes);
	unpacker_free(&stream->unpacker);
	*stream = (struct stream){ 0 };
}

static bool fill(struct stream *stream, size_t wanted, struct error *error)
{
	if (stream->window.unread.left >= wanted)
		return true;
	return window_fill(&stream->window, &stream->input, wanted, stream->limit, error);
}

/* Marks `record` with a flaw and adds the finding. Damage is handed out like a record. */
static PRINTF_LIKE(4) enum step report_damage(struct stream *stream, struct record *record,
					      enum cause cause, const char *detail, ...)
{
	va_list arguments;

	record->flaw = cause;
	va_start(arguments, detail);
	findings_vadd(&stream->recording->findings, cause, record->place, detail, arguments);
	va_end(arguments);
	return STEP_RECORD;
}

static void read_header(struct cursor bytes, struct record *record)
{
	struct record_header header = record_header_read(&bytes);

	record->type = header.type;
	record->misc = header.misc;
	record->size = header.size;
}

static void take_whole(struct stream *stream, struct cursor *unread, struct record *record)
{
	record->bytes = cursor_take(unread, record->size);
	record->body = cursor_from(record->bytes, RECORD_HEADER_SIZE);
	record->whole = true;
	stream->after_unknown = !record_kind(record->type);
}

bool stream_payload(struct stream *stream, struct cursor *piece, struct error *error)
{
	struct cursor *unread = &stream->window.unread;

	if (stream->inline_payload.left) {
		*piece = cursor_take(&stream->inline_payload, stream->inline_payload.left);
		return true;
	}
	if (stream->payload_left && !fill(stream, 1, error))
		return false;
	*piece = cursor_take(unread, unread->left < stream->payload_left ? unread->left
									 : stream->payload_left);
	stream->payload_left -= piece->left;
	return true;
}

bool stream_load_payload(struct stream *stream, struct buffer *out, struct error *error)
{
	struct cursor piece;

	do {
		if (!stream_payload(stream, &piece, error))
			return false;
		buffer_append(out, piece);
	} while (piece.left);
	if (out->failed)
		return fail_memory(error);
	return true;
}

/* A file's compressed records share one zstd stream, so after a failure the rest yield nothing. */
static void abandon_unpacking(struct stream *stream)
{
	stream_count_skipped(stream, stream->wrapper_size);
	stream->unpacker.broken = true;
	stream->wrapper = 0;
}

static enum step unpack_failed(struct stream *stream, struct record *record)
{
	abandon_unpacking(stream);
	if (stream->unpacker.window_too_large)
		return report_damage(stream, record, CAUSE_OVER_LIMIT,
				     "the zstd window is larger than %d MiB",
				     1 << (LIMIT_ZSTD_WINDOW_LOG - 20));
	return report_damage(stream, record, CAUSE_BAD_COMPRESSION, "%s",
			     stream->unpacker.complaint);
}

static bool are_whole_records(struct cursor bytes)
{
	while (bytes.left >= RECORD_HEADER_SIZE) {
		uint16_t size = wire_get(bytes, perf_event_header, size);

		if (size < RECORD_HEADER_SIZE || size > bytes.left)
			return false;
		cursor_skip(&bytes, size);
	}
	return !bytes.left;
}

/*
 * PERF_RECORD_COMPRESSED2 is padded to 8 bytes, so it states the length of its data. If that
 * length cannot be right, the data is taken to fill the record.
 */
static struct cursor compressed_data(struct stream *stream, struct record *record)
{
	if (record->type != RECORD_COMPRESSED2)
		return record->body;
	uint64_t stated = wire_get(record->body, RECORD_COMPRESSED2, data_size);
	struct cursor all = wire_from(record->body, RECORD_COMPRESSED2, data), padding = all;
	struct cursor data = cursor_take(&padding, stated);

	if (!data.overrun && (cursor_is_zeros(padding) || (stated && padding.left < 8)))
		return data;
	if (!all.overrun)
		report_damage(stream, record, CAUSE_COMPRESSED_SIZE,
			      "data_size is %" PRIu64 ", but %zu bytes follow", stated, all.left);
	return all;
}

/* perf's zstd stream has no checksum, and a hole in it can unpack to records that never were. */
static bool has_hole(struct cursor packed)
{
	/* zstd spells such a run in a few bytes, wherever it occurs in the data. */
	static const uint8_t zeros[512];

	return cursor_find(packed, zeros, sizeof(zeros)) != SIZE_MAX;
}

static enum step start_unpacking(struct stream *stream, struct record *record, struct error *error)
{
	struct unpacker *unpacker = &stream->unpacker;

	if (unpacker->broken) {
		stream_count_skipped(stream, record->size);
		return STEP_RECORD;
	}
	struct cursor packed = compressed_data(stream, record);

	stream->wrapper_size = record->size;
	if (has_hole(packed)) {
		abandon_unpacking(stream);
		return report_damage(stream, record, CAUSE_BAD_COMPRESSION,
				     "part of the data is zeros");
	}
	record->continues = unpacker->window.unread.left != 0;
	if (!unpacker_feed(unpacker, packed, error))
		return STEP_ERROR;
	stream->wrapper = record->type;
	stream->wrapper_offset = record->place.offset;
	if (!unpacker_fill(unpacker, unpacker->window.unread.left + 1, error))
		return STEP_ERROR;
	record->frames = unpacker->frames_fed;
	/* ZSTD_decompressStream() returns at the end of a frame, or when the window is full. */
	record->frame_ends_record = record->frames > 1 && unpacker->yield >= RECORD_HEADER_SIZE &&
				    unpacker->window.unread.left < WINDOW_SIZE &&
				    are_whole_records(unpacker->window.unread);
	if (unpacker->complaint && !unpacker->yield)
		return unpack_failed(stream, record);
	if (!unpacker->yield)
		return report_damage(stream, record, CAUSE_SPLIT_BLOCK, "%zu bytes", packed.left);
	return STEP_RECORD;
}

/* Returns STEP_END once the current compressed record holds no further whole record. */
static enum step next_unpacked(struct stream *stream, struct record *record, struct error *error)
{
	struct unpacker *unpacker = &stream->unpacker;
	struct cursor *unread = &unpacker->window.unread;

	*record = (struct record){ .place = { stream->part, stream->wrapper_offset },
				   .wrapper = stream->wrapper };
	if (!unpacker_fill(unpacker, RECORD_HEADER_SIZE, error))
		return STEP_ERROR;
	read_header(*unread, record);
	if (!unpacker_fill(unpacker, record->size, error))
		return STEP_ERROR;
	if (unread->left < RECORD_HEADER_SIZE || unread->left < record->size) {
		stream->wrapper = 0;
		return unpacker->complaint ? unpack_failed(stream, record) : STEP_END;
	}
	if (record->size < RECORD_HEADER_SIZE) {
		abandon_unpacking(stream);
		return report_damage(stream, record,
				     stream->after_unknown ? CAUSE_BYTES_BEYOND_SIZE
							   : CAUSE_BAD_RECORD_SIZE,
				     "type %" PRIu32 " with size %u", record->type, record->size);
	}
	if (record_is_compressed(record->type)) {
		abandon_unpacking(stream);
		return report_damage(stream, record, CAUSE_OVER_LIMIT,
				     "a compressed record lies inside another");
	}
	if (record_kind(record->type) && record_kind(record->type)->payload) {
		abandon_unpacking(stream);
		return report_damage(stream, record, CAUSE_BAD_COMPRESSION,
				     "%s lies inside a compressed record",
				     record_name(record->type));
	}
	take_whole(stream, unread, record);
	return STEP_RECORD;
}

/* The input or the data section has ended. Reports whatever is left that is no whole record. */
static enum step finish(struct stream *stream, struct record *record)
{
	struct cursor unread = stream->window.unread;
	bool at_limit = !stream->open_ended && stream->window.end == stream->limit;

	stream->ended = true;
	record->bytes = unread;
	record->payload = stream->payload_left;
	if (stream->payload_left)
		return report_damage(stream, record,
				     at_limit ? CAUSE_RECORD_OVERRUNS_DATA : CAUSE_CUT_PAYLOAD,
				     "%" PRIu64 " bytes are missing", stream->payload_left);
	if (unread.left && at_limit)
		return report_damage(stream, record, CAUSE_RECORD_OVERRUNS_DATA,
				     "%zu bytes are left for a record of %u bytes", unread.left,
				     record->size);
	if (!stream->open_ended && !at_limit)
		return report_damage(
			stream, record,
			unread.left >= RECORD_HEADER_SIZE ? CAUSE_CUT_RECORD
							  : CAUSE_CUT_RECORD_HEADER,
			"the last %" PRIu64 " of the data section's %" PRIu64 " bytes are missing",
			stream->limit - stream->window.end, stream->recording->data.size);
	if (unread.left >= RECORD_HEADER_SIZE)
		return report_damage(stream, record, CAUSE_CUT_RECORD,
				     "only %zu of its %u bytes are present", unread.left,
				     record->size);
	if (unread.left)
		return report_damage(stream, record, CAUSE_CUT_RECORD_HEADER,
				     "only %zu of %d bytes are present", unread.left,
				     RECORD_HEADER_SIZE);
	if (unpacker_is_midway(&stream->unpacker)) {
		record->place.offset = stream->wrapper_offset;
		if (!stream->unpacker.window.unread.left)
			return report_damage(stream, record, CAUSE_CUT_COMPRESSED, "%s",
					     "its last zstd block is incomplete");
		return report_damage(stream, record, CAUSE_CUT_COMPRESSED,
				     "%zu decompressed bytes are left over",
				     stream->unpacker.window.unread.left);
	}
	return STEP_END;
}

/* Old simpleperf has the tracing data right behind its size, and counts it in header.size. */
static bool has_inline_payload(const struct record *record)
{
	struct cursor rest = wire_from(record->body, RECORD_TRACING_DATA, pad);

	return record->type == RECORD_TRACING_DATA && record->payload <= rest.left &&
	       cursor_starts_with(rest, TRACING_MAGIC, strlen(TRACING_MAGIC));
}

static enum step next_stored(struct stream *stream, struct record *record, struct error *error)
{
	struct window *window = &stream->window;
	struct cursor piece;

	/* Skip whatever the client has left of the previous record's payload. */
	do {
		if (!stream_payload(stream, &piece, error))
			return STEP_ERROR;
	} while (piece.left);

	*record = (struct record){ .place = { stream->part, window_offset(window) } };
	if (!fill(stream, RECORD_HEADER_SIZE, error))
		return STEP_ERROR;
	read_header(window->unread, record);
	if (!stray_examine(stream, record, error))
		return STEP_ERROR;
	if (record->flaw)
		return STEP_RECORD;
	if (stream->ended)
		return STEP_END;
	if (window->unread.left < RECORD_HEADER_SIZE)
		return finish(stream, record);
	if (!fill(stream, record->size, error))
		return STEP_ERROR;
	if (window->unread.left < record->size)
		return finish(stream, record);

	take_whole(stream, &window->unread, record);
	record->payload = record_payload_size(record->type, record->body);
	if (has_inline_payload(record)) {
		struct cursor rest = wire_from(record->body, RECORD_TRACING_DATA, pad);

		stream->inline_payload = cursor_take(&rest, record->payload);
		record->has_inline_payload = true;
	} else {
		stream->payload_left = record->payload;
	}
	if (record_is_compressed(record->type))
		return start_unpacking(stream, record, error);
	return STEP_RECORD;
}

enum step stream_next(struct stream *stream, struct record *record, struct error *error)
{
	if (stream->ended || !stream->recording->has_records)
		return STEP_END;
	if (stream->wrapper) {
		enum step step = next_unpacked(stream, record, error);

		if (step != STEP_END)
			return step;
	}
	return next_stored(stream, record, error);
}
