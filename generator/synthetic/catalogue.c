#include "generator/synthetic/catalogue.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "format/layouts/record.h"
#include "format/read/feature.h"
#include "support/argument.h"

/* clang-format off */
#define THREAD "u32:$pid u32:$tid "
#define CPUS_2_TO_5 .fact = "{\"cpus\":[2,3,4,5]}"
#define LIST_2_TO_5 "u16:0 u16:4 u16:2 u16:3 u16:4 u16:5 "
#define RANGE_2_TO_5 "u16:2 u8:0 u8:0 u16:2 u16:5 "
#define ID_ENTRY "u64:1 u64:$id u64:0 u64:0 u64:$tid "
#define TRACE_ERROR "u32:1 u32:5 u32:0 " THREAD
#define STAT_TERMS "u64:0 u64:1 u64:1 u64:0 u64:2 u64:1 "

/* Kernel records get their trailer from the caller. */
static const struct specimen records[] = {
	{ RECORD_LOST, "", "u64:$id u64:3", .fact = "{\"lost\":3}" },
	{ RECORD_COMM, "", THREAD "str:demo-renamed" },
	{ RECORD_EXIT, "", "u32:$pid u32:$pid u32:4299 u32:$pid u64:$time" },
	{ RECORD_THROTTLE, "", "u64:$time u64:$id u64:$id" },
	{ RECORD_UNTHROTTLE, "", "u64:$time u64:$id u64:$id" },
	{ RECORD_FORK, "", "u32:4300 u32:$pid u32:4300 u32:$tid u64:$time" },
	{ RECORD_READ, "", THREAD "u64:123456 u64:$id" },
	{ RECORD_READ, "lost", THREAD "u64:123456 u64:$id u64:0", ROW_READ_LOST },
	{ RECORD_AUX, "", "u64:0 u64:96 u64:0" },
	{ RECORD_AUX, "truncated", "u64:96 u64:96 u64:1", .fact = "{\"gaps\":1}" },
	{ RECORD_AUX, "overwrite", "u64:192 u64:0 u64:2" },
	{ RECORD_ITRACE_START, "", THREAD },
	{ RECORD_LOST_SAMPLES, "", "u64:2", .fact = "{\"lost\":2}" },
	{ RECORD_LOST_SAMPLES, "bpf", "u64:2", ROW_LOST_SAMPLES_BPF, 1 << 15, .fact = "{\"lost\":2}" },
	{ RECORD_SWITCH, "", "" },
	{ RECORD_SWITCH_CPU_WIDE, "", "u32:0 u32:0" },
	{ RECORD_NAMESPACES, "", THREAD "u64:7 u64:4 u64:1 u64:4 u64:2 u64:4 u64:3 u64:4 u64:4 u64:4 u64:5 u64:4 u64:6 u64:4 u64:7" },
	{ RECORD_KSYMBOL, "", "u64:0xffffffffc0001000 u32:64 u16:1 u16:0 str:bpf_prog_demo" },
	{ RECORD_BPF_EVENT, "", "u16:1 u16:0 u32:7 u64:0x0101010101010101" },
	{ RECORD_CGROUP, "", "u64:1 str:/demo" },
	{ RECORD_TEXT_POKE, "", "u64:0xffffffff81001000 u16:2 u16:2 u8:0x66 u8:0x90 u8:0xeb u8:0 pad" },
	{ RECORD_AUX_OUTPUT_HW_ID, "", "u64:1" },
	{ RECORD_EVENT_TYPE, "", "u64:0 char64:cpu-clock" },
	{ RECORD_EVENT_TYPE, "short", "u64:0 str:cpu-clock", ROW_EVENT_TYPE_SHORT },
	{ RECORD_BUILD_ID, "aligned", NULL, ROW_BUILD_ID_ALIGNED },
	{ RECORD_BUILD_ID, "unaligned", NULL },
	{ RECORD_FINISHED_ROUND, "", "" },
	{ RECORD_ID_INDEX, "", ID_ENTRY },
	{ RECORD_ID_INDEX, "guest", ID_ENTRY "u64:0 u64:0", ROW_ID_INDEX_GUEST },
	/* Intel BTS, whose decoder needs nothing but these six words. */
	{ RECORD_AUXTRACE_INFO, "", "u32:2 u32:0 u64:8 u64:0 u64:1 u64:0 u64:0 u64:0" },
	{ RECORD_AUXTRACE_INFO, "intel_pt", "u32:1 u32:0 u64:8 u64:0 u64:1 zero:112" },
	{ RECORD_AUXTRACE, "", "u64:96 u64:0 u64:0 u32:0 u32:$tid u32:0xffffffff u32:0", .after = RECORD_AUXTRACE_INFO },
	{ RECORD_AUXTRACE_ERROR, "plain", TRACE_ERROR "u32:0 u64:0x401000 str:cannot~decode" },
	{ RECORD_AUXTRACE_ERROR, "time", TRACE_ERROR "u32:1 u64:0x401000 u64:$time str:cannot~decode", ROW_AUXTRACE_ERROR_TIME },
	{ RECORD_AUXTRACE_ERROR, "guest", TRACE_ERROR "u32:2 u64:0x401000 u64:$time char64:cannot~decode u32:0 u32:0", ROW_AUXTRACE_ERROR_GUEST },
	{ RECORD_THREAD_MAP, "", "u64:1 u64:$pid char16:demo" },
	{ RECORD_CPU_MAP, "all", "u16:0 u16:2 u16:0 u16:1", .fact = "{\"cpus\":[0,1]}" },
	{ RECORD_CPU_MAP, "all_range", "u16:2 u8:0 u8:0 u16:0 u16:1", ROW_CPU_MAP_RANGE, .fact = "{\"cpus\":[0,1]}" },
	{ RECORD_CPU_MAP, "any", "u16:0 u16:1 u16:0xffff pad", .fact = "{\"cpus\":[-1]}" },
	{ RECORD_CPU_MAP, "list", LIST_2_TO_5 "pad", CPUS_2_TO_5 },
	{ RECORD_CPU_MAP, "unpadded", LIST_2_TO_5, ROW_CPU_MAP_UNPADDED, CPUS_2_TO_5 },
	{ RECORD_CPU_MAP, "mask64", "u16:1 u16:1 u16:8 zero:4 u64:0x3c pad", CPUS_2_TO_5 },
	{ RECORD_CPU_MAP, "mask32", "u16:1 u16:1 u16:4 u32:0x3c pad", ROW_CPU_MAP_MASK32, CPUS_2_TO_5 },
	{ RECORD_CPU_MAP, "range", RANGE_2_TO_5, ROW_CPU_MAP_RANGE, CPUS_2_TO_5 },
	{ RECORD_STAT_CONFIG, "", "u64:3 " STAT_TERMS, .after = RECORD_CPU_MAP },
	{ RECORD_STAT_CONFIG, "level", "u64:4 " STAT_TERMS "u64:3 u64:0", ROW_STAT_CONFIG_LEVEL, .after = RECORD_CPU_MAP },
	{ RECORD_STAT, "", "u64:$id u32:0 u32:0 u64:1000 u64:2000 u64:2000", .after = RECORD_STAT_CONFIG },
	{ RECORD_STAT_ROUND, "", "u64:1 u64:2000", .after = RECORD_STAT },
	{ RECORD_EVENT_UPDATE, "name", "u64:2 u64:$id str:renamed" },
	{ RECORD_EVENT_UPDATE, "unit", "u64:0 u64:$id str:msec" },
	{ RECORD_EVENT_UPDATE, "scale", "u64:1 u64:$id u64:0x3ff0000000000000" },
	{ RECORD_EVENT_UPDATE, "cpus", "u64:3 u64:$id " LIST_2_TO_5 "pad" },
	{ RECORD_EVENT_UPDATE, "range", "u64:3 u64:$id " RANGE_2_TO_5, ROW_EVENT_UPDATE_RANGE },
	{ RECORD_TIME_CONV, "short", "u64:31 u64:715827882 u64:1000" },
	{ RECORD_TIME_CONV, "long", "u64:31 u64:715827882 u64:1000 u64:0 u64:0 u8:1 u8:0 zero:6", ROW_TIME_CONV_LONG },
	{ RECORD_FINISHED_INIT, "", "" },
	{ RECORD_BPF_METADATA, "", "char512:bpf_prog_demo u64:1 char64:version char256:1.0" },
	{ RECORD_SCHEDSTAT_CPU, "", "u64:$time u32:0 u16:17 u16:0 zero:48" },
	{ RECORD_SCHEDSTAT_DOMAIN, "", "u64:$time u32:0 u16:17 u16:0 zero:184" },
};

#define SIBLINGS "u32:1 text:0-1 u32:2 text:0 text:1 "
#define CORE_IDS "u32:0 u32:0 u32:1 u32:0 "
#define DOMAIN "u32:1 u32:0 text:MC text:3 text:0-1 "

static const struct specimen features[] = {
	{ FEATURE_TRACING_DATA, "", NULL },
	{ FEATURE_BUILD_ID, "", NULL, .usual = true },
	{ FEATURE_HOSTNAME, "", "text:demo-host", .usual = true },
	{ FEATURE_OSRELEASE, "", "text:0.0.0-demo", .usual = true },
	{ FEATURE_VERSION, "", NULL, .usual = true },
	{ FEATURE_ARCH, "", NULL, .usual = true },
	{ FEATURE_NRCPUS, "", "u32:2 u32:2", .usual = true },
	{ FEATURE_CPUDESC, "", "text:Demo~CPU", .usual = true },
	{ FEATURE_CPUID, "", "text:Demo,1,1,1", .usual = true },
	{ FEATURE_TOTAL_MEM, "", "u64:8388608", .usual = true },
	{ FEATURE_CMDLINE, "", "u32:4 text:perf text:record text:-g text:demo", .usual = true },
	{ FEATURE_EVENT_DESC, "", NULL, .usual = true },
	{ FEATURE_CPU_TOPOLOGY, "ids", SIBLINGS CORE_IDS, ROW_CPU_TOPOLOGY_IDS, .usual = true },
	{ FEATURE_CPU_TOPOLOGY, "siblings", SIBLINGS },
	{ FEATURE_CPU_TOPOLOGY, "dies", SIBLINGS CORE_IDS "u32:1 text:0-1 u32:0 u32:0", ROW_CPU_TOPOLOGY_DIES },
	{ FEATURE_NUMA_TOPOLOGY, "", "u32:1 u32:0 u64:8388608 u64:4194304 text:0-1", .usual = true },
	{ FEATURE_BRANCH_STACK, "", "" },
	{ FEATURE_PMU_MAPPINGS, "", "u32:2 u32:1 text:software u32:2 text:tracepoint", .usual = true },
	{ FEATURE_GROUP_DESC, "", "u32:1 text:{anon_group} u32:0 u32:$members" },
	{ FEATURE_AUXTRACE, "", "u64:0" },
	{ FEATURE_STAT, "", "" },
	{ FEATURE_CACHE, "", "u32:1 u32:1 u32:1 u32:64 u32:64 u32:8 text:Data text:32K text:0-1", .usual = true },
	{ FEATURE_SAMPLE_TIME, "", "u64:$start u64:$time", .usual = true },
	{ FEATURE_MEM_TOPOLOGY, "", "u64:1 u64:0x8000000 u64:1 u64:0 u64:64 u64:64 u64:0xffffffffffffffff", .usual = true },
	{ FEATURE_CLOCKID, "", "u64:1" },
	{ FEATURE_BPF_PROG_INFO, "", "u32:0", .usual = true },
	{ FEATURE_BPF_BTF, "", "u32:0", .usual = true },
	/* As perf stat record writes it; --compress writes the real one. */
	{ FEATURE_COMPRESSED, "zero", "zero:20" },
	{ FEATURE_CPU_PMU_CAPS, "", "u32:1 text:max_precise text:0", .usual = true },
	{ FEATURE_CLOCK_DATA, "", "u32:1 u32:1 u64:1700000000000000000 u64:$start" },
	{ FEATURE_HYBRID_TOPOLOGY, "", "u32:2 text:cpu_core text:0 text:cpu_atom text:1" },
	{ FEATURE_PMU_CAPS, "", "u32:1 u32:1 text:max_precise text:0 text:cpu_core", .usual = true },
	{ FEATURE_CPU_DOMAIN_INFO, "", "u32:17 u32:1 u32:0 " DOMAIN "u32:1 " DOMAIN },
	{ FEATURE_E_MACHINE, "", "u32:$machine u32:0", .usual = true },
	{ FEATURE_CLN_SIZE, "", "u32:64", .usual = true },
};
/* clang-format on */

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
	return find(records, COUNT_OF(records), type, layout);
}

const struct specimen *catalogue_feature(uint32_t id, const char *layout)
{
	return find(features, COUNT_OF(features), id, layout);
}

bool catalogue_find_record(const struct item_request *request, const struct specimen **found,
			   struct error *error)
{
	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (strcasecmp(request->name, record_name(type)) == 0 &&
		    (*found = catalogue_record(type, request->layout)))
			return true;
	return fail(error, "--record %s%s%s: no such record or layout; --list names them",
		    request->name, *request->layout ? ":" : "", request->layout);
}

bool catalogue_feature_id(const char *name, uint32_t *id, struct error *error)
{
	uint64_t number;

	if (isdigit((unsigned char)*name)) {
		bool ok = argument_number(name, "feature id", 1, FEATURE_BITS - 1, &number, error);

		*id = number;
		return ok;
	}
	for (*id = 1; *id < FEATURE_ID_END; ++*id)
		if (strcasecmp(name, feature_name(*id)) == 0)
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

void catalogue_print(void)
{
	for (size_t i = 0; i < COUNT_OF(records); i++)
		print_specimen("--record", record_name(records[i].number), records[i].layout);
	for (size_t i = 0; i < COUNT_OF(features); i++)
		print_specimen("--feature", feature_name(features[i].number), features[i].layout);
}
