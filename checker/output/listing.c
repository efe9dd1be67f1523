/*
 * Prints the samples, threads, CPU maps and losses that one model delivers. What the model reads,
 * rightly or not, comes from models/reading.c.
 */
#include "checker/output/listing.h"

#include "checker/models/reading.h"
#include "format/layouts/cpumap.h"
#include "format/text/task.h"

static const enum sample_field plain_words[] = {
	FIELD_TIME,   FIELD_IP,	       FIELD_ADDR,	     FIELD_PERIOD,
	FIELD_WEIGHT, FIELD_PHYS_ADDR, FIELD_DATA_PAGE_SIZE, FIELD_CODE_PAGE_SIZE,
};

static void add_frames(struct listing *listing, uint32_t pid, struct cursor frames)
{
	while (frames.left) {
		uint64_t address = cursor_u64(&frames);

		if (address < (uint64_t)CONTEXT_MAX)
			json_stream_printable(listing->json, NULL,
					      symbols_name_at(listing->symbols, pid, address));
	}
}

static void add_registers(struct json_stream *json, enum sample_field field, unsigned int count,
			  const struct sample *sample)
{
	struct cursor words = sample->fields[field];

	if (!words.left)
		return;
	json_stream_open_array(json, sample_field_name(field));
	/* The first word is the ABI. With PERF_SAMPLE_REGS_ABI_NONE, no registers follow. */
	if (!cursor_u64(&words))
		count = 0;
	for (unsigned int i = 0; i < count; i++)
		json_stream_unsigned(json, NULL, cursor_u64(&words));
	json_stream_close(json);
}

static void add_branches(struct json_stream *json, const struct sample_layout *layout,
			 struct cursor branches)
{
	uint64_t count = cursor_u64(&branches);

	if (layout->branch_index)
		cursor_skip(&branches, WIRE_WIDTH(branch_stack, hw_idx));
	json_stream_open_array(json, sample_field_name(FIELD_BRANCH_STACK));
	for (; count; count--) {
		struct cursor entry = cursor_take(&branches, WIRE_SIZE(perf_branch_entry));

		json_stream_unsigned(json, NULL, wire_get(entry, perf_branch_entry, from));
		json_stream_unsigned(json, NULL, wire_get(entry, perf_branch_entry, to));
	}
	json_stream_close(json);
}

static uint64_t value_of(const struct delivered_sample *sample, enum sample_field field)
{
	if (field == FIELD_IP)
		return sample->ip;
	if (field == FIELD_WEIGHT && sample_has(sample->layout, FIELD_WEIGHT_STRUCT))
		return (uint32_t)sample_word(sample->fields, FIELD_WEIGHT_STRUCT);
	return field == FIELD_PERIOD ? sample->period : sample_word(sample->fields, field);
}

static void list_sample(void *context, const struct delivered_sample *sample)
{
	struct listing *listing = context;
	const struct sample_layout *layout = sample->layout;
	const struct sample *fields = sample->fields;
	struct json_stream *json = listing->json;
	size_t event_index = events_index_of(&listing->model->recording->events, sample->event);

	json_stream_begin_line(json);
	if (sample_has(layout, FIELD_TID))
		json_stream_signed(json, "tid", (int32_t)sample->identity.tid);
	if (sample_has(layout, FIELD_CPU))
		json_stream_unsigned(json, "cpu", sample->identity.cpu);
	for (size_t i = 0; i < COUNT_OF(plain_words); i++)
		if (sample_has(layout, plain_words[i]))
			json_stream_unsigned(json, sample_field_name(plain_words[i]),
					     value_of(sample, plain_words[i]));
	if (sample_has(layout, FIELD_WEIGHT_STRUCT) && !sample_has(layout, FIELD_WEIGHT))
		json_stream_unsigned(json, "weight", value_of(sample, FIELD_WEIGHT));
	if (sample->has_period && !sample_has(layout, FIELD_PERIOD))
		json_stream_unsigned(json, "period", sample->period);
	if (sample_has(layout, FIELD_BRANCH_STACK))
		add_branches(json, layout, fields->fields[FIELD_BRANCH_STACK]);
	add_registers(json, FIELD_REGS_USER, layout->user_regs, fields);
	add_registers(json, FIELD_REGS_INTR, layout->intr_regs, fields);
	if (event_index)
		json_stream_unsigned(json, "event", event_index);
	if (sample->member)
		json_stream_unsigned(json, "member", sample->member);
	if (sample->wrapper)
		json_stream_unsigned(json, "inside", sample->wrapper);
	if (listing->symbols)
		json_stream_printable(
			json, "function",
			symbols_name_at(listing->symbols, sample->identity.pid, sample->ip));
	if (listing->symbols && sample_has(layout, FIELD_CALLCHAIN)) {
		json_stream_open_array(json, "stack");
		add_frames(listing, sample->identity.pid, sample->frames);
		add_frames(listing, sample->identity.pid, sample->deferred_frames);
		json_stream_close(json);
	}
	json_stream_end_line(json);
}

static void list_columns(void *context, const struct delivered_sample *sample)
{
	struct listing *listing = context;

	listing->columns.events = &listing->model->recording->events;
	listing->columns.symbols = listing->symbols;
	columns_print(&listing->columns, sample, listing->json->out);
}

static void list_cpus(struct listing *listing, const struct record *record)
{
	struct json_stream *json = listing->json;
	struct cpumap map;

	model_read_cpus(listing->model, record->body, &map);
	json_stream_begin_line(json);
	json_stream_open_array(json, "cpus");
	if (cpumap_has(&map, CPU_ANY))
		json_stream_signed(json, NULL, -1);
	for (unsigned int cpu = 0; cpu < CPU_ANY; cpu++)
		if (cpumap_has(&map, cpu))
			json_stream_unsigned(json, NULL, cpu);
	json_stream_close(json);
	json_stream_end_line(json);
}

static void list_count(struct json_stream *json, const char *key, uint64_t count)
{
	json_stream_begin_line(json);
	json_stream_unsigned(json, key, count);
	json_stream_end_line(json);
}

static void list_comm(struct listing *listing, struct cursor body)
{
	struct task task = {
		.pid = wire_get(body, RECORD_COMM, thread.pid),
		.tid = wire_get(body, RECORD_COMM, thread.tid),
		.name = cursor_string(wire_from(body, RECORD_COMM, comm)),
	};

	task_list(&task, listing->json);
}

static void list_fork(struct listing *listing, struct cursor body)
{
	struct task task = {
		.pid = wire_get(body, perf_record_fork, pid),
		.tid = wire_get(body, perf_record_fork, tid),
		.ppid = wire_get(body, perf_record_fork, ppid),
		.ptid = wire_get(body, perf_record_fork, ptid),
	};

	task_list(&task, listing->json);
}

bool listing_take(struct listing *listing, const struct record *record, struct error *error)
{
	listing->delivery.model = listing->model;
	listing->delivery.receive = listing->columns.count ? list_columns : list_sample;
	listing->delivery.context = listing;
	if (!delivery_take(&listing->delivery, record, error))
		return false;
	if (listing->columns.count || !delivery_reaches(&listing->delivery, record))
		return true;
	if (record->type == RECORD_CPU_MAP)
		list_cpus(listing, record);
	else if (record_lost_count(record))
		list_count(listing->json, "lost", record_lost_count(record));
	else if (record_is_aux_gap(record))
		list_count(listing->json, "gaps",
			   __builtin_popcount(wire_get(record->body, RECORD_AUX, flags) &
					      (AUX_TRUNCATED | AUX_PARTIAL)));
	else if (record->type == RECORD_COMM)
		list_comm(listing, record->body);
	else if (record->type == RECORD_FORK)
		list_fork(listing, record->body);
	return true;
}

bool listing_finish(struct listing *listing, struct error *error)
{
	return delivery_finish(&listing->delivery, error);
}

void listing_free(struct listing *listing)
{
	delivery_free(&listing->delivery);
}
