#include "checker/counts.h"

#include "format/read/limits.h"

void tally_add(struct tally *tally, uint64_t key)
{
	uint64_t *count = tally->counts.count < LIMIT_NAMED_TYPES ? map_insert(&tally->counts, key)
								  : map_find(&tally->counts, key);

	++*(count ? count : &tally->others);
}

void census_free(struct census *census)
{
	map_free(&census->unknown_records.counts);
}

uint64_t census_lost_in(const struct record *record)
{
	if (record->type == RECORD_LOST)
		return cursor_u64_at(record->body, 8);
	return record->type == RECORD_LOST_SAMPLES ? cursor_u64_at(record->body, 0) : 0;
}

bool census_is_gap(const struct record *record)
{
	return record->type == RECORD_AUX && cursor_u64_at(record->body, 16) & AUX_TRUNCATED;
}

void census_count(struct census *census, const struct record *record)
{
	if (!record->whole)
		return;
	if (record->size % 8)
		finding_count(&census->odd_sized, record->place);
	if (record->place.offset % 8 && !record->wrapper)
		finding_count(&census->misaligned, record->place);
	if (!record_kind(record->type)) {
		tally_add(&census->unknown_records, record->type);
		return;
	}
	census->records[record->type]++;
	if (record->type == RECORD_SAMPLE)
		census->samples[record->wrapper != 0][record->place.part != 0]++;
	if (record->type == RECORD_FEATURE && record->body.left == 8)
		census->end_marker = cursor_u64_at(record->body, 0);
	census->lost += census_lost_in(record);
	census->aux_gaps += census_is_gap(record);
}

uint64_t census_samples(const struct census *census)
{
	return census->records[RECORD_SAMPLE];
}

const char *census_compression(const struct census *census)
{
	if (census->records[RECORD_COMPRESSED2])
		return "aligned";
	return census->records[RECORD_COMPRESSED] ? "unaligned" : "none";
}

struct needs census_needs(const struct census *census, const struct recording *recording)
{
	struct needs needs = { .future = census->unknown_records.counts.count };

	for (uint32_t type = 0; type < RECORD_TYPE_END; type++)
		if (census->records[type])
			needs_record(&needs, type);
	for (uint64_t id = 0; id < FEATURE_BITS; id++)
		if (recording->facts.seen[id])
			needs_feature(&needs, id);
	if (census->end_marker > 1)
		needs_feature(&needs, census->end_marker - 1);
	for (size_t i = 0; i < recording->events.count; i++)
		needs_attr(&needs, &recording->events.list[i].attr);
	return needs;
}

bool census_is_simpleperf(const struct census *census, const struct recording *recording)
{
	for (unsigned int i = 0; i < SIMPLEPERF_RANGE; i++)
		if (recording->facts.seen[SIMPLEPERF_FIRST_FEATURE + i] ||
		    map_find(&census->unknown_records.counts, SIMPLEPERF_FIRST_RECORD + i))
			return true;
	return false;
}
