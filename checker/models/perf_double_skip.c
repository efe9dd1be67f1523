/*
 * From 6.16 to 7.1, perf_session__process_event() returns the size of a record that it skips.
 * reader__read_event() and __perf_session__process_decomp_events() add that size to their offset a
 * second time, and parse whatever is there as the next header. This file works out where they land.
 */
#include "checker/models/perf.h"

#include "checker/models/reading.h"

void perf_skip_twice(struct model *model, const struct record *record)
{
	/* __perf_session__process_pipe_events() keeps no offset, and so is unharmed. */
	if (!record->wrapper && model->recording->mode == MODE_PIPE)
		return;
	perf_state_of(model)->overshoot = (struct overshoot){
		.bytes = record->size,
		.is_unpacked = record->wrapper,
		.start = record->place,
	};
	model->may_miss_records = true;
}

/* The size of reader__mmap()'s mapping: the whole file up to the end of its records. */
static uint64_t mapped_size(const struct recording *recording, uint32_t part)
{
	return part ? recording->parts[part].size : recording->data.offset + recording->data.size;
}

/* perf has landed inside `record`. Either it stops there, or it skips still further. */
static void land_inside(struct model *model, const struct record *record)
{
	struct overshoot *overshoot = &perf_state_of(model)->overshoot;
	struct cursor there = cursor_from(record->bytes, overshoot->bytes);
	struct record_header stray = record_header_read(&there);
	uint64_t room = mapped_size(model->recording, record->place.part) -
			(record->place.offset + overshoot->bytes) % PERF_PAGE_SIZE;
	/* How much of the unpacked data is left, which decides what perf does, is not known. */
	bool is_fetched = !there.overrun && !record->wrapper;
	bool is_skipped = is_fetched && perf_skips_type(model, stray.type) &&
			  !(record->bytes.big_endian && model_has(model, ROW_SWAP_OVERRUN));

	/* prefetch_event() rejects a size that exceeds the mapping. */
	if ((!there.overrun && stray.size < RECORD_HEADER_SIZE) ||
	    (is_fetched && stray.size > room) || (is_skipped && stray.size % 8))
		model_stop(model, OUTCOME_REFUSED, REASON_DOUBLE_SKIP, overshoot->start);
	else if (is_skipped)
		overshoot->bytes += 2 * (uint64_t)stray.size;
	else
		model_stop(model, OUTCOME_ERRATIC, REASON_DOUBLE_SKIP, overshoot->start);
}

static void miss(struct model *model, const struct record *record)
{
	struct overshoot *overshoot = &perf_state_of(model)->overshoot;

	if (record->type == RECORD_SAMPLE) {
		model->missed_samples += model_shows_sample(model, record->misc);
		model_lose(model, OUTCOME_PARTIAL, REASON_DOUBLE_SKIP, overshoot->start);
	} else if (record->type < RECORD_FIRST_USER) {
		overshoot->missed_side_band = true;
	} else if (release_knows_record(&model->release, record->type) &&
		   record->type != RECORD_FINISHED_ROUND && record->type != RECORD_FINISHED_INIT) {
		overshoot->missed_setup = true;
	}
}

/* perf has landed just where a record begins. */
static void resume(struct model *model)
{
	struct overshoot *overshoot = &perf_state_of(model)->overshoot;

	if (overshoot->missed_setup)
		model_stop(model, OUTCOME_ERRATIC, REASON_DOUBLE_SKIP, overshoot->start);
	else if (overshoot->missed_side_band)
		model_lose(model, OUTCOME_WRONG, REASON_DOUBLE_SKIP, overshoot->start);
	*overshoot = (struct overshoot){ 0 };
}

bool perf_misses_record(struct model *model, const struct record *record)
{
	struct overshoot *overshoot = &perf_state_of(model)->overshoot;
	uint64_t length = record->size + record->payload;

	/* What comes out of a compressed record that it has missed takes no room in the file. */
	if (record->wrapper && overshoot->missed_setup && !overshoot->is_unpacked) {
		miss(model, record);
		return true;
	}
	/* Each file of a directory has a reader of its own. */
	if (!overshoot->bytes || record->place.part != overshoot->start.part) {
		resume(model);
		return !model->running;
	}
	if (overshoot->is_unpacked && !record->wrapper) {
		/* The next buffer begins with a rest of the last whose size has underflowed. */
		if (record_is_compressed(record->type))
			model_stop(model, OUTCOME_ERRATIC, REASON_DOUBLE_SKIP, overshoot->start);
		return !model->running;
	}
	/* Behind damage, the next record is not known, so perf must stop in the bytes at hand. */
	while (model->running && (overshoot->bytes < length || !record->whole))
		land_inside(model, record);
	if (model->running) {
		overshoot->bytes -= length;
		miss(model, record);
	}
	return true;
}
