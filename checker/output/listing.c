/*
 * Prints the samples, threads, CPU maps and losses that one model delivers. What the model reads,
 * rightly or not, comes from models/reading.c.
 */
#include "checker/output/listing.h"

#include <inttypes.h>

#include "checker/models/reading.h"
#include "format/layouts/cpumap.h"
#include "format/text/task.h"

static const enum sample_field plain_words[] = {
	FIELD_TIME,   FIELD_IP,	       FIELD_ADDR,	     FIELD_PERIOD,
	FIELD_WEIGHT, FIELD_PHYS_ADDR, FIELD_DATA_PAGE_SIZE, FIELD_CODE_PAGE_SIZE,
};

static const char *name_at(struct listing *listing, uint32_t pid, uint64_t address)
{
	const struct function *function = symbols_resolve(listing->symbols, pid, address);

	return function ? function->name : "[unknown]";
}

/*
 * Adds the function of each frame. If the chain ends in PERF_CONTEXT_USER_DEFERRED, returns the
 * cookie under which the user frames will come; otherwise zero.
 */
static uint64_t add_frames(struct listing *listing, json_object *stack, uint32_t pid,
			   struct cursor frames)
{
	for (uint64_t count = cursor_u64(&frames); count && frames.left; count--) {
		uint64_t address = cursor_u64(&frames);

		if (address == (uint64_t)CONTEXT_USER_DEFERRED && count == 2)
			return cursor_u64(&frames);
		if (address < (uint64_t)CONTEXT_MAX)
			json_add_text(stack, NULL, name_at(listing, pid, address));
	}
	return 0;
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
		json_add_number(values, NULL, cursor_u64(&words));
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

		json_add_number(addresses, NULL, wire_get(entry, perf_branch_entry, from));
		json_add_number(addresses, NULL, wire_get(entry, perf_branch_entry, to));
	}
}

/* Prints the row, or keeps it under its cookie until the rest of its call chain arrives. */
static void hold_or_print(struct listing *listing, json_object *row, uint64_t cookie)
{
	char key[24];
	json_object *rows;

	if (!cookie) {
		json_print_line(row, listing->out);
		return;
	}
	if (!listing->waiting)
		listing->waiting = json_object_new_object();
	snprintf(key, sizeof(key), "%" PRIx64, cookie);
	if (!json_object_object_get_ex(listing->waiting, key, &rows))
		rows = json_add_array(listing->waiting, key);
	if (!rows || json_object_array_add(rows, row) != 0)
		json_print_line(row, listing->out);
}

/*
 * For one counter of a PERF_SAMPLE_READ, `member` is its position and `period` is how far it has
 * advanced. Otherwise both are zero.
 */
static void list_row(struct listing *listing, const struct record *record,
		     const struct sample_layout *layout, const struct sample *sample,
		     uint64_t member, uint64_t period)
{
	struct sample_identity identity = model_read_identity(listing->model, record, sample);
	json_object *row = json_object_new_object();
	size_t event_index = events_index_of(&listing->model->recording->events, record->event);
	uint64_t cookie = 0;

	if (sample_has(layout, FIELD_TID))
		json_add_signed(row, "tid", (int32_t)identity.tid);
	if (sample_has(layout, FIELD_CPU))
		json_add_number(row, "cpu", identity.cpu);
	for (size_t i = 0; i < COUNT_OF(plain_words); i++)
		if (sample_has(layout, plain_words[i]))
			json_add_number(row, sample_field_name(plain_words[i]),
					sample_word(sample, plain_words[i]));
	if (sample_has(layout, FIELD_WEIGHT_STRUCT))
		json_add_number(row, "weight", (uint32_t)sample_word(sample, FIELD_WEIGHT_STRUCT));
	if (period)
		json_add_number(row, "period", period);
	if (sample_has(layout, FIELD_BRANCH_STACK))
		add_branches(row, layout, sample->fields[FIELD_BRANCH_STACK]);
	add_registers(row, FIELD_REGS_USER, layout->user_regs, sample);
	add_registers(row, FIELD_REGS_INTR, layout->intr_regs, sample);
	if (event_index)
		json_add_number(row, "event", event_index);
	if (member)
		json_add_number(row, "member", member);
	if (record->wrapper)
		json_add_number(row, "inside", record->wrapper);
	if (listing->symbols) {
		json_add_text(row, "function",
			      name_at(listing, identity.pid, sample_word(sample, FIELD_IP)));
		if (sample_has(layout, FIELD_CALLCHAIN))
			cookie = add_frames(listing, json_add_array(row, "stack"), identity.pid,
					    sample->fields[FIELD_CALLCHAIN]);
	}
	hold_or_print(listing, row, cookie);
}

/*
 * As in deliver_sample_value(), a sample with counter values stands for one sample of each counter
 * that has advanced.
 */
static bool list_counters(struct listing *listing, const struct record *record,
			  const struct sample_layout *layout, const struct sample *sample,
			  struct error *error)
{
	struct cursor values = cursor_from(sample->fields[FIELD_READ], layout->read_head);
	/* An inherited counter counts for each thread apart. */
	uint64_t thread = attr_has_flag(&record->event->attr, ATTR_FLAG(inherit))
				  ? scramble(sample_identity_of(sample).tid)
				  : 0;

	for (uint64_t member = 0; values.left; member++) {
		struct cursor counter = cursor_take(&values, layout->read_each);
		uint64_t value = wire_get(counter, read_member, value);
		uint64_t id = cursor_u64_at(counter, layout->read_id_offset);

		if (!map_find(&listing->model->recording->events.index_by_id, id))
			continue;
		uint64_t *last = map_insert(&listing->counters, id ^ thread);

		if (!last)
			return fail_memory(error);
		if (value != *last)
			list_row(listing, record, layout, sample, member, value - *last);
		*last = value;
	}
	return true;
}

static bool list_sample(struct listing *listing, const struct record *record, struct error *error)
{
	struct sample_layout layout =
		sample_layout_of(&record->event->attr, &listing->model->release);
	struct sample sample;

	if (!sample_split(&layout, record->body, &sample))
		return true;
	if (sample_has(&layout, FIELD_READ) && layout.read_id)
		return list_counters(listing, record, &layout, &sample, error);
	list_row(listing, record, &layout, &sample, 0, 0);
	return true;
}

/*
 * Prints rows that were held back, with the frames of `deferred` if it is not NULL. In perf this
 * is evlist__deliver_deferred_callchain().
 */
static void release_rows(struct listing *listing, json_object *rows, const struct record *deferred)
{
	for (size_t i = 0; i < json_object_array_length(rows); i++) {
		json_object *row = json_object_get(json_object_array_get_idx(rows, i));

		if (deferred) {
			size_t from_end =
				sample_trailer_offset(&deferred->event->layout, FIELD_TID);

			add_frames(listing, json_object_object_get(row, "stack"),
				   cursor_u32_at(deferred->body, deferred->body.left - from_end),
				   wire_from(deferred->body, RECORD_CALLCHAIN_DEFERRED, nr));
		}
		json_print_line(row, listing->out);
	}
}

static void take_deferred_frames(struct listing *listing, const struct record *record)
{
	char key[24];
	json_object *rows;

	snprintf(key, sizeof(key), "%" PRIx64,
		 wire_get(record->body, RECORD_CALLCHAIN_DEFERRED, cookie));
	if (json_object_object_get_ex(listing->waiting, key, &rows)) {
		release_rows(listing, rows, record);
		json_object_object_del(listing->waiting, key);
	}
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
	const struct model *model = listing->model;

	if (!model->running || !record_is_readable(record) || !model_sees(model, record) ||
	    !release_knows_record(&model->release, record->type))
		return true;
	if (record->type == RECORD_SAMPLE)
		return list_sample(listing, record, error);
	if (record->type == RECORD_CALLCHAIN_DEFERRED)
		take_deferred_frames(listing, record);
	else if (record->type == RECORD_CPU_MAP)
		list_cpus(listing, record);
	else if (record_lost_count(record))
		fprintf(listing->out, "{\"lost\":%" PRIu64 "}\n", record_lost_count(record));
	else if (record_is_aux_gap(record))
		fputs("{\"gaps\":1}\n", listing->out);
	else if (record->type == RECORD_COMM)
		list_comm(listing, record->body);
	else if (record->type == RECORD_FORK)
		list_fork(listing, record->body);
	return true;
}

void listing_finish(struct listing *listing)
{
	struct json_object_iter entry;

	if (listing->waiting) {
		json_object_object_foreachC(listing->waiting, entry)
			release_rows(listing, entry.val, NULL);
	}
}

void listing_free(struct listing *listing)
{
	map_free(&listing->counters);
	json_object_put(listing->waiting);
}
