/*
 * Each specimen is an example record or feature, written as an object of the text form. A field
 * that it leaves out is zero, or comes from synthetic_defaults(), as pid, tid, id and time do.
 *
 * A record type or feature that is in the format description but has no entry here gets a specimen
 * with every field left out. An entry is needed only for other values, for a second layout, or for
 * a feature that perf record writes by default.
 */
#include "generator/synthetic/catalogue.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "format/layouts/record.h"
#include "format/read/feature.h"
#include "generator/synthetic/tracepoint.h"
#include "support/argument.h"

/* clang-format off */
#define NO_FIELDS JSON({})
#define CPUS_2_TO_5 .fact = JSON({"cpus":[2,3,4,5]})
#define LIST_2_TO_5 "type": "CPUS", "cpu": [2, 3, 4, 5]
#define RANGE_2_TO_5 "type": "RANGE_CPUS", "start_cpu": 2, "end_cpu": 5
#define ID_ENTRIES "entries": [{"cpu": 0}]
#define TRACE_ERROR "type": 1, "code": 5, "cpu": 0, "ip": "0x401000", "msg": "cannot decode"
#define STAT_TERMS {"tag": "AGGR_MODE", "val": 1}, {"tag": "INTERVAL"}, {"tag": "SCALE", "val": 1}
#define TSC_SCALE "time_shift": 31, "time_mult": 715827882, "time_zero": 1000

/* Kernel records get their trailer from the caller. */
static const struct specimen records[] = {
	{ RECORD_LOST, "", JSON({"lost": 3}), .fact = JSON({"lost":3}) },
	{ RECORD_COMM, "", JSON({"comm": "demo-renamed"}) },
	{ RECORD_EXIT, "", JSON({"tid": 4299, "ptid": 4200}) },
	{ RECORD_FORK, "", JSON({"pid": 4300, "tid": 4300}) },
	{ RECORD_READ, "", JSON({"value": 123456}) },
	{ RECORD_READ, "lost", JSON({"value": 123456}), ROW_READ_LOST },
	{ RECORD_AUX, "", JSON({"aux_size": 96}) },
	{ RECORD_AUX, "truncated", JSON({"aux_offset": 96, "aux_size": 96, "flags": "TRUNCATED"}), .fact = JSON({"gaps":1}) },
	{ RECORD_AUX, "overwrite", JSON({"aux_offset": 192, "flags": "OVERWRITE"}) },
	{ RECORD_LOST_SAMPLES, "", JSON({"lost": 2}), .fact = JSON({"lost":2}) },
	{ RECORD_LOST_SAMPLES, "bpf", JSON({"lost": 2}), ROW_LOST_SAMPLES_BPF, MISC_LOST_SAMPLES_BPF, .fact = JSON({"lost":2}) },
	{ RECORD_NAMESPACES, "", JSON({"link_info": [{"dev": 4, "ino": 1}, {"dev": 4, "ino": 2}, {"dev": 4, "ino": 3}, {"dev": 4, "ino": 4}, {"dev": 4, "ino": 5}, {"dev": 4, "ino": 6}, {"dev": 4, "ino": 7}]}) },
	{ RECORD_KSYMBOL, "", JSON({"addr": "0xffffffffc0001000", "len": 64, "ksym_type": 1, "ksym_name": "bpf_prog_demo"}) },
	{ RECORD_BPF_EVENT, "", JSON({"type": 1, "id": 7, "tag": "0101010101010101"}) },
	{ RECORD_CGROUP, "", JSON({"id": 1, "path": "/demo"}) },
	{ RECORD_TEXT_POKE, "", JSON({"addr": "0xffffffff81001000", "old_bytes": "6690", "new_bytes": "eb00"}) },
	{ RECORD_AUX_OUTPUT_HW_ID, "", JSON({"hw_id": 1}) },
	{ RECORD_EVENT_TYPE, "", JSON({"event_name": {"text": "cpu-clock", "padding": 55}}) },
	{ RECORD_EVENT_TYPE, "short", JSON({"event_name": "cpu-clock"}), ROW_EVENT_TYPE_SHORT },
	{ RECORD_BUILD_ID, "aligned", NULL, ROW_BUILD_ID_ALIGNED },
	{ RECORD_BUILD_ID, "unaligned", NULL },
	{ RECORD_ID_INDEX, "", JSON({ID_ENTRIES}) },
	{ RECORD_ID_INDEX, "guest", JSON({ID_ENTRIES, "entries_2": [{}]}), ROW_ID_INDEX_GUEST },
	/* Intel BTS comes first, since its decoder needs nothing more. */
	{ RECORD_AUXTRACE_INFO, "", JSON({"type": "INTEL_BTS", "pmu_type": 8, "time_mult": 1}) },
	{ RECORD_AUXTRACE_INFO, "intel_pt", JSON({"type": "INTEL_PT", "pmu_type": 8, "time_mult": 1, "filter_str_len": 0}) },
	{ RECORD_AUXTRACE, "", JSON({"size": 96, "cpu": -1}), .after = RECORD_AUXTRACE_INFO },
	{ RECORD_AUXTRACE_ERROR, "plain", JSON({TRACE_ERROR, "fmt": 0}) },
	{ RECORD_AUXTRACE_ERROR, "time", JSON({TRACE_ERROR, "fmt": 1}), ROW_AUXTRACE_ERROR_TIME },
	{ RECORD_AUXTRACE_ERROR, "guest", JSON({TRACE_ERROR, "fmt": 2}), ROW_AUXTRACE_ERROR_GUEST },
	{ RECORD_THREAD_MAP, "", JSON({"entries": [{"comm": "demo"}]}) },
	{ RECORD_CPU_MAP, "all", JSON({"type": "CPUS", "cpu": [0, 1]}), .fact = JSON({"cpus":[0,1]}) },
	{ RECORD_CPU_MAP, "all_range", JSON({"type": "RANGE_CPUS", "end_cpu": 1}), ROW_CPU_MAP_RANGE, .fact = JSON({"cpus":[0,1]}) },
	{ RECORD_CPU_MAP, "any", JSON({"type": "CPUS", "cpu": [-1]}), .fact = JSON({"cpus":[-1]}) },
	{ RECORD_CPU_MAP, "list", JSON({LIST_2_TO_5}), CPUS_2_TO_5 },
	{ RECORD_CPU_MAP, "unpadded", JSON({LIST_2_TO_5, "aligned": false}), ROW_CPU_MAP_UNPADDED, CPUS_2_TO_5 },
	{ RECORD_CPU_MAP, "mask64", JSON({"type": "MASK", "long_size": 8, "mask": ["0x3c"]}), CPUS_2_TO_5 },
	{ RECORD_CPU_MAP, "mask32", JSON({"type": "MASK", "long_size": 4, "mask": ["0x3c"]}), ROW_CPU_MAP_MASK32, CPUS_2_TO_5 },
	{ RECORD_CPU_MAP, "range", JSON({RANGE_2_TO_5}), ROW_CPU_MAP_RANGE, CPUS_2_TO_5 },
	{ RECORD_STAT_CONFIG, "", JSON({"data": [STAT_TERMS]}), .after = RECORD_CPU_MAP },
	{ RECORD_STAT_CONFIG, "level", JSON({"data": [STAT_TERMS, {"tag": "AGGR_LEVEL"}]}), ROW_STAT_CONFIG_LEVEL, .after = RECORD_CPU_MAP },
	{ RECORD_STAT, "", JSON({"cpu": 0, "val": 1000, "ena": 2000, "run": 2000}), .after = RECORD_STAT_CONFIG },
	{ RECORD_STAT_ROUND, "", JSON({"type": "FINAL", "time": 2000}), .after = RECORD_STAT },
	{ RECORD_EVENT_UPDATE, "name", JSON({"type": "NAME", "event_name": "renamed"}) },
	{ RECORD_EVENT_UPDATE, "unit", JSON({"type": "UNIT", "unit": "msec"}) },
	{ RECORD_EVENT_UPDATE, "scale", JSON({"type": "SCALE", "scale": 1.0}) },
	{ RECORD_EVENT_UPDATE, "cpus", JSON({"type": "CPUS", "cpus": {LIST_2_TO_5}}) },
	{ RECORD_EVENT_UPDATE, "range", JSON({"type": "CPUS", "cpus": {RANGE_2_TO_5}}), ROW_EVENT_UPDATE_RANGE },
	{ RECORD_TIME_CONV, "short", JSON({TSC_SCALE}) },
	{ RECORD_TIME_CONV, "long", JSON({TSC_SCALE, "cap_user_time_zero": 1}), ROW_TIME_CONV_LONG },
	{ RECORD_BPF_METADATA, "", JSON({"prog_name": "bpf_prog_demo", "entries": [{"key": "version", "value": "1.0"}]}) },
	{ RECORD_SCHEDSTAT_CPU, "", JSON({"cpu": 0, "version": 17}) },
	{ RECORD_SCHEDSTAT_DOMAIN, "", JSON({"cpu": 0, "version": 17}) },
};

#define SIBLINGS "sibling_cores": ["0-1"], "sibling_threads": ["0", "1"]
#define CORE_IDS "cpu": [{"core_id": 0}, {"core_id": 1}]
#define DOMAINS "domains": [{"dname": "MC", "cpumask": "3", "cpulist": "0-1"}]
#define CAPS [{"name": "max_precise", "value": "0"}]

static const struct specimen features[] = {
	{ FEATURE_TRACING_DATA, "", tracepoint_formats },
	{ FEATURE_BUILD_ID, "", NULL, .usual = true },
	{ FEATURE_HOSTNAME, "", JSON({"hostname": "demo-host"}), .usual = true },
	{ FEATURE_OSRELEASE, "", JSON({"os_release": "0.0.0-demo"}), .usual = true },
	{ FEATURE_VERSION, "", NULL, .usual = true },
	{ FEATURE_ARCH, "", NULL, .usual = true },
	{ FEATURE_NRCPUS, "", JSON({"nr_cpus_avail": 2, "nr_cpus_online": 2}), .usual = true },
	{ FEATURE_CPUDESC, "", JSON({"cpu_desc": "Demo CPU"}), .usual = true },
	{ FEATURE_CPUID, "", JSON({"cpuid": "Demo,1,1,1"}), .usual = true },
	{ FEATURE_TOTAL_MEM, "", JSON({"total_mem": 8388608}), .usual = true },
	{ FEATURE_CMDLINE, "", JSON({"cmdline": ["perf", "record", "-g", "demo"]}), .usual = true },
	{ FEATURE_EVENT_DESC, "", NULL, .usual = true },
	{ FEATURE_CPU_TOPOLOGY, "ids", JSON({SIBLINGS, CORE_IDS}), ROW_CPU_TOPOLOGY_IDS, .usual = true },
	{ FEATURE_CPU_TOPOLOGY, "siblings", JSON({SIBLINGS}) },
	{ FEATURE_CPU_TOPOLOGY, "dies", JSON({SIBLINGS, CORE_IDS, "sibling_dies": ["0-1"], "die_id": [0, 0]}), ROW_CPU_TOPOLOGY_DIES, .usual = true },
	{ FEATURE_NUMA_TOPOLOGY, "", JSON({"numa_nodes": [{"mem_total": 8388608, "mem_free": 4194304, "cpus": "0-1"}]}), .usual = true },
	{ FEATURE_PMU_MAPPINGS, "", JSON({"pmu_mappings": [{"type": 1, "name": "software"}, {"type": 2, "name": "tracepoint"}]}), .usual = true },
	{ FEATURE_GROUP_DESC, "", JSON({"groups": [{"name": "{anon_group}"}]}) },
	{ FEATURE_CACHE, "", JSON({"caches": [{"level": 1, "line_size": 64, "sets": 64, "ways": 8, "type": "Data", "size": "32K", "map": "0-1"}]}), .usual = true },
	{ FEATURE_SAMPLE_TIME, "", NO_FIELDS, .usual = true },
	{ FEATURE_MEM_TOPOLOGY, "", JSON({"memory_bsize": "0x8000000", "memory_nodes": [{"size": 64, "set": ["0xffffffffffffffff"]}]}), .usual = true },
	{ FEATURE_CLOCKID, "", JSON({"clockid_res_ns": 1}) },
	{ FEATURE_BPF_PROG_INFO, "", NO_FIELDS, .usual = true },
	{ FEATURE_BPF_BTF, "", NO_FIELDS, .usual = true },
	/* As perf stat record writes it; --compress writes the real one. */
	{ FEATURE_COMPRESSED, "zero", NO_FIELDS },
	{ FEATURE_CPU_PMU_CAPS, "", JSON({"cpu_pmu_caps": CAPS}), .usual = true },
	{ FEATURE_CLOCK_DATA, "", JSON({"clockid": 1, "tod_ns": 1700000000000000000}) },
	{ FEATURE_HYBRID_TOPOLOGY, "", JSON({"hybrid_nodes": [{"pmu_name": "cpu_core", "cpus": "0"}, {"pmu_name": "cpu_atom", "cpus": "1"}]}) },
	{ FEATURE_PMU_CAPS, "", JSON({"pmu_caps": [{"caps": CAPS, "pmu_name": "cpu_core"}]}), .usual = true },
	{ FEATURE_CPU_DOMAIN_INFO, "", JSON({"max_sched_domains": 1, "cpu_domain": [{"cpu": 0, DOMAINS}, {"cpu": 1, DOMAINS}]}) },
	{ FEATURE_E_MACHINE, "", NO_FIELDS, .usual = true },
	{ FEATURE_CLN_SIZE, "", JSON({"cln_size": 64}), .usual = true },
};

static const struct specimen blank_records[RECORD_TYPE_END] = {
#define RECORD(name, ...) [RECORD_##name] = { RECORD_##name, "", NO_FIELDS },
#include "format/layouts/description/all.def"
};

static const struct specimen blank_features[FEATURE_ID_END] = {
#define FEATURE(name, ...) [FEATURE_##name] = { FEATURE_##name, "", NO_FIELDS },
#include "format/layouts/description/all.def"
};
/* clang-format on */

/* These follow from the profile or from the encoding, and have options of their own. */
static bool is_made_elsewhere(uint32_t type)
{
	return type == RECORD_MMAP || type == RECORD_MMAP2 || type == RECORD_SAMPLE ||
	       type == RECORD_CALLCHAIN_DEFERRED || type == RECORD_ATTR || type == RECORD_FEATURE ||
	       type == RECORD_TRACING_DATA || record_is_compressed(type);
}

static const struct specimen *find(const struct specimen *table, size_t count, uint32_t number,
				   const char *layout)
{
	for (size_t i = 0; i < count; i++)
		if (table[i].number == number && (!*layout || strcmp(table[i].layout, layout) == 0))
			return &table[i];
	return NULL;
}

const struct specimen *catalogue_record(uint32_t type, const char *layout)
{
	const struct specimen *found = find(records, COUNT_OF(records), type, layout);

	if (found || *layout || !record_kind(type) || is_made_elsewhere(type))
		return found;
	return &blank_records[type];
}

const struct specimen *catalogue_feature(uint32_t id, const char *layout)
{
	const struct specimen *found = find(features, COUNT_OF(features), id, layout);

	if (found || *layout || !feature_kind(id) || id == FEATURE_DIR_FORMAT)
		return found;
	return &blank_features[id];
}

bool catalogue_find_record(const struct item_request *request, const struct specimen **found,
			   struct error *error)
{
	for (uint32_t type = 0; type < RECORD_TYPE_END; type++) {
		*found = catalogue_record(type, request->layout);
		if (*found && strcasecmp(request->name, record_name(type)) == 0)
			return true;
	}
	return fail(error, "--record %s%s%s: no such record or layout; --list names them",
		    request->name, *request->layout ? ":" : "", request->layout);
}

bool catalogue_feature_id(const char *name, uint32_t *id, struct error *error)
{
	uint64_t number;

	if (isdigit((unsigned char)*name)) {
		if (!argument_number(name, "feature id", 1, FEATURE_BITS - 1, &number, error))
			return false;
		*id = number;
		return true;
	}
	for (*id = 1; *id < FEATURE_ID_END; ++*id)
		if (feature_name(*id) && strcasecmp(name, feature_name(*id)) == 0)
			return true;
	return fail(error, "no feature is named '%s'; --list names them", name);
}

static void print_specimen(const char *option, const char *name, const char *layout)
{
	printf("%s ", option);
	for (; *name; name++)
		putchar(tolower((unsigned char)*name));
	printf("%s%s\n", *layout ? ":" : "", layout);
}

/* Prints the first specimen of a number, and then the others that the table has of it. */
static void print_layouts(const char *option, const char *name, const struct specimen *first,
			  const struct specimen *table, size_t count)
{
	if (!first)
		return;
	print_specimen(option, name, first->layout);
	for (size_t i = 0; i < count; i++)
		if (table[i].number == first->number && &table[i] != first)
			print_specimen(option, name, table[i].layout);
}

void catalogue_print(void)
{
	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		print_layouts("--record", record_name(type), catalogue_record(type, ""), records,
			      COUNT_OF(records));
	for (uint32_t id = 0; id < FEATURE_ID_END; id++)
		print_layouts("--feature", feature_name(id), catalogue_feature(id, ""), features,
			      COUNT_OF(features));
}
