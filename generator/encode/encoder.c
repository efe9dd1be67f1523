#include "generator/encode/encoder.h"

#include <inttypes.h>
#include <stdlib.h>

#include "format/read/recording.h"

static const char closing_lines[] = "[ perf record: Woken up 1 times to write data ]\n"
				    "[ perf record: Captured and wrote 0.009 MB - ]\n";

/* Every record that lies in a file, compressed or plain, passes through here. */
static bool store(void *context, struct cursor record, struct error *error)
{
	struct lane *lane = context;
	struct encoder *encoder = lane->encoder;
	struct sink *sink = &encoder->writer.sinks[lane->sink];
	uint32_t type = cursor_u32_at(record, 0);

	if (lane->cut_next) {
		enum damage damage = encoder->recipe->damage;
		size_t kept = damage == DAMAGE_CUT_HEADER ? RECORD_HEADER_SIZE / 2
							  : (RECORD_HEADER_SIZE + record.left) / 2;

		sink->cut = sink->size + (damage == DAMAGE_CUT_BOUNDARY ? 0 : kept);
		lane->cut_next = false;
	}
	if (record_is_compressed(type))
		encoder->truth->records[type]++;
	return writer_put(&encoder->writer, lane->sink, record, error);
}

static bool route(struct lane *lane, struct cursor record, bool compress, struct error *error)
{
	if (compress && !record.overrun)
		return packer_put(&lane->packer, record, error);
	return packer_flush(&lane->packer, error) && store(lane, record, error);
}

static void count_record(struct truth *truth, uint32_t type)
{
	++*(record_kind(type) ? &truth->records[type] : &truth->unknown_records);
}

static bool put_unknown(void *context, const struct unknown_request *request, struct cursor bytes,
			struct error *error)
{
	struct encoder *encoder = context;
	struct lane *lane = encoder->current ? encoder->current : encoder->lanes;

	encoder->truth->unknown_records++;
	encoder->truth->malformed |=
		request->beyond || (bytes.left % 8 && !record_may_be_unaligned(request->type));
	return route(lane, bytes, request->inside, error);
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

static bool open_lanes(struct encoder *encoder, bool big_endian, struct error *error)
{
	encoder->lanes = calloc(encoder->writer.sink_count, sizeof(*encoder->lanes));
	if (!encoder->lanes)
		return fail_memory(error);
	for (size_t i = 0; i < encoder->writer.sink_count; i++) {
		struct lane *lane = &encoder->lanes[i];

		*lane = (struct lane){ .encoder = encoder, .sink = i };
		lane->packer = (struct packer){
			.type = encoder->encoding.compression == COMPRESS_ALIGNED
					? RECORD_COMPRESSED2
					: RECORD_COMPRESSED,
			.level = (int)encoder->recipe->level,
			.split = encoder->encoding.split,
			.emit = store,
			.context = lane,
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
		  struct truth *truth, struct error *error)
{
	*encoder = (struct encoder){ .recipe = recipe, .encoding = *encoding, .truth = truth };
	describe_encoding(encoder, description);
	return open_unknowns(encoder, description, error) &&
	       writer_open(&encoder->writer, recipe->output, &encoding->container, description,
			   error) &&
	       open_lanes(encoder, description->big_endian, error) &&
	       unknowns_put_due(&encoder->unknowns, BEFORE_ALL, error);
}

void encoder_close(struct encoder *encoder)
{
	for (size_t i = 0; encoder->lanes && i < encoder->writer.sink_count; i++)
		packer_free(&encoder->lanes[i].packer);
	free(encoder->lanes);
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
	encoder->current = &encoder->lanes[data_files ? 1 + identity.tid % data_files : 0];
}

static bool begin_damage(struct encoder *encoder, struct error *error)
{
	enum damage damage = encoder->recipe->damage;
	struct lane *lane = encoder->current;
	bool cuts = damage == DAMAGE_CUT_RECORD || damage == DAMAGE_CUT_HEADER ||
		    damage == DAMAGE_CUT_BOUNDARY;

	if (!cuts && damage != DAMAGE_ZSTD)
		return true;
	if (!unknowns_close_wrapper(&encoder->unknowns, error) ||
	    !packer_flush(&lane->packer, error))
		return false;
	lane->cut_next = cuts;
	lane->packer.spoil = !cuts;
	lane->losing = encoder->truth->damaged = true;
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
	       route(from_ring ? encoder->current : encoder->lanes, record,
		     from_ring && encoder->encoding.compression != COMPRESS_NONE, error);
}

bool encoder_put_payload(struct encoder *encoder, struct cursor bytes, struct error *error)
{
	return sink_put(encoder->writer.sinks, bytes, error);
}

static bool flush_lanes(struct encoder *encoder, struct error *error)
{
	for (size_t i = 0; i < encoder->writer.sink_count; i++)
		if (!packer_flush(&encoder->lanes[i].packer, error))
			return false;
	return true;
}

static bool fits(const struct encoder *encoder, uint64_t size)
{
	uint64_t coming = size + unknowns_reserve(&encoder->unknowns),
		 total = writer_final_size(&encoder->writer);

	for (size_t i = 0; i < encoder->writer.sink_count; i++)
		total += packer_bound(encoder->lanes[i].packer.pending.size);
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
	if (!flush_lanes(encoder, error))
		return false;
	*has_room = fits(encoder, size);
	return true;
}

static void note_needs(const struct encoder *encoder)
{
	const struct description *description = encoder->writer.description;
	const struct container *container = &encoder->encoding.container;
	struct truth *truth = encoder->truth;
	struct needs *needs = &truth->needs;
	bool is_pipe = container->mode == MODE_PIPE;

	for (unsigned int id = 0; id < FEATURE_BITS; id++) {
		if (!description->has_feature[id] ||
		    (is_pipe && !writer_can_pipe_feature(description, id)))
			continue;
		needs_feature(needs, id);
		truth->has_unknown |= !feature_name(id);
		truth->records[RECORD_FEATURE] += is_pipe;
	}
	if (container->end_marker > 1)
		needs_feature(needs, container->end_marker - 1);
	truth->records[RECORD_FEATURE] += container->end_marker != 0;
	truth->records[RECORD_ATTR] += is_pipe ? description->events.count : 0;
	truth->records[RECORD_TRACING_DATA] +=
		is_pipe && description->has_feature[FEATURE_TRACING_DATA];
	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (truth->records[type])
			needs_record(needs, type);
	for (size_t i = 0; i < description->events.count; i++)
		needs_attr(needs, &description->events.list[i].attr);

	needs->rows[ROW_TRACING_DATA_16] |=
		truth->records[RECORD_TRACING_DATA] && !container->short_tracing_record;
	needs->rows[ROW_DIR_DATA_FILE] |= container->mode == MODE_DIR;
	needs->rows[ROW_DIRECTORY] |= container->data_files != 0;
	needs->rows[ROW_ATTRS_LAST] |= container->attrs_last;
	needs->rows[ROW_MAX_SIZE] |= encoder->recipe->max_size != 0;
	truth->has_unknown |= truth->unknown_records != 0;
	needs->future |= truth->has_unknown || encoder->recipe->directory_version > 1;
	truth->damaged |= container->unfinished;
	truth->malformed |= container->overlap ||
			    (encoder->encoding.split == SPLIT_INSIDE_BLOCK && encoder->current);
}

static void note_files(const struct encoder *encoder)
{
	const struct writer *writer = &encoder->writer;
	json_object *encoding = encoder->truth->encoding = json_object_new_object();
	uint64_t total = 0;

	report_text(encoding, "mode", mode_names[writer->container.mode]);
	report_text(encoding, "compression", compression_names[encoder->encoding.compression]);
	report_text(encoding, "endian", writer->description->big_endian ? "big" : "little");
	json_object *files = report_array(encoding, "file_bytes");

	for (size_t i = 0; i < writer->sink_count; i++) {
		report_number(files, NULL, sink_stored(&writer->sinks[i]));
		total += sink_stored(&writer->sinks[i]);
	}
	report_number(encoding, "bytes", total);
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
	    !flush_lanes(encoder, error) || !end_damage(encoder, error))
		return false;
	/* A data section of no bytes would mark the file as unfinished. */
	if (encoder->writer.container.mode != MODE_PIPE &&
	    encoder->writer.sinks->size == encoder->writer.data.offset) {
		SCOPED_BUFFER round = { .big_endian = encoder->writer.description->big_endian };

		record_begin(&round, RECORD_FINISHED_ROUND, 0);
		count_record(encoder->truth, RECORD_FINISHED_ROUND);
		if (!store(encoder->lanes, record_end(&round), error))
			return false;
	}
	if (max_size && writer_final_size(&encoder->writer) > max_size)
		return fail(error,
			    "--max-size %" PRIu64 " is too small: this recording needs %" PRIu64
			    " bytes",
			    max_size, writer_final_size(&encoder->writer));
	if (!writer_finish(&encoder->writer, error))
		return false;
	note_needs(encoder);
	note_files(encoder);
	return true;
}
