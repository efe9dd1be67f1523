/* Walks a feature by its layout, and rewrites it with some of its structs replaced. */
#include "generator/convert/steps.h"

#include <inttypes.h>

#include "format/layouts/field_reader.h"
#include "format/read/feature_limits.h"
#include "support/scoped.h"

struct edit {
	struct conversion *job;
	/* What is still to be copied of the old content, and the new content so far. */
	struct cursor rest;
	struct buffer out;
	size_t entry_count;
	/* The new number of each socket, plus one. */
	struct map sockets;
};

static void edit_free(struct edit *edit)
{
	buffer_free(&edit->out);
	map_free(&edit->sockets);
}

/* Copies the old content up to where `bytes`, a part of it, begins. */
static void copy_up_to(struct edit *edit, struct cursor bytes)
{
	buffer_append(&edit->out, cursor_take(&edit->rest, bytes.at - edit->rest.at));
}

/* `replace` meets each struct, and takes from `edit->rest` the ones that it replaces. */
static bool edit_feature(struct conversion *job, unsigned int id,
			 void (*replace)(void *edit, const struct field *field, struct cursor bytes,
					 bool follows_layout))
{
	struct buffer *feature = &job->description.features[id];
	struct cursor content = buffer_view(feature);
	struct field_visitor visitor = { .open_struct = replace };
	struct layout_context context = { 0 };
	SCOPED(edit_free)
	struct edit edit = { .job = job, .rest = content, .out.big_endian = content.big_endian };

	context.values[CONTEXT_VALUE_CPUS_AVAIL] = job->source->facts.cpus_available;
	layout_read(feature_kind(id)->content, &content, &context, &visitor, &edit);
	buffer_append(&edit.out, edit.rest);
	buffer_append(description_set_feature(&job->description, id), buffer_view(&edit.out));
	return !edit.out.failed && !feature->failed;
}

/* perf finds an entry's event by its ids, so the entries need not be in the order of the attrs. */
static void replace_attr(void *visit, const struct field *field, struct cursor bytes,
			 bool follows_layout)
{
	struct edit *edit = visit;
	const struct events *events = &edit->job->description.events;
	struct cursor old = buffer_view(&edit->job->description.features[FEATURE_EVENT_DESC]);
	uint32_t attr_size = wire_get(old, FEATURE_EVENT_DESC, attr_size);
	size_t index = edit->entry_count;

	if (field->layout != &layout_event_desc_entry || !follows_layout)
		return;
	copy_up_to(edit, bytes);
	cursor_skip(&edit->rest, attr_size);
	struct cursor after = edit->rest;
	uint32_t id_count = cursor_u32(&after);

	cursor_skip(&after, cursor_u32(&after));
	const uint64_t *by_id = map_find(&events->index_by_id, cursor_u64(&after));

	if (id_count && by_id)
		index = *by_id;
	if (index >= events->count)
		index = 0;
	buffer_append(&edit->out, buffer_view(&events->list[index].attr_bytes));
	wire_set(&edit->out, 0, FEATURE_EVENT_DESC, attr_size, events->list[index].attr.size);
	edit->entry_count++;
}

bool feature_edit_event_attrs(struct conversion *job)
{
	return edit_feature(job, FEATURE_EVENT_DESC, replace_attr);
}

static void replace_socket(void *visit, const struct field *field, struct cursor bytes,
			   bool follows_layout)
{
	struct edit *edit = visit;
	uint32_t socket = wire_get(bytes, cpu_topology_map, socket_id);

	/* An offline CPU has -1. */
	if (field->layout != &layout_cpu_topology_map || !follows_layout || socket == UINT32_MAX)
		return;
	uint64_t *number = map_insert(&edit->sockets, socket);

	if (!number) {
		edit->out.failed = true;
		return;
	}
	if (!*number)
		*number = edit->sockets.count;
	copy_up_to(edit, wire_from(bytes, cpu_topology_map, socket_id));
	cursor_skip(&edit->rest, WIRE_WIDTH(cpu_topology_map, socket_id));
	buffer_u32(&edit->out, *number - 1);
}

bool feature_edit_socket_ids(struct conversion *job)
{
	const struct feature_facts *facts = &job->source->facts;

	if (!feature_socket_is_rejected(facts, job->target))
		return true;
	change_log_add(job->changes,
		       "renumbered the sockets from 0 in CPU order, because the target rejects "
		       "socket id %" PRId32,
		       (int32_t)facts->highest_socket_id);
	return edit_feature(job, FEATURE_CPU_TOPOLOGY, replace_socket);
}

static void replace_bpf_info(void *visit, const struct field *field, struct cursor bytes,
			     bool follows_layout)
{
	struct edit *edit = visit;
	uint32_t size = wire_get(bytes, perf_bpil, info_len);
	uint32_t most = feature_bpf_info_size_of(edit->job->target);

	if (field->layout != &layout_perf_bpil || !follows_layout || size <= most)
		return;
	copy_up_to(edit, bytes);
	size_t start = edit->out.size;

	buffer_append(&edit->out, cursor_take(&edit->rest, WIRE_OFFSET(perf_bpil, info) + most));
	wire_set(&edit->out, start, perf_bpil, info_len, most);
	cursor_skip(&edit->rest, size - most);
}

bool feature_edit_bpf_infos(struct conversion *job)
{
	uint32_t size = job->source->facts.bpf_info_size;
	uint32_t most = feature_bpf_info_size_of(job->target);

	if (size <= most)
		return true;
	change_log_add(job->changes,
		       "bpf_prog_info size %" PRIu32 " -> %" PRIu32 ", dropping its newer fields",
		       size, most);
	return edit_feature(job, FEATURE_BPF_PROG_INFO, replace_bpf_info);
}
