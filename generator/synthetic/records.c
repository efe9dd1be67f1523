/*
 * Builds a record from a specimen, adds its sample_id, and adds what a reader should learn from it
 * to the --samples-to listing.
 */
#include "generator/synthetic/records.h"

#include <inttypes.h>

#include "generator/synthetic/catalogue.h"
#include "generator/synthetic/fields.h"
#include "support/scoped.h"

enum { LIBRARY_BASE = 0x7f000000, LIBRARY_SIZE = 0x1000 };

static const struct event *first_event(const struct synthetic *synthetic)
{
	return synthetic->description.events.list;
}

static size_t trailer_size_of(const struct synthetic *synthetic, uint32_t type)
{
	return type < RECORD_FIRST_USER ? first_event(synthetic)->layout.trailer_size : 0;
}

static bool put_built(struct synthetic *synthetic, struct error *error)
{
	struct buffer *record = &synthetic->record;

	if (trailer_size_of(synthetic, record_type_of(buffer_view(record))))
		sample_put_trailer(&first_event(synthetic)->layout, &synthetic->now, record);
	return encoder_put(&synthetic->encoder, record_end(record), error);
}

/* A size is forced on the finished record, trailer and all. */
static bool put_resized(struct synthetic *synthetic, uint16_t size, struct error *error)
{
	struct buffer *record = &synthetic->record;
	uint32_t type = record_type_of(buffer_view(record));
	size_t trailer = trailer_size_of(synthetic, type);
	size_t natural = record->size + trailer;

	if (size < natural || (size % 8 && !record_may_be_unaligned(type)))
		synthetic->truth->malformed = true;
	if (size > natural)
		synthetic->truth->used.future = true;
	if (size < natural) {
		buffer_resize(record, size);
		return encoder_put(&synthetic->encoder, record_end(record), error);
	}
	buffer_resize(record, size - trailer);
	return put_built(synthetic, error);
}

/* Branches of Intel BTS: from, to and flags. */
static bool put_trace_payload(struct synthetic *synthetic, uint64_t size, struct error *error)
{
	struct buffer *payload = &synthetic->record;

	for (payload->size = 0; payload->size < size;) {
		buffer_u64(payload, function_address(RUN_JOB));
		buffer_u64(payload, function_address(HASH_BLOCK));
		buffer_u64(payload, 0);
	}
	return encoder_put_payload(&synthetic->encoder, buffer_view(payload), error);
}

/* The listing leaves out a record that `forced_size` cuts short, since no reader can use it. */
static bool build_from_text(struct synthetic *synthetic, const struct specimen *specimen,
			    uint16_t forced_size, struct error *error)
{
	struct layout_context context = event_context(first_event(synthetic), specimen->misc);
	SCOPED(json_document_free) struct json_document fields = { 0 };
	const char *text = specimen->fields;

	if (specimen->row == ROW_READ_LOST)
		context.values[CONTEXT_VALUE_READ_FORMAT] |= READ_LOST;
	if (specimen->number == RECORD_READ && synthetic->recipe->group)
		text = JSON({ "values" : [ { "value" : 123456 } ] });
	record_begin(&synthetic->record, specimen->number, specimen->misc);
	if (!fields_parse(text, &fields, error) ||
	    !fields_put(synthetic, record_kind(specimen->number)->body, fields.values, context,
			ALIGNED_TO_8, &synthetic->record, error))
		return false;
	size_t size = synthetic->record.size + synthetic->recipe->grow +
		      trailer_size_of(synthetic, specimen->number);

	if (!forced_size || forced_size >= size)
		fields_list_task(synthetic, specimen->number, fields.values);
	return true;
}

/* perf sets up its counters only when it has both maps, so THREAD_MAP goes with CPU_MAP. */
static bool put_prerequisites(struct synthetic *synthetic, const struct specimen *specimen,
			      struct error *error)
{
	const uint64_t *written = synthetic->truth->records;

	if (specimen->after == RECORD_CPU_MAP && !written[RECORD_THREAD_MAP] &&
	    !synthetic_put_specimen(synthetic, RECORD_THREAD_MAP, "", error))
		return false;
	if (specimen->after && !written[specimen->after])
		return synthetic_put_specimen(synthetic, specimen->after, "", error);
	return true;
}

static bool put_specimen(struct synthetic *synthetic, const struct specimen *specimen,
			 uint16_t size, struct error *error)
{
	struct mapping program = synthetic_program_identity(synthetic);
	struct buffer *record = &synthetic->record;

	if (!put_prerequisites(synthetic, specimen, error))
		return false;
	if (!specimen->fields)
		build_id_record_write(&program, specimen->row == ROW_BUILD_ID_ALIGNED, record);
	else if (!build_from_text(synthetic, specimen, size, error))
		return false;
	buffer_fill(record, 0, synthetic->recipe->grow);
	uint64_t payload = record_payload_size(
		specimen->number, cursor_from(buffer_view(record), RECORD_HEADER_SIZE));

	if (specimen->row)
		truth_uses(synthetic->truth, specimen->row);
	if (specimen->fact && synthetic->listing)
		json_stream_whole_line(synthetic->listing, specimen->fact);
	if (size ? !put_resized(synthetic, size, error) : !put_built(synthetic, error))
		return false;
	return put_trace_payload(synthetic, payload, error);
}

bool synthetic_put_specimen(struct synthetic *synthetic, uint32_t type, const char *layout,
			    struct error *error)
{
	return put_specimen(synthetic, catalogue_record(type, layout), 0, error);
}

bool synthetic_put_requested(struct synthetic *synthetic, bool from_kernel, struct error *error)
{
	for (size_t i = 0; i < synthetic->recipe->record_count; i++) {
		const struct item_request *request = &synthetic->recipe->records[i];
		const struct specimen *specimen;

		if (!catalogue_find_record(request, &specimen, error))
			return false;
		if ((specimen->number < RECORD_FIRST_USER) == from_kernel &&
		    !put_specimen(synthetic, specimen, request->size, error))
			return false;
	}
	return true;
}

/* A COMM, FORK or EXIT of one thread, whose parent is the main thread. */
static bool put_task(struct synthetic *synthetic, uint32_t type, uint32_t tid, struct error *error)
{
	SCOPED(json_document_free) struct json_document fields = { 0 };
	uint16_t misc = type == RECORD_COMM && tid == PROFILE_PID ? MISC_COMM_EXEC : 0;
	char text[64];

	if (type == RECORD_COMM)
		snprintf(text, sizeof(text), "{\"tid\": %" PRIu32 ", \"comm\": \"%s\"}", tid,
			 tid == PROFILE_PID ? "demo" : "demo-worker");
	else
		snprintf(text, sizeof(text), "{\"tid\": %" PRIu32 ", \"ptid\": %d}", tid,
			 PROFILE_PID);
	record_begin(&synthetic->record, type, misc);
	if (!fields_parse(text, &fields, error) ||
	    !fields_put(synthetic, record_kind(type)->body, fields.values,
			event_context(first_event(synthetic), misc), ALIGNED_TO_8,
			&synthetic->record, error))
		return false;
	fields_list_task(synthetic, type, fields.values);
	return put_built(synthetic, error);
}

bool synthetic_put_process(struct synthetic *synthetic, struct error *error)
{
	struct mapping mapping = synthetic_program_mapping(synthetic);
	enum mapping_form form = synthetic->mapping_form;
	char library[48];

	if (!put_task(synthetic, RECORD_COMM, PROFILE_PID, error))
		return false;
	for (uint64_t i = 0; i <= synthetic->recipe->maps; i++) {
		mapping_write(&mapping, form, &synthetic->record);
		if (!put_built(synthetic, error))
			return false;
		/* The program comes first, and the libraries after it have no build id. */
		if (form == FORM_MMAP2_BUILD_ID)
			form = FORM_MMAP2;
		snprintf(library, sizeof(library), "/opt/demo/lib%" PRIu64 ".so", i);
		mapping.path = library;
		mapping.start = LIBRARY_BASE + i * LIBRARY_SIZE;
	}
	for (uint32_t tid = PROFILE_PID + 1; tid < PROFILE_PID + PROFILE_THREADS; tid++)
		if (!put_task(synthetic, RECORD_FORK, tid, error) ||
		    !put_task(synthetic, RECORD_COMM, tid, error))
			return false;
	return true;
}

bool synthetic_put_exit(struct synthetic *synthetic, struct error *error)
{
	return put_task(synthetic, RECORD_EXIT, PROFILE_PID, error);
}

bool synthetic_put_round_end(struct synthetic *synthetic, struct error *error)
{
	record_begin(&synthetic->record, RECORD_FINISHED_ROUND, 0);
	return put_built(synthetic, error);
}
