/* Looks through a feature's values for those that tools/perf/util/header.c checks. */
#include "format/read/feature_flaw.h"

#include <ctype.h>
#include <stdlib.h>

#include "format/layouts/field_reader.h"
#include "format/layouts/mapping.h"
#include "support/map.h"

const char *const feature_flaw_words[] = {
	[FLAW_VERSION_ZERO] = "has version 0",
	[FLAW_CPU_COUNTS] = "has more CPUs online than available, or more than any machine",
	[FLAW_SIBLING_COUNT] = "has more sockets, dies or cores than there are CPUs in NRCPUS",
	[FLAW_CPU_LIST] = "has a list of CPUs that does not parse",
	[FLAW_GROUPS] = "has groups that overlap, or that refer to events not defined before it",
	[FLAW_DOMAINS] = "has a CPU or a domain that is out of range or listed twice",
};

enum {
	/* More than any machine has. */
	MOST_CPUS = 1 << 20,
	/* The lowest MAX_NR_CPUS of the releases that real binaries check. */
	FEWEST_MAX_NR_CPUS = 2048,
	MAX_SCHED_DOMAINS = 64,
	/* PATH_MAX, the size of the buffer that perf reads a build id's file name into. */
	BUILD_ID_NAME_LIMIT = 4096,
};

/* The most entries that header.c allows, by the name of their count. */
static const struct {
	const char *field;
	uint64_t most;
} count_limits[] = {
	{ "nr_cmdline", 1 << 20 },
	{ "nr_numa_nodes", 4096 },
	{ "nr_memory_nodes", 4096 },
	{ "nr_pmu_mappings", 4096 },
	{ "nr_hybrid_nodes", 4096 },
	{ "nr_pmus_with_caps", 4096 },
	{ "nr_groups", 32768 },
	{ "caches_cnt", 32768 },
	{ "infos_cnt", 131072 },
	{ "btfs_cnt", 131072 },
	{ "nr_cpu_pmu_caps", 512 },
	{ "nr_caps", 512 },
	{ "max_sched_domains", MAX_SCHED_DOMAINS },
};

struct search {
	uint64_t id, cpus;
	enum feature_flaw flaw;
	/* For CPU_DOMAIN_INFO. */
	uint64_t most_domains, domains_seen;
	struct map cpus_seen;
};

/* The enum has the flaws that matter most first. */
static void note(struct search *search, enum feature_flaw flaw)
{
	if (flaw && (!search->flaw || flaw < search->flaw))
		search->flaw = flaw;
}

static bool is_named(const struct field *field, const char *name)
{
	return strcmp(field->name, name) == 0;
}

/* The checks of process_cpu_domain_info(). */
static bool is_possible_in_domains(struct search *search, const struct field *field, uint64_t value)
{
	if (is_named(field, "max_sched_domains"))
		search->most_domains = value;
	if (is_named(field, "nr_domains"))
		return value <= search->most_domains;
	if (is_named(field, "cpu")) {
		bool is_new = !map_find(&search->cpus_seen, value);

		map_insert(&search->cpus_seen, value);
		search->domains_seen = 0;
		return is_new && value < search->cpus;
	}
	if (!is_named(field, "domain"))
		return true;
	if (value >= search->most_domains)
		return false;
	if (value >= MAX_SCHED_DOMAINS)
		return true;
	bool is_new = !(search->domains_seen & BIT(value));

	search->domains_seen |= BIT(value);
	return is_new;
}

static void check_number(void *visit, const struct field *field, uint64_t value)
{
	struct search *search = visit;

	for (size_t i = 0; i < COUNT_OF(count_limits); i++)
		if (value > count_limits[i].most && is_named(field, count_limits[i].field))
			note(search, FLAW_MANY_ENTRIES);
	if (search->id == FEATURE_CPU_TOPOLOGY && field->role == ROLE_COUNT && search->cpus &&
	    value > search->cpus)
		note(search, FLAW_SIBLING_COUNT);
	if (search->id == FEATURE_CPU_DOMAIN_INFO && !is_possible_in_domains(search, field, value))
		note(search, FLAW_DOMAINS);
	if (search->id == FEATURE_BPF_PROG_INFO && is_named(field, "info_len") &&
	    value > layout_offset_of(&layout_bpf_prog_info, &(struct layout_context){ 0 }, NULL))
		note(search, FLAW_NEWER_BPF_INFO);
}

/* perf_cpu_map__new() takes numbers and ranges with commas between them, and no CPU twice. */
static enum feature_flaw flaw_of_cpu_list(const char *text)
{
	bool is_listed[FEWEST_MAX_NR_CPUS] = { false };

	if (!text || (*text && !isdigit((unsigned char)*text)))
		return FLAW_CPU_LIST;
	while (isdigit((unsigned char)*text)) {
		char *end;
		unsigned long first = strtoul(text, &end, 0), last = first;

		if (*end == '-')
			last = strtoul(end + 1, &end, 0);
		if (last < first || (*end && *end != ','))
			return FLAW_CPU_LIST;
		if (last >= FEWEST_MAX_NR_CPUS)
			return FLAW_HIGH_CPU;
		for (unsigned long cpu = first; cpu <= last; cpu++) {
			if (is_listed[cpu])
				return FLAW_CPU_LIST;
			is_listed[cpu] = true;
		}
		text = *end ? end + 1 : end;
	}
	return FLAW_NONE;
}

static void check_text(void *visit, const struct field *field, struct cursor bytes)
{
	struct search *search = visit;

	if (search->id == FEATURE_NUMA_TOPOLOGY && is_named(field, "cpus"))
		note(search, flaw_of_cpu_list(cursor_string(bytes)));
}

static void check_struct(void *visit, const struct field *field, struct cursor bytes,
			 bool follows_layout)
{
	(void)bytes;
	if (field->layout == &layout_bpil_data && !follows_layout)
		note(visit, FLAW_BPF_ARRAYS);
}

enum feature_flaw feature_flaw_in_values(uint64_t id, struct cursor content,
					 struct layout_context context)
{
	static const struct field_visitor visitor = { .number = check_number,
						      .bytes = check_text,
						      .open_struct = check_struct };
	struct search search = { .id = id, .cpus = context.values[CONTEXT_VALUE_CPUS_AVAIL] };

	if (id == FEATURE_NRCPUS) {
		uint32_t available = wire_get(content, FEATURE_NRCPUS, nr_cpus_avail);
		uint32_t online = wire_get(content, FEATURE_NRCPUS, nr_cpus_online);

		return online > available || available > MOST_CPUS ? FLAW_CPU_COUNTS : FLAW_NONE;
	}
	layout_read(feature_kind(id)->content, &content, &context, &visitor, &search);
	map_free(&search.cpus_seen);
	return search.flaw;
}

/* The version comes first, and a newer one may have any layout. */
static enum feature_flaw flaw_of_version(uint64_t id, struct cursor content)
{
	uint64_t version = cursor_number(&content, feature_kind(id)->content->fields->width);

	if (content.overrun || version == 1)
		return FLAW_NONE;
	return version ? FLAW_NEWER_VERSION : FLAW_VERSION_ZERO;
}

/* The sizes that read_event_desc() prints an error for. It gives up on others in silence. */
static bool has_wild_event_sizes(struct cursor content)
{
	uint32_t count = cursor_u32(&content), room = cursor_u32(&content);

	if (content.overrun)
		return false;
	if (!count || room < ATTR_MIN_SIZE || count > content.left / (room + sizeof(uint32_t)))
		return true;
	for (; count; count--) {
		struct cursor attr = cursor_take(&content, room);

		if (content.overrun)
			return false;
		if (attr_stated_size(attr) < ATTR_MIN_SIZE || attr_stated_size(attr) > room)
			return true;
		uint32_t id_count = cursor_u32(&content), name_size = cursor_u32(&content);

		if (!name_size || !cursor_skip(&content, name_size))
			return false;
		if (!cursor_skip_array(&content, id_count, sizeof(uint64_t)))
			return true;
	}
	return false;
}

/* perf_header__read_build_ids() takes the length of a file name from the entry's size. */
static enum feature_flaw flaw_of_build_ids(struct cursor entries)
{
	while (entries.left) {
		size_t size = wire_get(entries, build_id_entry, size);
		struct cursor entry = entries;
		struct mapping file;

		if (size >= BUILD_ID_ENTRY_SIZE + BUILD_ID_NAME_LIMIT)
			return FLAW_LONG_BUILD_ID;
		if (build_id_entry_read(&entry, &file) && file.build_id.is_too_long)
			return FLAW_BUILD_ID_SIZE;
		if (entries.left < BUILD_ID_ENTRY_SIZE)
			return FLAW_CUT_BUILD_ID;
		if (!size)
			return FLAW_EMPTY_BUILD_ID;
		if (!cursor_skip(&entries, size))
			break;
		if (size < BUILD_ID_ENTRY_SIZE)
			return FLAW_SHORT_BUILD_ID;
	}
	return FLAW_NONE;
}

enum feature_flaw feature_flaw_in_framing(uint64_t id, struct cursor content)
{
	switch (id) {
	case FEATURE_CACHE:
	case FEATURE_CLOCK_DATA:
	case FEATURE_MEM_TOPOLOGY:
		return flaw_of_version(id, content);
	case FEATURE_EVENT_DESC:
		return has_wild_event_sizes(content) ? FLAW_EVENT_DESC_SIZES : FLAW_NONE;
	case FEATURE_GROUP_DESC:
	case FEATURE_HYBRID_TOPOLOGY:
		return cursor_u32(&content) > MOST_CPUS ? FLAW_HUGE_COUNT : FLAW_NONE;
	case FEATURE_BUILD_ID:
		return flaw_of_build_ids(content);
	default:
		return FLAW_NONE;
	}
}
