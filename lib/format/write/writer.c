/*
 * Writes what surrounds the records. For a file that is what perf_session__write_header() writes,
 * and for a pipe what perf_event__synthesize_for_pipe() does.
 */
#include "format/write/writer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "format/layouts/record.h"
#include "format/read/limits.h"
#include "format/read/sniff.h"
#include "format/write/destination.h"
#include "format/write/feature_content.h"
#include "format/write/terminal.h"
#include "support/scoped.h"

/* What `perf record PROGRAM > perf.data` leaves of the program's output behind the attrs. */
static const char program_output[] = "step 12 of 12: all jobs are done\n";

void description_free(struct description *description)
{
	events_free(&description->events);
	for (size_t id = 0; id < FEATURE_BITS; id++)
		buffer_free(&description->features[id]);
	buffer_free(&description->event_types);
}

struct buffer *description_set_feature(struct description *description, unsigned int id)
{
	description->has_feature[id] = true;
	description->features[id].big_endian = description->big_endian;
	description->features[id].size = 0;
	return &description->features[id];
}

/* record_end() marks a record that outgrew header.size as overrun. */
static bool put_bytes(struct sink *sink, struct cursor bytes, struct error *error)
{
	if (bytes.overrun)
		return fail(
			error,
			"cannot write %s: a record is larger than 65535 bytes, or memory ran out",
			sink->name);
	return sink_put(sink, bytes, error);
}

static bool put_buffer(struct writer *writer, const struct buffer *bytes, struct error *error)
{
	return put_bytes(writer->sinks, buffer_view(bytes), error);
}

bool writer_can_pipe_feature(const struct description *description, unsigned int id)
{
	bool has_other_form = id == FEATURE_TRACING_DATA || id == FEATURE_BUILD_ID;
	bool describes_a_file = id == FEATURE_AUXTRACE || id == FEATURE_DIR_FORMAT;
	size_t size = description->features[id].size;
	size_t room = RECORD_MAX_SIZE - RECORD_HEADER_SIZE - WIRE_SIZE(RECORD_FEATURE);

	/* An empty record would be an end marker. */
	return !has_other_form && !describes_a_file && size && size <= room;
}

static bool put_feature_record(struct writer *writer, uint32_t id, struct cursor content,
			       struct error *error)
{
	SCOPED_BUFFER record = { .big_endian = writer->description->big_endian };

	record_begin(&record, RECORD_FEATURE, 0);
	buffer_u64(&record, id);
	buffer_append(&record, content);
	return put_bytes(writer->sinks, record_end(&record), error);
}

static bool put_tracing_record(struct writer *writer, struct error *error)
{
	struct buffer *content = &writer->description->features[FEATURE_TRACING_DATA];
	SCOPED_BUFFER record = { .big_endian = content->big_endian };

	buffer_align(content, 8);
	record_begin(&record, RECORD_TRACING_DATA, 0);
	buffer_fill(&record, 0,
		    writer->container.short_tracing_record ? WIRE_OFFSET(RECORD_TRACING_DATA, pad)
							   : WIRE_SIZE(RECORD_TRACING_DATA));
	wire_set(&record, RECORD_HEADER_SIZE, RECORD_TRACING_DATA, size, content->size);
	if (!put_bytes(writer->sinks, record_end(&record), error))
		return false;
	return put_buffer(writer, content, error);
}

static uint64_t magic_of(const struct writer *writer)
{
	struct cursor old =
		cursor_over(OLD_MAGIC, strlen(OLD_MAGIC), writer->description->big_endian);

	return writer->container.has_old_magic ? cursor_u64(&old) : MAGIC;
}

static bool begin_pipe(struct writer *writer, struct error *error)
{
	const struct description *description = writer->description;
	SCOPED_BUFFER bytes = { .big_endian = description->big_endian };

	buffer_fill(&bytes, 0, PIPE_HEADER_SIZE);
	wire_set(&bytes, 0, perf_pipe_file_header, magic, magic_of(writer));
	wire_set(&bytes, 0, perf_pipe_file_header, size, PIPE_HEADER_SIZE);
	if (!put_buffer(writer, &bytes, error))
		return false;
	for (size_t i = 0; i < description->events.count; i++) {
		const struct event *event = &description->events.list[i];

		record_begin(&bytes, RECORD_ATTR, 0);
		buffer_append(&bytes, buffer_view(&event->attr_bytes));
		buffer_append(&bytes, buffer_view(&event->ids));
		if (bytes.size > RECORD_MAX_SIZE)
			return refuse(
				error,
				"event %zu has %zu ids, more than fit in the ATTR record of a pipe",
				i, event->ids.size / 8);
		if (!put_bytes(writer->sinks, record_end(&bytes), error))
			return false;
	}
	for (unsigned int id = 0; id < FEATURE_BITS; id++)
		if (description->has_feature[id] && writer_can_pipe_feature(description, id) &&
		    !put_feature_record(writer, id, buffer_view(&description->features[id]), error))
			return false;
	if (writer->container.end_marker &&
	    !put_feature_record(writer, writer->container.end_marker, cursor_over(NULL, 0, false),
				error))
		return false;
	if (description->has_feature[FEATURE_TRACING_DATA])
		return put_tracing_record(writer, error);
	return true;
}

static void put_section(struct buffer *out, uint64_t offset, uint64_t size)
{
	size_t start = out->size;

	buffer_fill(out, 0, SECTION_SIZE);
	wire_set(out, start, perf_file_section, offset, offset);
	wire_set(out, start, perf_file_section, size, size);
}

static uint64_t attr_entry_size(const struct writer *writer)
{
	uint64_t needed = events_largest_attr_size(&writer->description->events) + SECTION_SIZE;
	uint64_t least = writer->container.least_attr_entry_size;

	return needed > least ? needed : least;
}

/* Writes every event's ids, and then the attrs, each with the section of its own ids. */
static bool put_attrs(struct writer *writer, struct error *error)
{
	const struct events *events = &writer->description->events;
	SCOPED_BUFFER section = { .big_endian = writer->description->big_endian };
	uint64_t entry_size = attr_entry_size(writer);

	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->list[i];

		buffer_append(&section, buffer_view(&event->attr_bytes));
		if (writer->container.stale_attr_size)
			buffer_resize(&section, (i + 1) * entry_size - SECTION_SIZE);
		put_section(&section, writer->sinks->size,
			    event->ids.size + (writer->container.odd_ids ? 4 : 0));
		buffer_resize(&section, (i + 1) * entry_size);
		if (!put_buffer(writer, &event->ids, error))
			return false;
	}
	writer->attrs = (struct section){ writer->sinks->size, section.size };
	if (writer->container.cut_attrs)
		writer->sinks->cut = writer->attrs.offset + writer->attrs.size / 2;
	return put_buffer(writer, &section, error);
}

static uint64_t header_size(const struct writer *writer)
{
	return writer->container.header_size ? writer->container.header_size : FILE_HEADER_SIZE;
}

/* adds_features is an array of unsigned long, whose width shows only in big-endian order. */
static void put_feature_bitmap(const struct writer *writer, struct buffer *out)
{
	unsigned int width = writer->container.has_narrow_longs ? 32 : 64;

	for (unsigned int first = 0; first < FEATURE_BITS; first += width) {
		uint64_t word = 0;

		for (unsigned int bit = 0; bit < width; bit++)
			if (writer->description->has_feature[first + bit])
				word |= BIT(bit);
		if (writer->container.has_narrow_longs)
			buffer_u32(out, word);
		else
			buffer_u64(out, word);
	}
}

static void build_header(const struct writer *writer, struct buffer *out)
{
	uint64_t attrs_size = writer->attrs.size + (writer->container.overlap ? 8 : 0);

	buffer_fill(out, 0, FILE_HEADER_SIZE_WITHOUT_FEATURES);
	wire_set(out, 0, perf_file_header, magic, magic_of(writer));
	wire_set(out, 0, perf_file_header, size, header_size(writer));
	if (writer->container.blank_header)
		return;
	wire_set(out, 0, perf_file_header, attr_size, attr_entry_size(writer));
	wire_set(out, 0, perf_file_header, attrs.offset, writer->attrs.offset);
	wire_set(out, 0, perf_file_header, attrs.size, attrs_size);
	wire_set(out, 0, perf_file_header, data.offset, writer->data.offset);
	wire_set(out, 0, perf_file_header, data.size, writer->data.size);
	wire_set(out, 0, perf_file_header, event_types.offset, writer->event_types.offset);
	wire_set(out, 0, perf_file_header, event_types.size, writer->event_types.size);
	if (header_size(writer) >= FILE_HEADER_SIZE)
		put_feature_bitmap(writer, out);
}

static bool put_zeros_up_to(struct writer *writer, uint64_t offset, struct error *error)
{
	SCOPED_BUFFER zeros = { 0 };

	if (offset > writer->sinks->size)
		buffer_fill(&zeros, 0, offset - writer->sinks->size);
	return put_buffer(writer, &zeros, error);
}

/* The header is written last, when the sizes are known, so zeros keep its place. */
static bool begin_file(struct writer *writer, struct error *error)
{
	const struct buffer *event_types = &writer->description->event_types;

	if (!put_zeros_up_to(writer, header_size(writer), error))
		return false;
	if (!writer->container.attrs_last && !put_attrs(writer, error))
		return false;
	if (event_types->size)
		writer->event_types = (struct section){ writer->sinks->size, event_types->size };
	if (!put_buffer(writer, event_types, error) ||
	    !put_zeros_up_to(writer, writer->container.least_data_offset, error))
		return false;
	writer->data.offset = writer->sinks->size;
	return true;
}

static bool open_file(struct writer *writer, const char *path, struct progress *progress,
		      struct error *error)
{
	const char *name = strcmp(path, "-") == 0 ? "standard output" : path;
	int fd;

	if (!output_begin_file(&writer->output, path, writer->container.permissions, &fd, error))
		return false;
	writer->sinks[writer->sink_count++] = sink_over(fd, name, progress);
	return true;
}

/* The file stays writable until the writer is finished, since its sink opens it again. */
static bool add_data_file(struct writer *writer, size_t number, struct sink *sink,
			  struct error *error)
{
	SCOPED_FD fd = -1;
	char name[32];

	snprintf(name, sizeof(name), "data.%zu", number);
	if (!output_add_file(&writer->output, name, &fd, error))
		return false;
	if (fchmod(fd, 0600) != 0)
		return fail_errno(error, "cannot create %s/%s", writer->output.path, name);
	if (asprintf(&sink->path, "%s/%s", writer->output.draft, name) < 0) {
		sink->path = NULL;
		return fail_memory(error);
	}
	return true;
}

static bool open_directory(struct writer *writer, const char *path, struct progress *progress,
			   struct error *error)
{
	if (!destination_begin_directory(&writer->output, path, writer->container.permissions,
					 error))
		return false;
	while (writer->sink_count <= writer->container.data_files)
		writer->sinks[writer->sink_count++] = sink_over(-1, path, progress);
	if (!output_add_file(&writer->output, "data", &writer->sinks->fd, error))
		return false;
	for (size_t i = 1; i < writer->sink_count; i++)
		if (!add_data_file(writer, i - 1, &writer->sinks[i], error))
			return false;
	return true;
}

bool writer_open(struct writer *writer, const char *path, const struct container *container,
		 struct description *description, struct progress *progress, struct error *error)
{
	*writer = (struct writer){ .container = *container, .description = description };
	writer->sinks = calloc(1 + container->data_files, sizeof(*writer->sinks));
	if (!writer->sinks)
		return fail_memory(error);

	if (container->mode == MODE_DIR) {
		if (!open_directory(writer, path, progress, error))
			return false;
	} else if (!open_file(writer, path, progress, error)) {
		return false;
	}
	if (container->through_terminal) {
		writer->behind_terminal = writer->sinks[0];
		if (!sink_open_temporary(writer->sinks, progress, error))
			return false;
	}
	if (container->mode == MODE_PIPE)
		return begin_pipe(writer, error);
	return begin_file(writer, error);
}

void writer_close(struct writer *writer)
{
	for (size_t i = 0; i < writer->sink_count; i++)
		sink_close(&writer->sinks[i]);
	free(writer->sinks);
	if (writer->behind_terminal.name)
		sink_close(&writer->behind_terminal);
	output_end(&writer->output);
	*writer = (struct writer){ 0 };
}

/* HEADER_AUXTRACE lists where each PERF_RECORD_AUXTRACE lies, which only the writer knows. */
static bool keeps_auxtrace_index(const struct writer *writer)
{
	return writer->container.mode != MODE_PIPE && !writer->container.has_own_auxtrace_index &&
	       writer->description->has_feature[FEATURE_AUXTRACE];
}

/* Adds bytes to the main file's data, or the program's text where that lies over them. */
static bool put_data(struct writer *writer, struct cursor bytes, struct error *error)
{
	if (writer->container.overwritten && !bytes.overrun) {
		struct cursor text = cursor_over(program_output, strlen(program_output), false);
		uint64_t written = writer->sinks->size - writer->data.offset;

		text = cursor_from(text, written < text.left ? written : text.left);
		size_t covered = text.left < bytes.left ? text.left : bytes.left;

		if (!put_bytes(writer->sinks, cursor_take(&text, covered), error))
			return false;
		bytes = cursor_from(bytes, covered);
	}
	return put_bytes(writer->sinks, bytes, error);
}

bool writer_put(struct writer *writer, size_t sink, struct cursor record, struct error *error)
{
	if (record_type_of(record) == RECORD_AUXTRACE && !sink && keeps_auxtrace_index(writer))
		feature_add_auxtrace_entry(&writer->description->features[FEATURE_AUXTRACE],
					   writer->sinks->size, record.left);
	if (record_type_of(record) == RECORD_ID_INDEX && writer->container.has_file_per_ring_buffer)
		writer->ring_buffers =
			record_ring_buffer_count(cursor_from(record, RECORD_HEADER_SIZE));
	if (!sink)
		return put_data(writer, record, error);
	return put_bytes(&writer->sinks[sink], record, error);
}

bool writer_put_payload(struct writer *writer, struct cursor bytes, struct error *error)
{
	return put_data(writer, bytes, error);
}

uint64_t writer_final_size(const struct writer *writer)
{
	const struct description *description = writer->description;
	uint64_t size = 0;

	for (size_t i = 0; i < writer->sink_count; i++)
		size += writer->sinks[i].size;
	if (writer->container.mode == MODE_PIPE)
		return size;
	for (size_t id = 0; id < FEATURE_BITS; id++)
		if (description->has_feature[id])
			size += SECTION_SIZE + description->features[id].size;
	if (writer->container.attrs_last)
		size += description->events.count * attr_entry_size(writer) +
			description->events.id_count * sizeof(uint64_t);
	return size;
}

/* Writes the table of feature sections, and then their content. */
static bool put_features(struct writer *writer, struct error *error)
{
	const struct description *description = writer->description;
	SCOPED_BUFFER table = { .big_endian = description->big_endian };
	uint64_t offset = writer->sinks->size;

	for (size_t id = 0; id < FEATURE_BITS; id++)
		if (description->has_feature[id])
			offset += SECTION_SIZE;
	for (size_t id = 0; id < FEATURE_BITS; id++) {
		if (!description->has_feature[id])
			continue;
		put_section(&table, offset, description->features[id].size);
		offset += description->features[id].size;
	}
	if (!put_buffer(writer, &table, error))
		return false;
	for (size_t id = 0; id < FEATURE_BITS; id++)
		if (description->has_feature[id] &&
		    !put_buffer(writer, &description->features[id], error))
			return false;
	return true;
}

static bool finish_file(struct writer *writer, struct error *error)
{
	SCOPED_BUFFER header = { .big_endian = writer->description->big_endian };

	if (!writer->container.unfinished) {
		writer->data.size = writer->sinks->size - writer->data.offset;
		if (!put_features(writer, error))
			return false;
	}
	if (writer->container.attrs_last && !put_attrs(writer, error))
		return false;
	build_header(writer, &header);
	if (!sink_flush(writer->sinks, error))
		return false;
	return sink_rewrite_start(writer->sinks, buffer_view(&header), error);
}

static bool pass_through_terminal(struct writer *writer, struct error *error)
{
	struct sink temporary = writer->sinks[0];

	writer->sinks[0] = writer->behind_terminal;
	writer->behind_terminal = temporary;
	return terminal_copy(&writer->behind_terminal, writer->sinks, error);
}

static bool finish_sink(const struct writer *writer, struct sink *sink, struct error *error)
{
	if (!sink_finish(sink, error))
		return false;
	if (sink->path && chmod(sink->path, writer->container.permissions) != 0)
		return fail_errno(error, "cannot set the permissions of %s", sink->name);
	return true;
}

/* perf record leaves an empty file for an idle ring buffer, so a reader can miss a lost one. */
static bool add_files_of_idle_ring_buffers(struct writer *writer, struct error *error)
{
	if (!writer->container.data_files || writer->ring_buffers > LIMIT_DIRECTORY_FILES)
		return true;
	for (size_t i = writer->container.data_files; i < writer->ring_buffers; i++) {
		SCOPED(sink_close) struct sink empty = sink_over(-1, writer->output.path, NULL);

		if (!add_data_file(writer, i, &empty, error) || !finish_sink(writer, &empty, error))
			return false;
	}
	return true;
}

bool writer_finish(struct writer *writer, struct error *error)
{
	if (writer->container.mode != MODE_PIPE && !finish_file(writer, error))
		return false;
	if (writer->container.through_terminal && !pass_through_terminal(writer, error))
		return false;
	for (size_t i = 0; i < writer->sink_count; i++)
		if (!finish_sink(writer, &writer->sinks[i], error))
			return false;
	if (!add_files_of_idle_ring_buffers(writer, error))
		return false;
	return output_commit(&writer->output, error);
}
