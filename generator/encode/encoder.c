#include "generator/encode/encoder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "format/layouts/mode.h"
#include "format/layouts/record.h"
#include "format/read/feature.h"

static const char closing_lines[] = "[ perf record: Woken up 1 times to write data ]\n"
				    "[ perf record: Captured and wrote 0.009 MB - ]\n";

/* Every record that lies in a file, compressed or plain, passes through here. */
static bool store(void *context, struct cursor record, struct error *error)
{
	struct encoder_file *file = context;
	struct encoder *encoder = file->encoder;
	struct sink *sink = &encoder->writer.sinks[file->sink];
	uint32_t type = cursor_u32_at(record, 0);

	if (file->cut_next) {
		enum damage damage = encoder->recipe->damage;
		size_t kept = damage == DAMAGE_CUT_HEADER ? RECORD_HEADER_SIZE / 2
							  : (RECORD_HEADER_SIZE + record.left) / 2;

		sink->cut = sink->size + (damage == DAMAGE_CUT_BOUNDARY ? 0 : kept);
		file->cut_next = false;
	}
	if (record_is_compressed(type))
		encoder->truth->records[type]++;
	return writer_put(&encoder->writer, file->sink, record, error);
}

static bool route(struct encoder_file *file, struct cursor record, bool compress,
		  struct error *error)
{
	if (compress && !record.overrun)
		return packer_put(&file->packer, record, error);
	return packer_flush(&file->packer, error) && store(file, record, error);
}

static void count_record(struct truth *truth, uint32_t type)
{
	++*(record_kind(type) ? &truth->records[type] : &truth->unknown_records);
}

static bool put_unknown(void *context, const struct unknown_request *request, struct cursor bytes,
			struct error *error)
{
	struct encoder *encoder = context;
	struct encoder_file *file = encoder->current ? encoder->current : encoder->files;

	encoder->truth->unknown_records++;
	encoder->truth->malformed |=
		request->beyond || (bytes.left % 8 && !record_may_be_unaligned(request->type));
	return route(file, bytes, request->inside, error);
}

static void describe_encoding(const struct encoder *encoder, struct description *description)
{
	const struct recipe *recipe = encoder->recipe;

	if (encoder->encoding.container.data_files)
		buffer_u64(description_set_feature(description, FEATURE_DIR_FORMAT),
			   recipe->directory_version == UNSET ? 1 : recipe->directory_version);
	if (encoder->encoding.compression != COMPRESS_NONE &&
	    !description->has_feature[FEATURE_COMPRESSED]) {
		struct buffer *feature = description_set_feature(description, FEATURE_COMPRESSED);
		/* Version, method (zstd), level, ratio, and the size to unpack into. */
		const uint32_t words[] = { 0, 1, recipe->level, 1, UNPACK_SIZE };

		for (size_t i = 0; i < COUNT_OF(words); i++)
			buffer_u32(feature, words[i]);
	}
}

static bool open_files(struct encoder *encoder, bool big_endian, struct error *error)
{
	encoder->files = calloc(encoder->writer.sink_count, sizeof(*encoder->files));
	if (!encoder->files)
		return fail_memory(error);
	for (size_t i = 0; i < encoder->writer.sink_count; i++) {
		struct encoder_file *file = &encoder->files[i];

		*file = (struct encoder_file){ .encoder = encoder, .sink = i };
		file->packer = (struct packer){
			.type = encoder->encoding.compression == COMPRESS_ALIGNED
					? RECORD_COMPRESSED2
					: RECORD_COMPRESSED,
			.level = (int)encoder->recipe->level,
			.split = encoder->encoding.split,
			.emit = store,
			.context = file,
			.pending.big_endian = big_endian,
		};
	}
	return true;
}

/* Until a sample has been seen, a kernel record's trailer is all zeros, as in those that perf makes
 * up. */
static bool open_unknowns(struct encoder *encoder, const struct description *description,
			  struct error *error)
{
	struct buffer empty = { .big_endian = description->big_endian };

	encoder->unknowns = (struct unknowns){
		.requests = encoder->recipe->unknowns,
		.count = encoder->recipe->unknown_count,
		.planned_samples = encoder->encoding.planned_samples,
		.written = calloc(encoder->recipe->unknown_count + 1, sizeof(uint64_t)),
		.emit = put_unknown,
		.context = encoder,
		.trailer = empty,
		.record = empty,
		.wrapper = empty,
	};
	if (description->events.count)
		buffer_fill(&encoder->unknowns.trailer, 0,
			    description->events.list[0].layout.trailer_size);
	return encoder->unknowns.written || fail_memory(error);
}

bool encoder_open(struct encoder *encoder, const struct recipe *recipe,
		  const struct encoding *encoding, struct description *description,
		  struct truth *truth, struct progress *progress, struct error *error)
{
	*encoder = (struct encoder){ .recipe = recipe, .encoding = *encoding, .truth = truth };
	describe_encoding(encoder, description);
	return open_unknowns(encoder, description, error) &&
	       writer_open(&encoder->writer, recipe->output, &encoding->container, description,
			   progress, error) &&
	       open_files(encoder, description->big_endian, error) &&
	       unknowns_put_due(&encoder->unknowns, BEFORE_ALL, error);
}

void encoder_close(struct encoder *encoder)
{
	for (size_t i = 0; encoder->files && i < encoder->writer.sink_count; i++)
		packer_free(&encoder->files[i].packer);
	free(encoder->files);
	unknowns_free(&encoder->unknowns);
	writer_close(&encoder->writer);
}

/* Picks the sample's file by its thread, and keeps its identity for an unknown record's trailer. */
static void follow_sample(struct encoder *encoder, struct cursor record, bool unknown_is_due)
{
	struct cursor body = cursor_from(record, RECORD_HEADER_SIZE);
	unsigned int data_files = encoder->encoding.container.data_files;
	const struct event *event =
		data_files || unknown_is_due
			? events_for_sample(&encoder->writer.description->events, body)
			: NULL;
	struct sample_identity identity = { 0 };

	if (event) {
		struct sample sample;

		sample_split(&event->layout, body, &sample);
		identity = sample_identity_of(&sample);
		encoder->unknowns.trailer.size = 0;
		sample_put_trailer(&event->layout, &identity, &encoder->unknowns.trailer);
	}
	encoder->current = &encoder->files[data_files ? 1 + identity.tid % data_files : 0];
}

static bool begin_damage(struct encoder *encoder, struct error *error)
{
	enum damage damage = encoder->recipe->damage;
	struct encoder_file *file = encoder->current;
	bool cuts = damage == DAMAGE_CUT_RECORD || damage == DAMAGE_CUT_HEADER ||
		    damage == DAMAGE_CUT_BOUNDARY;

	if (!cuts && damage != DAMAGE_ZSTD)
		return true;
	if (!unknowns_close_wrapper(&encoder->unknowns, error) ||
	    !packer_flush(&file->packer, error))
		return false;
	file->cut_next = cuts;
	file->packer.spoil = !cuts;
	file->losing = encoder->truth->damaged = true;
	return true;
}

static bool put_sample(struct encoder *encoder, struct cursor record, struct error *error)
{
	struct unknowns *unknowns = &encoder->unknowns;
	int64_t before = (int64_t)encoder->samples_taken++;
	bool due = unknowns_are_due(unknowns, before),
	     compress = encoder->encoding.compression != COMPRESS_NONE;
	struct truth *truth = encoder->truth;

	follow_sample(encoder, record, due);
	if (due && !unknowns_put_due(unknowns, before, error))
		return false;
	if ((uint64_t)before == encoder->encoding.planned_samples / 2 &&
	    !begin_damage(encoder, error))
		return false;
	if (unknowns->wrapping) {
		encoder->sample_wrapper = unknowns->wrapping->type;
		truth->hidden_samples++;
		return unknowns_wrap(unknowns, record, error);
	}
	encoder->sample_wrapper = compress ? encoder->current->packer.type : 0;
	++*(encoder->current->losing ? &truth->lost_samples : &truth->samples);
	truth->records[RECORD_SAMPLE]++;
	return route(encoder->current, record, compress, error);
}

bool encoder_put(struct encoder *encoder, struct cursor record, struct error *error)
{
	uint32_t type = cursor_u32_at(record, 0);

	if (type == RECORD_SAMPLE)
		return put_sample(encoder, record, error);
	/* A round promises an order that files read side by side cannot keep. */
	if (type == RECORD_FINISHED_ROUND && encoder->encoding.container.data_files &&
	    encoder->current)
		return true;
	count_record(encoder->truth, type);
	/* As in perf, only what came through a ring buffer is compressed or goes to data.N. */
	bool from_ring = type < RECORD_FIRST_USER && encoder->current;

	return unknowns_close_wrapper(&encoder->unknowns, error) &&
	       route(from_ring ? encoder->current : encoder->files, record,
		     from_ring && encoder->encoding.compression != COMPRESS_NONE, error);
}

bool encoder_put_payload(struct encoder *encoder, struct cursor bytes, struct error *error)
{
	return writer_put_payload(&encoder->writer, bytes, error);
}

static bool flush_files(struct encoder *encoder, struct error *error)
{
	for (size_t i = 0; i < encoder->writer.sink_count; i++)
		if (!packer_flush(&encoder->files[i].packer, error))
			return false;
	return true;
}

static bool fits(const struct encoder *encoder, uint64_t size)
{
	uint64_t coming = size + unknowns_reserve(&encoder->unknowns),
		 total = writer_final_size(&encoder->writer);

	for (size_t i = 0; i < encoder->writer.sink_count; i++)
		total += packer_bound(encoder->files[i].packer.pending.size);
	return total + (encoder->encoding.compression == COMPRESS_NONE ? coming
								       : packer_bound(coming)) <=
	       encoder->recipe->max_size;
}

bool encoder_has_room(struct encoder *encoder, uint64_t size, bool *has_room, struct error *error)
{
	*has_room = !encoder->recipe->max_size || fits(encoder, size);
	if (*has_room)
		return true;
	/* What waits to be compressed will take less than its bound. */
	if (!flush_files(encoder, error))
		return false;
	*has_room = fits(encoder, size);
	return true;
}

static void note_rows_used(const struct encoder *encoder)
{
	const struct description *description = encoder->writer.description;
	const struct container *container = &encoder->encoding.container;
	struct truth *truth = encoder->truth;
	struct rows_used *used = &truth->used;
	bool is_pipe = container->mode == MODE_PIPE;

	for (unsigned int id = 0; id < FEATURE_BITS; id++) {
		if (!description->has_feature[id] ||
		    (is_pipe && !writer_can_pipe_feature(description, id)))
			continue;
		rows_used_add_feature(used, id);
		truth->has_unknown |= !feature_name(id);
		truth->records[RECORD_FEATURE] += is_pipe;
	}
	if (container->end_marker > 1)
		rows_used_add_feature(used, container->end_marker - 1);
	truth->records[RECORD_FEATURE] += container->end_marker != 0;
	truth->records[RECORD_ATTR] += is_pipe ? description->events.count : 0;
	truth->records[RECORD_TRACING_DATA] +=
		is_pipe && description->has_feature[FEATURE_TRACING_DATA];
	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (truth->records[type])
			rows_used_add_record(used, type);
	for (size_t i = 0; i < description->events.count; i++)
		rows_used_add_attr(used, &description->events.list[i].attr);

	used->rows[ROW_TRACING_DATA_16] |=
		truth->records[RECORD_TRACING_DATA] && !container->short_tracing_record;
	used->rows[ROW_DIR_DATA_FILE] |= container->mode == MODE_DIR;
	used->rows[ROW_DIRECTORY] |= container->data_files != 0;
	used->rows[ROW_ATTRS_LAST] |= container->attrs_last;
	used->rows[ROW_MAX_SIZE] |= encoder->recipe->max_size != 0;
	truth->has_unknown |= truth->unknown_records != 0;
	used->future |= truth->has_unknown || encoder->recipe->directory_version > 1;
	truth->damaged |= container->unfinished;
	truth->malformed |= container->overlap ||
			    (encoder->encoding.split == SPLIT_INSIDE_BLOCK && encoder->current);
}

static void note_files(const struct encoder *encoder)
{
	const struct writer *writer = &encoder->writer;
	json_object *encoding = encoder->truth->encoding = json_object_new_object();
	uint64_t total = 0;

	json_add_text(encoding, "mode", mode_names[writer->container.mode]);
	json_add_text(encoding, "compression", compression_names[encoder->encoding.compression]);
	json_add_text(encoding, "endian", writer->description->big_endian ? "big" : "little");
	json_object *files = json_add_array(encoding, "file_bytes");

	for (size_t i = 0; i < writer->sink_count; i++) {
		json_add_number(files, NULL, sink_stored_size(&writer->sinks[i]));
		total += sink_stored_size(&writer->sinks[i]);
	}
	json_add_number(encoding, "bytes", total);
}

static bool end_damage(struct encoder *encoder, struct error *error)
{
	struct sink *sink = encoder->writer.sinks;

	if (encoder->recipe->damage == DAMAGE_CUT_FEATURES) {
		uint64_t features = writer_final_size(&encoder->writer);

		for (size_t i = 0; i < encoder->writer.sink_count; i++)
			features -= encoder->writer.sinks[i].size;
		sink->cut = sink->size + features / 2;
		encoder->truth->damaged |= features != 0;
	}
	if (encoder->recipe->damage != DAMAGE_TRAILING_TEXT)
		return true;
	encoder->truth->damaged = true;
	return sink_put(sink, cursor_over(closing_lines, strlen(closing_lines), false), error);
}

bool encoder_finish(struct encoder *encoder, struct error *error)
{
	uint64_t max_size = encoder->recipe->max_size;

	if (!unknowns_close_wrapper(&encoder->unknowns, error) ||
	    !unknowns_put_due(&encoder->unknowns, AFTER_ALL, error) ||
	    !flush_files(encoder, error) || !end_damage(encoder, error))
		return false;
	/* A data section of no bytes would mark the file as unfinished. */
	if (encoder->writer.container.mode != MODE_PIPE &&
	    encoder->writer.sinks->size == encoder->writer.data.offset) {
		SCOPED_BUFFER round = { .big_endian = encoder->writer.description->big_endian };

		record_begin(&round, RECORD_FINISHED_ROUND, 0);
		count_record(encoder->truth, RECORD_FINISHED_ROUND);
		if (!store(encoder->files, record_end(&round), error))
			return false;
	}
	if (max_size && writer_final_size(&encoder->writer) > max_size)
		return fail(error,
			    "--max-size %" PRIu64 " is too small: this recording needs %" PRIu64
			    " bytes",
			    max_size, writer_final_size(&encoder->writer));
	if (!writer_finish(&encoder->writer, error)) {
		/* The writer does not know the option that avoids this. */
		if (error->code == ESPIPE)
			error_set(error, ESPIPE,
				  "cannot go back to the header of %s; a pipe needs --mode pipe",
				  encoder->writer.sinks->name);
		return false;
	}
	note_rows_used(encoder);
	note_files(encoder);
	return true;
}
