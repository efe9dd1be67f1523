/* Finds the history row of each record type, feature and attr bit that a file holds. */
#include "format/history/rows_used.h"

#include "format/layouts/auxtrace_info.h"
#include "format/layouts/offsets.h"

/* Marks the row of this kind and value. If there is none, the file comes from a future release. */
static void rows_used_add_value(struct rows_used *used, enum row_kind kind, uint64_t value)
{
	for (size_t id = 0; id < ROW_COUNT; id++) {
		if (history[id].kind == kind && history[id].value == value) {
			used->rows[id] = true;
			return;
		}
	}
	used->future = true;
}

void rows_used_add_record(struct rows_used *used, uint32_t type)
{
	rows_used_add_value(used, KIND_RECORD, type);
}

void rows_used_add_feature(struct rows_used *used, uint64_t id)
{
	rows_used_add_value(used, KIND_FEATURE, id);
}

void rows_used_add_attr(struct rows_used *used, const struct attr *attr)
{
	struct attr_bits bits = attr->bits;

	rows_used_add_value(used, KIND_ATTR_SIZE, attr->size);
	for (size_t id = 0; id < ROW_COUNT; id++) {
		const uint64_t *word = attr_bits_word(&bits, history[id].kind);

		if (word && *word & history[id].value)
			used->rows[id] = true;
	}
	if (attr->reserved || attr_bits_any(attr_unknown_bits(attr, release_reference())))
		used->future = true;
}

void rows_used_add_event(struct rows_used *used, const struct event *event)
{
	rows_used_add_attr(used, &event->attr);
	/* Before then the kernel refused an inherited event with PERF_SAMPLE_READ. */
	if (event_counts_by_thread(event))
		used->rows[ROW_THREAD_COUNTS] = true;
	if (event->is_off_cpu)
		used->rows[ROW_OFF_CPU_RAW] = true;
}

static void add_auxtrace_info(struct rows_used *used, struct cursor body)
{
	uint32_t type = wire_get(body, RECORD_AUXTRACE_INFO, type);
	uint64_t version = auxtrace_info_version(body);

	if (version > 2)
		used->future = true;
	else if (type == AUXTRACE_CS_ETM && version)
		used->rows[version == 1 ? ROW_CS_ETM_V1 : ROW_CS_ETM_V2] = true;
	else if (type == AUXTRACE_ARM_SPE && version == 2)
		used->rows[ROW_ARM_SPE_V2] = true;
}

void rows_used_add_content(struct rows_used *used, uint32_t type, struct cursor body)
{
	if (type == RECORD_AUXTRACE_INFO)
		add_auxtrace_info(used, body);
	/* The "any CPU" of a per-thread counter can be no index into the CPU map. */
	if (type == RECORD_STAT && (int32_t)wire_get(body, RECORD_STAT, cpu) == -1)
		used->rows[ROW_STAT_CPU_WRITTEN] = true;
}

const char *rows_used_oldest_release(const struct rows_used *used)
{
	const char *oldest = history[ROW_RECORD_SAMPLE].first;

	for (size_t id = 0; id < ROW_COUNT; id++)
		if (used->rows[id] && history_compare_versions(history[id].first, oldest) > 0)
			oldest = history[id].first;
	return oldest;
}
