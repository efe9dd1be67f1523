/*
 * perf record writes the formats of its tracepoints when it exits, so they are missing if it was
 * killed. This takes them from an intact recording or from tracefs. Tracepoint ids differ from
 * kernel to kernel, so each format is checked against the size of a sample before it is used.
 */
#include "generator/convert/steps.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "format/read/limits.h"
#include "format/read/open.h"
#include "format/read/sniff.h"
#include "format/read/tracing_data.h"
#include "support/scoped.h"

static bool load_from_stream(struct recording *donor, struct buffer *out, struct error *error)
{
	SCOPED(stream_close) struct stream stream = { 0 };
	struct record record;
	enum step step;

	if (!stream_open(&stream, donor, 0, error))
		return false;
	while ((step = stream_next(&stream, &record, error)) == STEP_RECORD)
		if (record.whole && record.type == RECORD_TRACING_DATA &&
		    record.payload <= LIMIT_SECTION_SIZE)
			return stream_load_payload(&stream, out, error);
	return step == STEP_END;
}

static bool load_from_recording(const char *path, struct buffer *out, struct error *error)
{
	SCOPED(recording_release) struct recording *donor = NULL;

	if (!recording_open(path, false, NULL, &donor, error))
		return false;
	for (size_t i = 0; i < donor->feature_count; i++)
		if (donor->features[i].id == FEATURE_TRACING_DATA &&
		    donor->features[i].health != HEALTH_OUTSIDE)
			return recording_load_feature(donor, &donor->features[i], out, error);
	return !donor->has_records || load_from_stream(donor, out, error);
}

/* Appends a file behind its size, which takes `width` bytes. The files of tracefs state none. */
static bool put_file(struct buffer *out, size_t width, const char *directory, const char *name,
		     struct error *error)
{
	char path[PATH_MAX], piece[4096];
	size_t start = out->size, size;

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	FILE *file = fopen(path, "re");

	if (!file)
		return fail_errno(error, "cannot read %s", path);
	buffer_put_number(out, width, 0);
	while (out->size < LIMIT_SECTION_SIZE && (size = fread(piece, 1, sizeof(piece), file)))
		buffer_put(out, piece, size);
	buffer_set_number(out, start, width, out->size - start - width);
	bool ok = !ferror(file) || fail_errno(error, "cannot read %s", path);

	fclose(file);
	return ok;
}

static bool is_recorded(const struct events *events, const char *id_path)
{
	FILE *file = fopen(id_path, "re");
	char digits[24] = "";
	bool has_id = file && fgets(digits, sizeof(digits), file);

	if (file)
		fclose(file);
	for (size_t i = 0; has_id && i < events->count; i++)
		if (events->list[i].attr.type == EVENT_TRACEPOINT &&
		    events->list[i].attr.config == strtoull(digits, NULL, 10))
			return true;
	return false;
}

/* Each tracepoint gets a system of its own, as perf reads them one by one all the same. */
static bool put_systems(const struct events *events, const char *tracefs, struct buffer *out,
			struct error *error)
{
	SCOPED(globfree) glob_t ids = { 0 };
	size_t start = out->size, count = 0;
	char pattern[PATH_MAX];

	snprintf(pattern, sizeof(pattern), "%s/events/*/*/id", tracefs);
	glob(pattern, 0, NULL, &ids);
	buffer_u32(out, 0);
	for (size_t i = 0; i < ids.gl_pathc; i++) {
		char system[PATH_MAX];

		if (!is_recorded(events, ids.gl_pathv[i]))
			continue;
		const char *directory = dirname(ids.gl_pathv[i]);

		snprintf(system, sizeof(system), "%s", directory);
		buffer_put_string(out, basename(dirname(system)), 1);
		buffer_u32(out, 1);
		if (!put_file(out, sizeof(uint64_t), directory, "format", error))
			return false;
		buffer_set_number(out, start, sizeof(uint32_t), ++count);
	}
	return true;
}

/* Writes the layout `tracing_data`, as tracing_data_get() would on this machine. */
static bool load_from_tracefs(const struct events *events, const char *tracefs, struct buffer *out,
			      struct error *error)
{
	buffer_put_string(out, TRACING_MAGIC "0.6", 1);
	buffer_put_number(out, 1, out->big_endian);
	buffer_put_number(out, 1, sizeof(long));
	buffer_u32(out, sysconf(_SC_PAGESIZE));
	buffer_put_string(out, "header_page", 1);
	if (!put_file(out, sizeof(uint64_t), tracefs, "events/header_page", error))
		return false;
	buffer_put_string(out, "header_event", 1);
	if (!put_file(out, sizeof(uint64_t), tracefs, "events/header_event", error))
		return false;
	/* There are no formats of ftrace's own, no kallsyms, and at the end no saved_cmdlines. */
	buffer_u32(out, 0);
	if (!put_systems(events, tracefs, out, error))
		return false;
	buffer_u32(out, 0);
	if (!put_file(out, sizeof(uint32_t), tracefs, "printk_formats", error))
		return false;
	buffer_u64(out, 0);
	return true;
}

/* The kernel pads the raw data twice over: as a C struct, and then to a multiple of 8. */
static bool fits_raw_size(const struct tracepoint_format *format, uint64_t raw_size)
{
	return raw_size >= format->size &&
	       (format->has_dynamic_field || raw_size < format->size + 16);
}

static bool check_format(struct conversion *job, size_t index, struct cursor tracing_data,
			 struct error *error)
{
	const char *source = job->options->formats_from;
	uint64_t id = job->source->events.list[index].attr.config;
	const uint64_t *raw_size = map_find(&job->raw_sizes, index);
	struct tracepoint_format format;

	if (!tracing_data_find_format(tracing_data, id, &format))
		return refuse(error,
			      "%s has no format for tracepoint %" PRIu64
			      "; expected a recording of "
			      "the same events on the same kernel, or that kernel's tracefs",
			      source, id);
	if (raw_size && !fits_raw_size(&format, *raw_size))
		return refuse(error,
			      "in %s, tracepoint %" PRIu64 " is %s, whose fields take %" PRIu64
			      " bytes, but the recorded samples have %" PRIu64
			      " bytes; these formats must be from a different kernel",
			      source, id, format.name, format.size, *raw_size);
	change_log_add(job->changes, "assumed that tracepoint %" PRIu64 " is %s, as it is in %.80s",
		       id, format.name, source);
	return true;
}

bool formats_survey(struct conversion *job, const struct record *record)
{
	const struct event *event = record->event;
	struct sample sample;

	if (!job->options->formats_from || event->samples > 1 ||
	    !sample_has(&event->layout, FIELD_RAW) ||
	    !sample_split(&event->layout, record->body, &sample))
		return true;
	uint64_t *size = map_insert(&job->raw_sizes, events_index_of(&job->source->events, event));

	if (size)
		*size = wire_get(sample.fields[FIELD_RAW], sample_raw, size);
	return size != NULL;
}

bool formats_supply(struct conversion *job, struct error *error)
{
	const char *source = job->options->formats_from;
	const struct events *events = &job->source->events;
	char events_directory[PATH_MAX];

	if (!events_undescribed_tracepoint(events))
		return true;
	struct buffer *out = description_set_feature(&job->description, FEATURE_TRACING_DATA);

	snprintf(events_directory, sizeof(events_directory), "%s/events", source);
	/* Only root may look into tracefs, and the message should then say so. */
	if (access(events_directory, F_OK) == 0 || errno == EACCES
		    ? !load_from_tracefs(events, source, out, error)
		    : !load_from_recording(source, out, error))
		return false;
	out->big_endian = job->source->big_endian;
	for (size_t i = 0; i < events->count; i++)
		if (events->list[i].attr.type == EVENT_TRACEPOINT &&
		    !check_format(job, i, buffer_view(out), error))
			return false;
	return true;
}
