#include "format/layouts/record.h"

#include "format/layouts/cpumap.h"

#define KIND(id, ...) [RECORD_##id] = { .name = #id, __VA_ARGS__ }

static const struct record_kind kinds[RECORD_TYPE_END] = {
	KIND(MMAP, .fixed = 32, .has_string = true),
	KIND(LOST, .fixed = 16),
	KIND(COMM, .fixed = 8, .has_string = true),
	KIND(EXIT, .fixed = 24),
	KIND(THROTTLE, .fixed = 24),
	KIND(UNTHROTTLE, .fixed = 24),
	KIND(FORK, .fixed = 24),
	KIND(READ, .fixed = 16),
	KIND(SAMPLE, .fixed = 0),
	KIND(MMAP2, .fixed = 64, .has_string = true),
	KIND(AUX, .fixed = 24),
	KIND(ITRACE_START, .fixed = 8),
	KIND(LOST_SAMPLES, .fixed = 8),
	KIND(SWITCH, .fixed = 0),
	KIND(SWITCH_CPU_WIDE, .fixed = 8),
	KIND(NAMESPACES, .fixed = 16, .element = 16),
	KIND(KSYMBOL, .fixed = 16, .has_string = true),
	KIND(BPF_EVENT, .fixed = 16),
	KIND(CGROUP, .fixed = 8, .has_string = true),
	KIND(TEXT_POKE, .fixed = 16),
	KIND(AUX_OUTPUT_HW_ID, .fixed = 8),
	KIND(CALLCHAIN_DEFERRED, .fixed = 16, .element = 8),
	KIND(ATTR, .fixed = ATTR_MIN_SIZE),
	KIND(EVENT_TYPE, .fixed = 8),
	KIND(TRACING_DATA, .fixed = 4, .legacy_size = true),
	KIND(BUILD_ID, .fixed = 28, .has_string = true, .legacy_size = true),
	KIND(FINISHED_ROUND, .fixed = 0),
	KIND(ID_INDEX, .fixed = 8, .element = 32),
	KIND(AUXTRACE_INFO, .fixed = 8),
	KIND(AUXTRACE, .fixed = 40),
	KIND(AUXTRACE_ERROR, .fixed = 33),
	KIND(THREAD_MAP, .fixed = 8, .element = 24),
	KIND(CPU_MAP, .fixed = 4, .legacy_size = true),
	KIND(STAT_CONFIG, .fixed = 8, .element = 16),
	KIND(STAT, .fixed = 40),
	KIND(STAT_ROUND, .fixed = 16),
	KIND(EVENT_UPDATE, .fixed = 16, .legacy_size = true),
	KIND(TIME_CONV, .fixed = 24),
	KIND(FEATURE, .fixed = 8, .legacy_size = true),
	KIND(COMPRESSED, .fixed = 0, .legacy_size = true),
	KIND(FINISHED_INIT, .fixed = 0),
	KIND(COMPRESSED2, .fixed = 8),
	KIND(BPF_METADATA, .fixed = 520, .element = 320),
	KIND(SCHEDSTAT_CPU, .fixed = 16),
	KIND(SCHEDSTAT_DOMAIN, .fixed = 16),
};

const struct record_kind *record_kind(uint32_t type)
{
	return type < RECORD_TYPE_END && kinds[type].name ? &kinds[type] : NULL;
}

const char *record_name(uint32_t type)
{
	if (record_kind(type))
		return kinds[type].name;
	return record_is_simpleperf(type) ? "simpleperf" : "unknown";
}

bool record_is_complete(uint32_t type, struct cursor body)
{
	const struct record_kind *kind = record_kind(type);
	struct cursor rest = cursor_from(body, kind->fixed);

	if (rest.overrun || (kind->has_string && !cursor_string(rest)))
		return false;
	if (kind->element)
		return cursor_skip_array(&rest, cursor_u64_at(body, kind->fixed - 8),
					 kind->element);
	if (type == RECORD_CPU_MAP)
		return cpumap_fits(body);
	return true;
}

bool record_may_be_unaligned(uint32_t type)
{
	return record_kind(type) ? kinds[type].legacy_size : record_is_simpleperf(type);
}

void record_begin(struct buffer *out, uint32_t type, uint16_t misc)
{
	out->size = 0;
	buffer_u32(out, type);
	buffer_u16(out, misc);
	buffer_u16(out, 0);
}

struct cursor record_end(struct buffer *out)
{
	struct cursor bytes = buffer_view(out);

	buffer_set_number(out, 6, 2, out->size);
	if (out->size > RECORD_MAX_SIZE)
		cursor_fail(&bytes);
	return bytes;
}
