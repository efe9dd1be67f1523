/*
 * Decides for each record which file it goes to and whether it is compressed, and places unknown
 * records and damage among the samples.
 */
#include "generator/encode/encoder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "format/layouts/record.h"

/* Room under --max-size for a record's padding, and for its entry in HEADER_AUXTRACE. */
enum { RECORD_OVERHEAD = 8 + WIRE_SIZE(auxtrace_index_entry) };
/* PERF_COMP_ZSTD. */
enum { COMPRESSION_METHOD_ZSTD = 1 };

/* What `perf record -o - 2>&1` leaves at the end of its stream. */
static const char closing_lines[] = "[ perf record: Woken up 1 times to write data ]\n"
				    "[ perf record: Captured and wrote 0.009 MB - ]\n";

/* The number of bytes of a record that are left when the file is cut at it. */
static size_t size_after_cut(enum damage damage, size_t size)
{
	if (damage == DAMAGE_CUT_BOUNDARY)
		return 0;
	if (damage == DAMAGE_CUT_HEADER)
		return RECORD_HEADER_SIZE / 2;
	return (RECORD_HEADER_SIZE + size) / 2;
}

/* Every record that lies in a file, compressed or plain, passes through here. */
static bool store(void *context, struct cursor record, struct error *error)
{
	struct encoder_file *file = context;
	struct encoder *encoder = file->encoder;
	struct sink *sink = &encoder->writer.sinks[file->sink];
	uint32_t type = record_type_of(record);

	if (file->cut_next) {
		sink->cut = sink->size + size_after_cut(encoder->options->damage, record.left);
		file->cut_next = false;
	}
	if (record_is_compressed(type))
		encoder->truth->records[type]++;
	if (!file->sink)
		statement_note_stored(&encoder->statement, record, sink->size);
	return writer_put(&encoder->writer, file->sink, record, error);
}

static bool route(struct encoder_file *file, struct cursor record, bool compress,
		  struct error *error)
{
	/* A record that could not be built goes on to the writer, which reports it. */
	if (compress && !record.overrun)
		return packer_put(&file->packer, record, error);
	/* What waits to be compressed comes first, to keep the order. */
	if (!packer_flush(&file->packer, error))
		return false;
	return store(file, record, error);
}

static bool put_unknown(void *context, const struct unknown_request *request, struct cursor bytes,
			struct error *error)
{
	struct encoder *encoder = context;
	struct encoder_file *file = encoder->current ? encoder->current : &encoder->files[0];

	encoder->truth->unknown_records++;
	if (request->beyond || (bytes.left % 8 && !record_may_be_unaligned(request->type)))
		encoder->truth->malformed = true;
	return route(file, bytes, request->inside, error);
}

/* Adds HEADER_DIR_FORMAT and HEADER_COMPRESSED, where the encoding needs them. */
static void describe_encoding(const struct encoder *encoder, struct description *description)
{
	const struct encoding_options *options = encoder->options;
	bool has_version = description->has_feature[FEATURE_DIR_FORMAT];

	if (encoder->encoding.container.data_files &&
	    (!has_version || options->directory_version != UNSET))
		buffer_u64(description_set_feature(description, FEATURE_DIR_FORMAT),
			   options->directory_version == UNSET ? 1 : options->directory_version);
	if (encoder->encoding.compression == COMPRESS_NONE ||
	    encoder->encoding.leaves_compressed_feature ||
	    description->has_feature[FEATURE_COMPRESSED])
		return;
	struct buffer *feature = description_set_feature(description, FEATURE_COMPRESSED);

	buffer_fill(feature, 0, WIRE_SIZE(FEATURE_COMPRESSED));
	wire_set(feature, 0, FEATURE_COMPRESSED, comp_type, COMPRESSION_METHOD_ZSTD);
	wire_set(feature, 0, FEATURE_COMPRESSED, comp_level, options->level);
	wire_set(feature, 0, FEATURE_COMPRESSED, comp_ratio, 1);
	wire_set(feature, 0, FEATURE_COMPRESSED, comp_mmap_len, UNPACK_SIZE);
}

static bool open_files(struct encoder *encoder, bool big_endian, struct error *error)
{
	encoder->files = calloc(encoder->writer.sink_count, sizeof(*encoder->files));
	if (!encoder->files)
		return fail_memory(error);
	for (size_t i = 0; i < encoder->writer.sink_count; i++) {
		struct encoder_file *file = &encoder->files[i];

		*file = (struct encoder_file){ .encoder = encoder,
					       .sink = i,
					       .losing = encoder->writer.container.cut_attrs };
		file->packer = (struct packer){
			.type = encoder->encoding.compression == COMPRESS_ALIGNED
					? RECORD_COMPRESSED2
					: RECORD_COMPRESSED,
			.level = (int)encoder->options->level,
			.split = encoder->encoding.split,
			.omits_data_size = encoder->options->damage == DAMAGE_DATA_SIZE,
			.unpack_size = encoder->encoding.unpack_size,
			.emit = store,
			.context = file,
			.pending.big_endian = big_endian,
		};
	}
	return true;
}

/*
 * Until a sample has been seen, the sample_id_all trailer of an unknown kernel record is all
 * zeros, as in the records that perf synthesizes.
 */
static bool open_unknowns(struct encoder *encoder, const struct description *description,
			  struct error *error)
{
	struct buffer empty = { .big_endian = description->big_endian };

	encoder->unknowns = (struct unknowns){
		.requests = encoder->options->unknowns,
		.count = encoder->options->unknown_count,
		.planned_samples = encoder->encoding.planned_samples,
		.written = calloc(encoder->options->unknown_count + 1, sizeof(uint64_t)),
		.emit = put_unknown,
		.context = encoder,
		.trailer = empty,
		.record = empty,
		.wrapper = empty,
	};
	if (description->events.count)
		buffer_fill(&encoder->unknowns.trailer, 0,
			    description->events.list[0].layout.trailer_size);
	if (!encoder->unknowns.written)
		return fail_memory(error);
	return true;
}

bool encoder_open(struct encoder *encoder, const struct encoding_options *options,
		  const struct encoding *encoding, struct description *description,
		  struct truth *truth, struct progress *progress, struct error *error)
{
	*encoder = (struct encoder){ .options = options, .encoding = *encoding, .truth = truth };
	describe_encoding(encoder, description);
	if (!open_unknowns(encoder, description, error))
		return false;
	if (!writer_open(&encoder->writer, options->output, &encoding->container, description,
			 progress, error))
		return false;
	if (!open_files(encoder, description->big_endian, error) ||
	    !statement_open(&encoder->statement, options->truth_to, &encoder->writer, error))
		return false;
	return unknowns_put_due(&encoder->unknowns, BEFORE_ALL, error);
}

void encoder_close(struct encoder *encoder)
{
	for (size_t i = 0; encoder->files && i < encoder->writer.sink_count; i++)
		packer_free(&encoder->files[i].packer);
	free(encoder->files);
	unknowns_free(&encoder->unknowns);
	statement_close(&encoder->statement);
	writer_close(&encoder->writer);
}

/* Picks the sample's file by its thread, and keeps its identity for an unknown record's trailer. */
static void follow_sample(struct encoder *encoder, struct cursor record, bool unknown_is_due)
{
	struct cursor body = cursor_from(record, RECORD_HEADER_SIZE);
	unsigned int data_files = encoder->encoding.container.data_files;
	const struct event *event = NULL;
	struct sample_identity identity = { 0 };

	/* Parsing every sample would be slow, so it is done only when the result is needed. */
	if (data_files || unknown_is_due)
		event = events_for_sample(&encoder->writer.description->events, body);

	if (event) {
		struct sample sample;

		sample_split(&event->layout, body, &sample);
		identity = sample_identity_of(&sample);
		encoder->unknowns.trailer.size = 0;
		sample_put_trailer(&event->layout, &identity, &encoder->unknowns.trailer);
	}
	encoder->current = &encoder->files[data_files ? 1 + identity.tid % data_files : 0];
}

/*
 * Starts the damage that hits the middle sample. It begins on a record of its own, so that the
 * samples before it stay readable.
 */
static bool begin_damage(struct encoder *encoder, struct error *error)
{
	enum damage damage = encoder->options->damage;
	struct encoder_file *file = encoder->current;
	bool cuts = damage == DAMAGE_CUT_RECORD || damage == DAMAGE_CUT_HEADER ||
		    damage == DAMAGE_CUT_BOUNDARY;

	if (!cuts && damage != DAMAGE_ZSTD && damage != DAMAGE_CUT_BLOCK)
		return true;
	if (!unknowns_close_wrapper(&encoder->unknowns, error))
		return false;
	if (damage == DAMAGE_CUT_BLOCK)
		packer_cut_next_block(&file->packer);
	else if (!packer_flush(&file->packer, error))
		return false;
	file->cut_next = cuts;
	file->packer.spoil = damage == DAMAGE_ZSTD;
	file->losing = true;
	encoder->truth->damaged = true;
	return true;
}

static bool is_compressed(struct placement placement, bool usually)
{
	return placement.compressed == UNSET ? usually : placement.compressed;
}

static bool put_sample(struct encoder *encoder, struct cursor record, struct placement placement,
		       struct error *error)
{
	struct unknowns *unknowns = &encoder->unknowns;
	int64_t before = (int64_t)encoder->samples_taken++;
	bool due = unknowns_are_due(unknowns, before);
	bool compress = is_compressed(placement, encoder->encoding.compression != COMPRESS_NONE);
	struct truth *truth = encoder->truth;

	follow_sample(encoder, record, due);
	if (placement.sink != UNSET)
		encoder->current = &encoder->files[placement.sink];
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
	if (encoder->current->losing)
		truth->lost_samples++;
	else
		truth->samples++;
	truth->records[RECORD_SAMPLE]++;
	return route(encoder->current, record, compress, error);
}

bool encoder_put_at(struct encoder *encoder, struct cursor record, struct placement placement,
		    struct error *error)
{
	uint32_t type = record_type_of(record);

	if (type == RECORD_SAMPLE) {
		if (!put_sample(encoder, record, placement, error))
			return false;
		return statement_add_record(&encoder->statement, record, encoder->sample_wrapper,
					    error);
	}
	/* PERF_RECORD_FINISHED_ROUND promises an order that files read side by side cannot keep. */
	if (type == RECORD_FINISHED_ROUND && encoder->encoding.container.data_files &&
	    encoder->current && placement.sink == UNSET)
		return true;
	truth_count_record(encoder->truth, type);
	if (!unknowns_close_wrapper(&encoder->unknowns, error))
		return false;
	/*
	 * As in perf record, only what came through a ring buffer is compressed or goes to a
	 * data.N. Kernel records before the first sample count as synthesized.
	 */
	bool is_from_ring_buffer = type < RECORD_FIRST_USER && encoder->current;
	bool compress = is_from_ring_buffer && encoder->encoding.compression != COMPRESS_NONE;
	struct encoder_file *file = is_from_ring_buffer ? encoder->current : &encoder->files[0];

	if (placement.sink != UNSET)
		file = &encoder->files[placement.sink];
	compress = is_compressed(placement, compress);
	if (!statement_add_record(&encoder->statement, record, compress ? file->packer.type : 0,
				  error))
		return false;
	return route(file, record, compress, error);
}

bool encoder_put(struct encoder *encoder, struct cursor record, struct error *error)
{
	return encoder_put_at(encoder, record, PLACEMENT_USUAL, error);
}

bool encoder_put_payload(struct encoder *encoder, struct cursor bytes, struct error *error)
{
	statement_add_payload(&encoder->statement, bytes);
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
	uint64_t coming = size + unknowns_reserve(&encoder->unknowns);
	uint64_t total = writer_final_size(&encoder->writer);

	if (encoder->encoding.compression != COMPRESS_NONE)
		coming = packer_bound(&encoder->files[0].packer, coming);
	for (size_t i = 0; i < encoder->writer.sink_count; i++)
		total += packer_bound(&encoder->files[i].packer,
				      encoder->files[i].packer.pending.size);
	return total + coming <= encoder->options->max_size;
}

bool encoder_has_room(struct encoder *encoder, uint64_t size, bool *has_room, struct error *error)
{
	*has_room = !encoder->options->max_size || fits(encoder, size);
	if (*has_room)
		return true;
	/*
	 * What waits to be compressed will take less than its bound, so compress it and look
	 * again.
	 */
	if (!flush_files(encoder, error))
		return false;
	*has_room = fits(encoder, size);
	return true;
}

bool encoder_has_room_for_record(struct encoder *encoder, uint64_t size, bool *has_room,
				 struct error *error)
{
	return encoder_has_room(encoder, size + RECORD_OVERHEAD, has_room, error);
}

static bool complete_truth(const struct encoder *encoder, struct error *error)
{
	struct truth *truth = encoder->truth;

	if (encoder->options->max_size)
		truth_uses(truth, ROW_MAX_SIZE);
	if (encoder->encoding.split == SPLIT_INTO_FRAMES && encoder->current)
		truth_uses(truth, ROW_ZSTD_FRAMES);
	if (encoder->options->directory_version > 1)
		truth->used.future = true;
	if (encoder->encoding.split == SPLIT_INSIDE_BLOCK && encoder->current)
		truth->malformed = true;
	if (encoder->options->damage == DAMAGE_DATA_SIZE && encoder->current)
		truth->malformed = true;
	return truth_note_output(truth, &encoder->writer, encoder->encoding.compression, error);
}

/* Applies the damage that comes after the last record. */
static bool end_damage(struct encoder *encoder, struct error *error)
{
	struct sink *sink = encoder->writer.sinks;

	if (encoder->options->damage == DAMAGE_CUT_FEATURES) {
		uint64_t features = writer_final_size(&encoder->writer);

		for (size_t i = 0; i < encoder->writer.sink_count; i++)
			features -= encoder->writer.sinks[i].size;
		sink->cut = sink->size + features / 2;
		if (features)
			encoder->truth->damaged = true;
	}
	if (encoder->options->damage != DAMAGE_TRAILING_TEXT)
		return true;
	encoder->truth->damaged = true;
	return sink_put(sink, cursor_over(closing_lines, strlen(closing_lines), false), error);
}

bool encoder_finish(struct encoder *encoder, struct error *error)
{
	uint64_t max_size = encoder->options->max_size;

	if (!unknowns_close_wrapper(&encoder->unknowns, error) ||
	    !unknowns_put_due(&encoder->unknowns, AFTER_ALL, error) ||
	    !flush_files(encoder, error) || !end_damage(encoder, error))
		return false;
	/* A data section of no bytes would mark the file as unfinished. */
	if (encoder->writer.container.mode != MODE_PIPE &&
	    encoder->writer.sinks->size == encoder->writer.data.offset) {
		SCOPED_BUFFER round = { .big_endian = encoder->writer.description->big_endian };

		record_begin(&round, RECORD_FINISHED_ROUND, 0);
		struct cursor record = record_end(&round);

		truth_count_record(encoder->truth, RECORD_FINISHED_ROUND);
		if (!statement_add_record(&encoder->statement, record, 0, error) ||
		    !store(encoder->files, record, error))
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
				  "cannot seek back to the header of %s; to write to a pipe, use "
				  "--mode pipe",
				  encoder->writer.sinks->name);
		return false;
	}
	return complete_truth(encoder, error) && statement_finish(&encoder->statement, error);
}
