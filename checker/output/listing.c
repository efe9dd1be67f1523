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

static void add_frames(struct listing *listing, json_object *stack, uint32_t pid,
		       struct cursor frames)
{
	while (frames.left) {
		uint64_t address = cursor_u64(&frames);

		if (address < (uint64_t)CONTEXT_MAX)
			json_add_text(stack, NULL, symbols_name_at(listing->symbols, pid, address));
	}
}

static void add_registers(json_object *row, enum sample_field field, unsigned int count,
			  const struct sample *sample)
{
	struct cursor words = sample->fields[field];

	if (!words.left)
		return;
	json_object *values = json_add_array(row, sample_field_name(field));

	/* The first word is the ABI. With PERF_SAMPLE_REGS_ABI_NONE, no registers follow. */
	if (!cursor_u64(&words))
		return;
	for (unsigned int i = 0; i < count; i++)
		json_add_wide_number(values, NULL, cursor_u64(&words));
}

static void add_branches(json_object *row, const struct sample_layout *layout,
			 struct cursor branches)
{
	json_object *addresses = json_add_array(row, sample_field_name(FIELD_BRANCH_STACK));
	uint64_t count = cursor_u64(&branches);

	if (layout->branch_index)
		cursor_skip(&branches, WIRE_WIDTH(branch_stack, hw_idx));
	for (; count; count--) {
		struct cursor entry = cursor_take(&branches, WIRE_SIZE(perf_branch_entry));

		json_add_wide_number(addresses, NULL, wire_get(entry, perf_branch_entry, from));
		json_add_wide_number(addresses, NULL, wire_get(entry, perf_branch_entry, to));
	}
}

static uint64_t value_of(const struct delivered_sample *sample, enum sample_field field)
{
	if (field == FIELD_IP)
		return sample->ip;
	return field == FIELD_PERIOD ? sample->period : sample_word(sample->fields, field);
}

static void list_sample(void *context, const struct delivered_sample *sample)
{
	struct listing *listing = context;
	const struct sample_layout *layout = sample->layout;
	const struct sample *fields = sample->fields;
	json_object *row = json_object_new_object();
	size_t event_index = events_index_of(&listing->model->recording->events, sample->event);

	if (sample_has(layout, FIELD_TID))
		json_add_signed(row, "tid", (int32_t)sample->identity.tid);
	if (sample_has(layout, FIELD_CPU))
		json_add_number(row, "cpu", sample->identity.cpu);
	for (size_t i = 0; i < COUNT_OF(plain_words); i++)
		if (sample_has(layout, plain_words[i]))
			json_add_wide_number(row, sample_field_name(plain_words[i]),
					     value_of(sample, plain_words[i]));
	if (sample_has(layout, FIELD_WEIGHT_STRUCT))
		json_add_number(row, "weight", (uint32_t)sample_word(fields, FIELD_WEIGHT_STRUCT));
	if (sample->has_period)
		json_add_wide_number(row, "period", sample->period);
	if (sample_has(layout, FIELD_BRANCH_STACK))
		add_branches(row, layout, fields->fields[FIELD_BRANCH_STACK]);
	add_registers(row, FIELD_REGS_USER, layout->user_regs, fields);
	add_registers(row, FIELD_REGS_INTR, layout->intr_regs, fields);
	if (event_index)
		json_add_number(row, "event", event_index);
	if (sample->member)
		json_add_number(row, "member", sample->member);
	if (sample->wrapper)
		json_add_number(row, "inside", sample->wrapper);
	if (listing->symbols)
		json_add_text(row, "function",
			      symbols_name_at(listing->symbols, sample->identity.pid, sample->ip));
	if (listing->symbols && sample_has(layout, FIELD_CALLCHAIN)) {
		json_object *stack = json_add_array(row, "stack");

		add_frames(listing, stack, sample->identity.pid, sample->frames);
		add_frames(listing, stack, sample->identity.pid, sample->deferred_frames);
	}
	json_print_line(row, listing->out);
}

static void list_columns(void *context, const struct delivered_sample *sample)
{
	struct listing *listing = context;

	listing->columns.events = &listing->model->recording->events;
	listing->columns.symbols = listing->symbols;
	columns_print(&listing->columns, sample, listing->out);
}

static void list_cpus(struct listing *listing, const struct record *record)
{
	json_object *line = json_object_new_object();
	json_object *cpus = json_add_array(line, "cpus");
	struct cpumap map;

	model_read_cpus(listing->model, record->body, &map);
	if (cpumap_has(&map, CPU_ANY))
		json_add_signed(cpus, NULL, -1);
	for (unsigned int cpu = 0; cpu < CPU_ANY; cpu++)
		if (cpumap_has(&map, cpu))
			json_add_number(cpus, NULL, cpu);
	json_print_line(line, listing->out);
}

static void list_lost(struct listing *listing, uint64_t count)
{
	json_object *line = json_object_new_object();

	json_add_wide_number(line, "lost", count);
	json_print_line(line, listing->out);
}

static void list_comm(struct listing *listing, struct cursor body)
{
	struct task task = {
		.pid = wire_get(body, RECORD_COMM, thread.pid),
		.tid = wire_get(body, RECORD_COMM, thread.tid),
		.name = cursor_string(wire_from(body, RECORD_COMM, comm)),
	};

	task_list(&task, listing->out);
}

static void list_fork(struct listing *listing, struct cursor body)
{
	struct task task = {
		.pid = wire_get(body, perf_record_fork, pid),
		.tid = wire_get(body, perf_record_fork, tid),
		.ppid = wire_get(body, perf_record_fork, ppid),
		.ptid = wire_get(body, perf_record_fork, ptid),
	};

	task_list(&task, listing->out);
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
		list_lost(listing, record_lost_count(record));
	else if (record_is_aux_gap(record))
		fprintf(listing->out, "{\"gaps\":%d}\n",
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
