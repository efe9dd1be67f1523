/* Validates a feature by its layout, and takes from it what the reader and the models need. */
#include "format/read/feature.h"

#include <stdlib.h>

#include "format/layouts/field_reader.h"
#include "format/read/tracing_data.h"

enum { LONGEST_EVENT_NAME = 255 };

const char *feature_name(uint64_t id)
{
	return feature_kind(id) ? feature_kind(id)->name : NULL;
}

bool feature_is_parsed(uint64_t id)
{
	return feature_kind(id) && feature_kind(id)->content->fields->name;
}

/* Collects the strings of a feature, with spaces between them, as far as they fit. */
struct joined_text {
	char *text;
	size_t capacity, string_count;
};

static void join_string(void *visit, const struct field *field, struct cursor string)
{
	struct joined_text *joined = visit;
	size_t used = strlen(joined->text);

	(void)field;
	if (joined->string_count++ && used + 1 < joined->capacity)
		joined->text[used++] = ' ';
	size_t room = joined->capacity - used - 1;
	size_t length = string.left < room ? string.left : room;

	cursor_copy(&string, length, joined->text + used);
	joined->text[used + length] = '\0';
}

static void read_text(uint64_t id, struct cursor content, char *text, size_t capacity)
{
	static const struct field_visitor visitor = { .bytes = join_string };
	struct joined_text joined = { text, capacity };
	struct layout_context context = { 0 };

	*text = '\0';
	layout_read(feature_kind(id)->content, &content, &context, &visitor, &joined);
}

struct event_desc_visit {
	struct attr *merged;
	struct events *events;
	size_t index;
};

static void merge_attr(void *visit, const struct field *field, struct cursor bytes,
		       bool follows_layout)
{
	struct attr *merged = ((struct event_desc_visit *)visit)->merged;

	if (field->layout != &layout_perf_event_attr || !follows_layout)
		return;
	struct attr attr = attr_read(bytes);

	merged->bits.flags |= attr.bits.flags;
	merged->bits.aux_action |= attr.bits.aux_action;
	merged->bits.sample_type |= attr.bits.sample_type;
	merged->bits.read_format |= attr.bits.read_format;
	if (attr.bits.sample_type & BIT(FIELD_BRANCH_STACK))
		merged->bits.branch_type |= attr.bits.branch_type;
	merged->reserved |= attr.reserved;
	merged->size = attr.size;
	if (attr.used_size > merged->used_size)
		merged->used_size = attr.used_size;
}

/* An entry's name is its only string. */
static void name_event(void *context, const struct field *field, struct cursor string)
{
	struct event_desc_visit *visit = context;
	size_t index = visit->index++;
	char name[LONGEST_EVENT_NAME + 1] = "";

	join_string(&(struct joined_text){ name, sizeof(name) }, field, string);
	if (index >= visit->events->count || visit->events->list[index].name)
		return;
	visit->events->list[index].name = strdup(name);
	events_note_name(visit->events, &visit->events->list[index], name);
}

static void read_event_desc(struct cursor content, struct feature_facts *facts,
			    struct events *events)
{
	static const struct field_visitor visitor = { .open_struct = merge_attr,
						      .bytes = name_event };
	struct event_desc_visit visit = { &facts->described, events };
	struct layout_context context = { 0 };

	facts->described = (struct attr){ 0 };
	layout_read(&layout_FEATURE_EVENT_DESC, &content, &context, &visitor, &visit);
}

static void note_socket(void *visit, const struct field *field, struct cursor bytes,
			bool follows_layout)
{
	struct feature_facts *facts = visit;

	if (field->layout != &layout_cpu_topology_map || !follows_layout)
		return;
	uint32_t socket_id = wire_get(bytes, cpu_topology_map, socket_id);

	facts->has_cpu_ids = true;
	if (socket_id != UINT32_MAX && socket_id > facts->highest_socket_id)
		facts->highest_socket_id = socket_id;
}

static void read_sockets(struct cursor content, struct feature_facts *facts)
{
	static const struct field_visitor visitor = { .open_struct = note_socket };
	struct layout_context context = { 0 };

	context.values[CONTEXT_VALUE_CPUS_AVAIL] = facts->cpus_available;
	facts->highest_socket_id = 0;
	facts->has_cpu_ids = false;
	layout_read(&layout_FEATURE_CPU_TOPOLOGY, &content, &context, &visitor, facts);
}

static void note_dies(void *visit, const struct field *field, uint64_t value)
{
	(void)value;
	if (strcmp(field->name, "nr_sibling_dies") == 0)
		*(bool *)visit = true;
}

/* process_cpu_topology() reads each appended part unless the feature ends right before it. */
static bool ends_inside_appended_part(struct cursor content, struct layout_context context)
{
	static const struct field_visitor visitor = { .number = note_dies };
	bool has_last_part = false;

	layout_read(&layout_FEATURE_CPU_TOPOLOGY, &content, &context, &visitor, &has_last_part);
	return context.values[CONTEXT_VALUE_CPUS_AVAIL] && !has_last_part && content.left;
}

static void note_bpf_info_size(void *visit, const struct field *field, uint64_t value)
{
	uint32_t *largest = visit;

	if (strcmp(field->name, "info_len") == 0 && value > *largest)
		*largest = value;
}

static void read_bpf_info_size(struct cursor content, struct feature_facts *facts)
{
	static const struct field_visitor visitor = { .number = note_bpf_info_size };
	struct layout_context context = { 0 };

	facts->bpf_info_size = 0;
	layout_read(&layout_FEATURE_BPF_PROG_INFO, &content, &context, &visitor,
		    &facts->bpf_info_size);
}

/* An entry that is not there, though the count promises it, adds to the sum too. */
static uint64_t sum_of_auxtrace_index(struct cursor content)
{
	uint64_t count = cursor_u64(&content), sum = 0;

	for (; count && content.left; count--) {
		struct cursor entry = cursor_take(&content, WIRE_SIZE(auxtrace_index_entry));

		sum += feature_auxtrace_key(wire_get(entry, auxtrace_index_entry, file_offset),
					    wire_get(entry, auxtrace_index_entry, sz));
		if (entry.overrun)
			break;
	}
	return sum + count;
}

struct group_visit {
	struct events *events;
	/* The index of this group's leader, and that of the first event after the last group. */
	uint64_t leader, next;
	bool fits;
};

/* process_group_desc() wants the groups in the order of their events. */
static void note_group(void *context, const struct field *field, uint64_t value)
{
	struct group_visit *visit = context;

	if (strcmp(field->name, "leader_idx") == 0)
		visit->leader = value;
	if (strcmp(field->name, "nr_members") != 0)
		return;
	if (visit->leader < visit->next || !events_note_group(visit->events, visit->leader, value))
		visit->fits = false;
	visit->next = visit->leader + value;
}

static bool read_groups(struct cursor content, struct events *events)
{
	static const struct field_visitor visitor = { .number = note_group };
	struct group_visit visit = { .events = events, .fits = true };
	struct layout_context context = { 0 };

	layout_read(&layout_FEATURE_GROUP_DESC, &content, &context, &visitor, &visit);
	return visit.fits;
}

static void take_facts(uint64_t id, struct cursor content, struct feature_facts *facts)
{
	switch (id) {
	case FEATURE_HOSTNAME:
		read_text(id, content, facts->hostname, sizeof(facts->hostname));
		break;
	case FEATURE_OSRELEASE:
		read_text(id, content, facts->os_release, sizeof(facts->os_release));
		break;
	case FEATURE_VERSION:
		read_text(id, content, facts->version, sizeof(facts->version));
		break;
	case FEATURE_ARCH:
		read_text(id, content, facts->arch, sizeof(facts->arch));
		break;
	case FEATURE_CMDLINE:
		read_text(id, content, facts->command, sizeof(facts->command));
		break;
	case FEATURE_NRCPUS:
		facts->cpus_available = wire_get(content, FEATURE_NRCPUS, nr_cpus_avail);
		facts->cpus_online = wire_get(content, FEATURE_NRCPUS, nr_cpus_online);
		break;
	case FEATURE_CPU_TOPOLOGY:
		read_sockets(content, facts);
		break;
	case FEATURE_BPF_PROG_INFO:
		read_bpf_info_size(content, facts);
		break;
	case FEATURE_DIR_FORMAT:
		facts->directory_version = wire_get(content, FEATURE_DIR_FORMAT, version);
		break;
	case FEATURE_COMPRESSED:
		facts->unpack_size = wire_get(content, FEATURE_COMPRESSED, comp_mmap_len);
		break;
	default:
		break;
	}
}

/* For content that fits its layout. */
static enum feature_flaw read_values(uint64_t id, struct cursor content,
				     struct layout_context context, struct feature_facts *facts,
				     struct events *events)
{
	take_facts(id, content, facts);
	if (id == FEATURE_GROUP_DESC && !read_groups(content, events))
		return FLAW_GROUPS;
	if (id == FEATURE_TRACING_DATA && !tracing_data_read(content, events, &facts->tracing))
		return FLAW_TRACING_TEXT;
	return feature_flaw_in_values(id, content, context);
}

static bool fits_with_empty_strings(uint64_t id, struct cursor content,
				    struct layout_context context)
{
	context.allows_empty_strings = true;
	return layout_fits(feature_kind(id)->content, content, &context);
}

static enum feature_health health_with(enum feature_flaw flaw, const struct events *events)
{
	/* A caller that has no events asks about the feature alone. */
	if (flaw == FLAW_GROUPS && !events->count)
		return HEALTH_SOUND;
	if (feature_flaw_is_impossible(flaw))
		return HEALTH_IMPOSSIBLE;
	return feature_flaw_is_newer(flaw) ? HEALTH_NEWER : HEALTH_SOUND;
}

enum feature_health feature_read(uint64_t id, struct cursor content, struct feature_facts *facts,
				 struct events *events)
{
	struct layout_context context = { 0 };

	if (!feature_is_parsed(id))
		return HEALTH_SOUND;
	enum feature_flaw *flaw = &facts->flaws[id];

	*flaw = feature_flaw_in_framing(id, content);
	if (health_with(*flaw, events) != HEALTH_SOUND)
		return health_with(*flaw, events);
	/* Like perf's read_event_desc(), this checks each attr that comes before any damage. */
	if (id == FEATURE_EVENT_DESC && content.left)
		read_event_desc(content, facts, events);
	if (id == FEATURE_TRACING_DATA)
		facts->tracing.reaches_formats = tracing_data_reaches_formats(content);
	if (id == FEATURE_AUXTRACE)
		facts->auxtrace_index = sum_of_auxtrace_index(content);
	context.values[CONTEXT_VALUE_CPUS_AVAIL] = facts->cpus_available;
	context.values[CONTEXT_VALUE_CPUS_ONLINE] = facts->cpus_online;
	if (!layout_fits(feature_kind(id)->content, content, &context)) {
		if (content.left && !*flaw && fits_with_empty_strings(id, content, context))
			*flaw = FLAW_EMPTY_STRING;
		return content.left ? HEALTH_BROKEN : HEALTH_EMPTY;
	}
	if (id == FEATURE_CPU_TOPOLOGY && ends_inside_appended_part(content, context))
		return HEALTH_BROKEN;
	if (id == FEATURE_TRACING_DATA && !tracing_data_has_its_marks(content))
		return HEALTH_BROKEN;
	enum feature_flaw in_values = read_values(id, content, context, facts, events);

	if (in_values)
		*flaw = in_values;
	return health_with(*flaw, events);
}
