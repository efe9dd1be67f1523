/* Reads the text, fits its features to the output, and hands the spooled records to the encoder. */
#include "generator/assemble/assemble.h"

#include <inttypes.h>

#include "format/write/destination.h"
#include "generator/assemble/jitdump_lines.h"
#include "generator/assemble/lines.h"
#include "generator/encode/mode_change.h"
#include "support/printable.h"
#include "support/scoped.h"

static void assembly_free(struct assembly *assembly)
{
	description_free(&assembly->description);
	spool_close(&assembly->spool);
	events_free(&assembly->events);
}

static bool settle_compression(struct assembly *assembly, struct error *error)
{
	struct encoding *encoding = &assembly->encoding;
	const struct encoding_options *options = assembly->options;
	bool *has_feature = &assembly->description.has_feature[FEATURE_COMPRESSED];

	if (assembly->wrapper)
		encoding->compression = assembly->wrapper == RECORD_COMPRESSED2
						? COMPRESS_ALIGNED
						: COMPRESS_UNALIGNED;
	if (options->compression == UNSET) {
		/* perf unpacks each compressed record into a buffer of the size that is stated. */
		encoding->unpack_size = assembly->facts.unpack_size;
		encoding->leaves_compressed_feature =
			assembly->has_header || assembly->facts.seen[FEATURE_COMPRESSED];
	} else if (assembly->wrapper || options->compression != COMPRESS_NONE) {
		/* The feature spoke of other records. The encoder makes its own if it needs one. */
		*has_feature = false;
	}
	encoding->planned_samples = assembly->records[RECORD_SAMPLE];
	return encoding_settle(encoding, options, NULL, error);
}

static bool drop_what_a_pipe_cannot_carry(struct assembly *assembly, struct error *error)
{
	struct description *description = &assembly->description;

	for (unsigned int id = 0; id < FEATURE_BITS; id++) {
		size_t size = description->features[id].size;

		if (!description->has_feature[id] || id == FEATURE_TRACING_DATA ||
		    id == FEATURE_BUILD_ID || writer_can_pipe_feature(description, id))
			continue;
		/* These hold no value, or only say how a file is arranged. */
		if (!size || id == FEATURE_AUXTRACE || id == FEATURE_DIR_FORMAT) {
			mode_change_drop_feature(description, id, "a pipe cannot carry it",
						 assembly->changes);
			continue;
		}
		struct change *change = change_log_add(
			assembly->changes, "feature %u (%s) has %zu bytes, too many for a pipe", id,
			feature_name(id) ? feature_name(id) : "unknown", size);

		description->has_feature[id] = false;
		if (!change_accept_loss(change, "values", assembly->allows_loss, error))
			return false;
	}
	return true;
}

/* perf reads a file's attrs one after another, so they must all have the header's one size. */
static bool give_attrs_one_size(struct assembly *assembly, struct error *error)
{
	struct events *events = &assembly->description.events;
	const struct container *container = &assembly->encoding.container;
	SCOPED(events_free) struct events narrow = { 0 };
	uint32_t size = events_largest_attr_size(events);

	if (container->mode == MODE_PIPE || container->least_attr_entry_size ||
	    events_have_one_attr_size(events))
		return true;
	narrow = *events;
	*events = (struct events){ 0 };
	for (size_t i = 0; i < narrow.count; i++) {
		struct event *event = &narrow.list[i];

		buffer_resize(&event->attr_bytes, size);
		wire_set(&event->attr_bytes, 0, perf_event_attr, size, size);
		if (event->attr_bytes.failed ||
		    !events_add(events, buffer_view(&event->attr_bytes), buffer_view(&event->ids)))
			return fail_memory(error);
	}
	change_log_add(assembly->changes,
		       "padded every attr to the size of the largest one, %" PRIu32 " bytes", size);
	return true;
}

/* A text that is written as it says is never corrected, since its mistakes may be the point. */
static bool fit_features_to_output(struct assembly *assembly, struct error *error)
{
	struct description *description = &assembly->description;
	const struct container *container = &assembly->encoding.container;
	bool changes_byte_order = description->big_endian != assembly->text_is_big_endian;

	if (assembly->text_mode == MODE_DIR && assembly->text_files != 0 && !container->data_files)
		description->has_feature[FEATURE_DIR_FORMAT] = false;
	if (container->mode == MODE_PIPE)
		return drop_what_a_pipe_cannot_carry(assembly, error);
	if (container->header_size < FILE_HEADER_SIZE)
		return true;
	if (assembly_changes_mode(assembly))
		mode_change_add_file_features(description, assembly->records);
	if (assembly_changes_mode(assembly) || changes_byte_order)
		mode_change_add_hostname(description, assembly->changes);
	return true;
}

/* What the header line's sizes mean for the file's class, and for its features. */
static bool settle_file_header(struct assembly *assembly, struct error *error)
{
	const struct container *container = &assembly->encoding.container;
	const struct description *description = &assembly->description;
	/* The encoder adds a feature for an encoding that the options ask for. */
	bool has_features = assembly->options->compression > COMPRESS_NONE ||
			    (container->data_files && assembly_changes_mode(assembly));

	if (container->mode == MODE_PIPE)
		return true;
	for (unsigned int id = 0; id < FEATURE_BITS; id++)
		if (description->has_feature[id])
			has_features = true;
	if (has_features && container->header_size < FILE_HEADER_SIZE)
		return fail(error,
			    "a header of %" PRIu64
			    " bytes has no feature bitmap, so the recording cannot have features, "
			    "compression or data.N files",
			    container->header_size);
	if (container->header_size > FILE_HEADER_SIZE)
		assembly->truth->used.future = true;
	for (size_t i = 0; container->stale_attr_size && i < description->events.count; i++)
		if (description->events.list[i].attr_bytes.size + SECTION_SIZE <
		    container->least_attr_entry_size)
			assembly->truth->malformed = true;
	return true;
}

static bool accept_unswapped_bytes(struct assembly *assembly, struct error *error)
{
	uint64_t count = assembly->builder.opaque_lines;

	if (!count || assembly->description.big_endian == assembly->text_is_big_endian)
		return true;
	struct change *change = change_log_add(assembly->changes,
					       "the raw bytes in \"rest\" cannot be byte-swapped, "
					       "since their layout is unknown (%" PRIu64
					       " line%s, starting at line %" PRIu64 ")",
					       count, plural(count), assembly->first_opaque_line);

	return change_accept_loss(change, "values", assembly->allows_loss, error);
}

static void note_digit_paddings(struct assembly *assembly)
{
	uint64_t count = assembly->digit_paddings;

	if (count)
		change_log_add(assembly->changes,
			       "read %" PRIu64
			       " quoted padding%s of decimal digits as hexadecimal bytes, as in a "
			       "dump; for a number of zeros, leave out the quotes",
			       count, plural(count));
}

static bool copy_payload(struct spool *spool, uint64_t size, struct encoder *encoder,
			 struct error *error)
{
	struct cursor piece;

	for (; size; size -= piece.left)
		if (!spool_payload(spool, size, &piece, error) ||
		    !encoder_put_payload(encoder, piece, error))
			return false;
	return true;
}

static bool copy_records(struct assembly *assembly, struct encoder *encoder, struct error *error)
{
	struct spool *spool = &assembly->spool;
	struct spooled_record record;
	bool has_room;

	while (spool_has_more(spool)) {
		if (!spool_next(spool, &record, error) ||
		    !encoder_has_room_for_record(encoder, record.bytes.left + record.payload_size,
						 &has_room, error))
			return false;
		if (!has_room) {
			change_log_add(assembly->changes,
				       "stopped early to stay within --max-size");
			break;
		}
		if (!encoder_put_at(encoder, record.bytes, record.placement, error) ||
		    !copy_payload(spool, record.payload_size, encoder, error))
			return false;
	}
	return true;
}

static bool write_result(struct assembly *assembly, struct progress *progress, struct error *error)
{
	SCOPED(encoder_close) struct encoder encoder = { 0 };

	if (!spool_rewind(&assembly->spool, assembly->description.big_endian, error))
		return false;
	progress_begin(progress, "writing", assembly->spool.input.size);
	if (!encoder_open(&encoder, assembly->options, &assembly->encoding, &assembly->description,
			  assembly->truth, progress, error))
		return false;
	if (!mode_change_put_build_ids(&encoder, assembly->changes, error) ||
	    !copy_records(assembly, &encoder, error))
		return false;
	return encoder_finish(&encoder, error);
}

static bool read_text(struct assembly *assembly, const char *path, struct progress *progress,
		      struct error *error)
{
	SCOPED(json_input_close) struct json_input input = { 0 };

	if (!json_input_open(&input, path, progress, error) || !json_input_next(&input, error))
		return false;
	if (!input.object)
		return fail(error, "%s is empty; expected lines of JSON, as --dump prints them",
			    input.name);
	assembly->truth->is_jitdump = jitdump_lines_begin(input.object);
	if (assembly->truth->is_jitdump)
		return jitdump_lines_read(assembly, &input, error);
	return lines_read(assembly, &input, error);
}

bool assemble_text(const char *path, const struct encoding_options *options, bool allows_loss,
		   struct progress *progress, struct truth *truth, struct change_log *changes,
		   struct error *error)
{
	SCOPED(assembly_free)
	struct assembly assembly = {
		.options = options, .allows_loss = allows_loss, .truth = truth, .changes = changes
	};

	assembly.builder.events = &assembly.events;
	if (!destination_spares_input(options->output, path, error) ||
	    !spool_open(&assembly.spool, progress, error))
		return false;
	progress_begin(progress, "assembling", 0);
	if (!read_text(&assembly, path, progress, error))
		return false;
	if (truth->is_jitdump)
		return accept_unswapped_bytes(&assembly, error) &&
		       jitdump_lines_write(&assembly, progress, error);
	if (!settle_compression(&assembly, error) || !give_attrs_one_size(&assembly, error))
		return false;
	if (!fit_features_to_output(&assembly, error) || !settle_file_header(&assembly, error) ||
	    !accept_unswapped_bytes(&assembly, error))
		return false;
	note_digit_paddings(&assembly);
	return write_result(&assembly, progress, error);
}
