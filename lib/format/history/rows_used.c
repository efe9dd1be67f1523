#include "format/history/rows_used.h"

static void needs_value(struct needs *needs, enum row_kind kind, uint64_t value)
{
	for (size_t id = 0; id < ROW_COUNT; id++) {
		if (history[id].kind == kind && history[id].value == value) {
			needs->rows[id] = true;
			return;
		}
	}
	needs->future = true;
}

void needs_record(struct needs *needs, uint32_t type)
{
	needs_value(needs, KIND_RECORD, type);
}

void needs_feature(struct needs *needs, uint64_t id)
{
	needs_value(needs, KIND_FEATURE, id);
}

void needs_attr(struct needs *needs, const struct attr *attr)
{
	struct attr_bits bits = attr->bits;

	needs_value(needs, KIND_ATTR_SIZE, attr->size);
	for (size_t id = 0; id < ROW_COUNT; id++) {
		const uint64_t *word = attr_bits_word(&bits, history[id].kind);

		if (word && *word & history[id].value)
			needs->rows[id] = true;
	}
	if (attr->reserved || attr_bits_any(attr_unknown_bits(attr, release_reference())))
		needs->future = true;
}

const char *needs_oldest(const struct needs *needs)
{
	const char *oldest = history[ROW_RECORD_SAMPLE].first;

	for (size_t id = 0; id < ROW_COUNT; id++)
		if (needs->rows[id] && version_compare(history[id].first, oldest) > 0)
			oldest = history[id].first;
	return oldest;
}
