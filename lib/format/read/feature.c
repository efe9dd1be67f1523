#include "format/read/feature.h"

#include <stdio.h>
#include <stdlib.h>

#include "format/layouts/mapping.h"

/*
 * A layout is read left to right: `4` and `8` are numbers of that many bytes,
 * `s` is a string with its length, and `[...]` is a 32-bit count of what the
 * brackets hold. It covers what every release expects; later additions may follow.
 */
struct feature_kind {
	const char *name, *layout;
};

#define KIND(id, layout) [FEATURE_##id] = { #id, layout }

static const struct feature_kind kinds[FEATURE_ID_END] = {
	KIND(TRACING_DATA, "8"),
	KIND(BUILD_ID, ""),
	KIND(HOSTNAME, "s"),
	KIND(OSRELEASE, "s"),
	KIND(VERSION, "s"),
	KIND(ARCH, "s"),
	KIND(NRCPUS, "44"),
	KIND(CPUDESC, "s"),
	KIND(CPUID, "s"),
	KIND(TOTAL_MEM, "8"),
	KIND(CMDLINE, "[s]"),
	KIND(EVENT_DESC, "44"),
	KIND(CPU_TOPOLOGY, "[s][s]"),
	KIND(NUMA_TOPOLOGY, "[488s]"),
	KIND(BRANCH_STACK, NULL),
	KIND(PMU_MAPPINGS, "[4s]"),
	KIND(GROUP_DESC, "[s44]"),
	KIND(AUXTRACE, "8"),
	KIND(STAT, NULL),
	KIND(CACHE, "4[4444sss]"),
	KIND(SAMPLE_TIME, "88"),
	KIND(MEM_TOPOLOGY, "888"),
	KIND(CLOCKID, "8"),
	KIND(DIR_FORMAT, "8"),
	KIND(BPF_PROG_INFO, "4"),
	KIND(BPF_BTF, "[4s]"),
	KIND(COMPRESSED, "44444"),
	KIND(CPU_PMU_CAPS, "[ss]"),
	KIND(CLOCK_DATA, "4488"),
	KIND(HYBRID_TOPOLOGY, "[ss]"),
	KIND(PMU_CAPS, "[[ss]s]"),
	KIND(CPU_DOMAIN_INFO, "44"),
	KIND(E_MACHINE, "44"),
	KIND(CLN_SIZE, "4"),
};

enum { STRING_ALIGNMENT = 64, MOST_CPUS = 1 << 20 };

const char *feature_name(uint64_t id)
{
	return id < FEATURE_ID_END ? kinds[id].name : NULL;
}

bool feature_is_parsed(uint64_t id)
{
	return feature_name(id) && kinds[id].layout;
}

static struct cursor take_string(struct cursor *content)
{
	uint32_t length = cursor_u32(content);

	if (!length)
		cursor_fail(content);
	return cursor_take(content, length);
}

/* Appends a string of the file to the NUL-terminated `out`, as far as it fits. */
static void append_string(struct cursor *content, char *out, size_t capacity)
{
	struct cursor text = take_string(content);
	size_t used = strlen(out), room = capacity - used - 1;
	size_t length = text.left < room ? text.left : room;

	cursor_copy(&text, length, out + used);
	out[used + length] = '\0';
}

static const char *closing_bracket(const char *layout)
{
	for (int depth = 1;; layout++) {
		depth += (*layout == '[') - (*layout == ']');
		if (!depth)
			return layout;
	}
}

static void follow_layout(const char *layout, struct cursor *content)
{
	for (; *layout && *layout != ']'; layout++) {
		if (*layout == 's') {
			take_string(content);
		} else if (*layout == '[') {
			for (uint32_t count = cursor_u32(content); count && !content->overrun;
			     count--)
				follow_layout(layout + 1, content);
			layout = closing_bracket(layout + 1);
		} else {
			cursor_skip(content, *layout - '0');
		}
	}
}

static void merge_attr(struct attr *merged, struct attr attr)
{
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

static bool read_event_desc(struct cursor content, struct feature_facts *facts,
			    struct events *events)
{
	uint32_t count = cursor_u32(&content), attr_size = cursor_u32(&content);

	facts->described = (struct attr){ 0 };
	for (uint32_t i = 0; i < count && !content.overrun; i++) {
		char name[256] = "";

		merge_attr(&facts->described, attr_read(cursor_take(&content, attr_size)));
		uint32_t id_count = cursor_u32(&content);

		append_string(&content, name, sizeof(name));
		cursor_skip_array(&content, id_count, 8);
		if (i < events->count && !events->list[i].name && !content.overrun)
			events->list[i].name = strdup(name);
	}
	return !content.overrun;
}

static bool read_text(struct cursor content, char *out, size_t capacity)
{
	*out = '\0';
	append_string(&content, out, capacity);
	return true;
}

static void read_command(struct cursor content, char *out, size_t capacity)
{
	*out = '\0';
	for (uint32_t count = cursor_u32(&content); count; count--) {
		append_string(&content, out, capacity);
		if (count > 1)
			strncat(out, " ", capacity - strlen(out) - 1);
	}
}

static bool read_build_ids(struct cursor content)
{
	struct mapping file;

	while (content.left)
		if (!build_id_entry_read(&content, &file))
			return false;
	return true;
}

/* The content has its layout; false if its values cannot be right. */
static bool take_facts(uint64_t id, struct cursor content, struct feature_facts *facts,
		       struct events *events)
{
	switch (id) {
	case FEATURE_TRACING_DATA:
		return cursor_starts_with(content, "\027\010Dtracing", 10);
	case FEATURE_BUILD_ID:
		return read_build_ids(content);
	case FEATURE_HOSTNAME:
		return read_text(content, facts->hostname, sizeof(facts->hostname));
	case FEATURE_OSRELEASE:
		return read_text(content, facts->os_release, sizeof(facts->os_release));
	case FEATURE_VERSION:
		return read_text(content, facts->version, sizeof(facts->version));
	case FEATURE_ARCH:
		return read_text(content, facts->arch, sizeof(facts->arch));
	case FEATURE_CMDLINE:
		read_command(content, facts->command, sizeof(facts->command));
		return true;
	case FEATURE_NRCPUS:
		facts->cpus_available = cursor_u32(&content);
		facts->cpus_online = cursor_u32(&content);
		return facts->cpus_online <= facts->cpus_available &&
		       facts->cpus_available <= MOST_CPUS;
	case FEATURE_EVENT_DESC:
		return read_event_desc(content, facts, events);
	case FEATURE_AUXTRACE:
		return cursor_skip_array(&content, cursor_u64(&content), SECTION_SIZE);
	case FEATURE_CACHE:
	case FEATURE_CLOCK_DATA:
		return cursor_u32(&content) == 1;
	case FEATURE_MEM_TOPOLOGY:
		return cursor_u64(&content) == 1;
	case FEATURE_DIR_FORMAT:
		facts->directory_version = cursor_u64(&content);
		return true;
	case FEATURE_COMPRESSED:
		facts->unpack_size = cursor_u32_at(content, 16);
		return true;
	default:
		return true;
	}
}

enum feature_health feature_read(uint64_t id, struct cursor content, struct feature_facts *facts,
				 struct events *events)
{
	if (!feature_is_parsed(id))
		return HEALTH_SOUND;
	struct cursor trial = content;

	follow_layout(kinds[id].layout, &trial);
	if (trial.overrun)
		return content.left ? HEALTH_BROKEN : HEALTH_EMPTY;
	return take_facts(id, content, facts, events) ? HEALTH_SOUND : HEALTH_BROKEN;
}

void feature_put_string(struct buffer *out, const char *text)
{
	buffer_u32(out, (strlen(text) / STRING_ALIGNMENT + 1) * STRING_ALIGNMENT);
	buffer_put_string(out, text, STRING_ALIGNMENT);
}

void feature_put_event_desc(struct buffer *out, const struct events *events, uint32_t attr_size)
{
	if (!attr_size && events->count)
		attr_size = events->list[0].attr.size;
	buffer_u32(out, events->count);
	buffer_u32(out, attr_size);
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->list[i];
		struct attr attr = event->attr;

		attr.size = attr_size;
		attr_write(&attr, buffer_view(&event->attr_bytes), out);
		buffer_u32(out, event->ids.size / 8);
		feature_put_string(out, event->name ? event->name : "");
		buffer_append(out, buffer_view(&event->ids));
	}
}
