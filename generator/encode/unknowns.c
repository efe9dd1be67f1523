/* Builds the unknown records, and passes each to the encoder at the requested position. */
#include "generator/encode/unknowns.h"

#include <stdlib.h>

#include "format/layouts/record.h"

/* These bytes cannot pass for a record, so a reader that loses its place in them shows it. */
enum { FILLER = 0xa5 };

void unknowns_free(struct unknowns *unknowns)
{
	free(unknowns->written);
	buffer_free(&unknowns->trailer);
	buffer_free(&unknowns->record);
	buffer_free(&unknowns->wrapper);
}

static bool is_due(const struct unknowns *unknowns, size_t index, int64_t samples_before)
{
	const struct unknown_request *request = &unknowns->requests[index];
	uint64_t written = unknowns->written[index], planned = unknowns->planned_samples;

	if (written == request->count)
		return false;
	switch (request->position) {
	case AT_FIRST:
		return true;
	case AT_MIDDLE:
		return samples_before >= (int64_t)(planned / 2);
	case AT_SPREAD:
		return (double)samples_before >=
		       (double)planned * (double)(written + 1) / (double)(request->count + 1);
	default:
		return samples_before == AFTER_ALL;
	}
}

bool unknowns_are_due(const struct unknowns *unknowns, int64_t samples_before)
{
	for (size_t i = 0; i < unknowns->count; i++)
		if (is_due(unknowns, i, samples_before))
			return true;
	return false;
}

static bool put_record(struct unknowns *unknowns, const struct unknown_request *request,
		       uint64_t number, struct error *error)
{
	struct buffer *record = &unknowns->record;
	uint32_t type = request->type + (request->distinct ? number : 0);
	size_t body = request->size - RECORD_HEADER_SIZE;
	bool has_trailer = type < RECORD_FIRST_USER && body >= unknowns->trailer.size;

	record_begin(record, type, 0);
	buffer_fill(record, FILLER, body - (has_trailer ? unknowns->trailer.size : 0));
	if (has_trailer)
		buffer_append(record, buffer_view(&unknowns->trailer));
	record_end(record);
	buffer_fill(record, 0, request->beyond);
	return unknowns->emit(unknowns->context, request, buffer_view(record), error);
}

bool unknowns_put_due(struct unknowns *unknowns, int64_t samples_before, struct error *error)
{
	for (size_t i = 0; i < unknowns->count; i++) {
		const struct unknown_request *request = &unknowns->requests[i];

		for (; is_due(unknowns, i, samples_before); unknowns->written[i]++) {
			if (!unknowns_close_wrapper(unknowns, error))
				return false;
			if (request->wrap && samples_before != AFTER_ALL) {
				unknowns->wrapping = request;
				unknowns->wrap_left = request->wrap;
			} else if (!put_record(unknowns, request, unknowns->written[i], error)) {
				return false;
			}
		}
	}
	return true;
}

bool unknowns_close_wrapper(struct unknowns *unknowns, struct error *error)
{
	if (!unknowns->wrapper.size)
		return true;
	struct cursor record = record_end(&unknowns->wrapper);

	unknowns->wrapper.size = 0;
	return unknowns->emit(unknowns->context, unknowns->wrapping, record, error);
}

bool unknowns_wrap(struct unknowns *unknowns, struct cursor sample, struct error *error)
{
	struct buffer *wrapper = &unknowns->wrapper;

	if (wrapper->size + sample.left > RECORD_MAX_SIZE &&
	    !unknowns_close_wrapper(unknowns, error))
		return false;
	if (!wrapper->size)
		record_begin(wrapper, unknowns->wrapping->type, 0);
	buffer_append(wrapper, sample);
	unknowns->wrap_left--;
	if (unknowns->wrap_left)
		return true;
	if (!unknowns_close_wrapper(unknowns, error))
		return false;
	unknowns->wrapping = NULL;
	return true;
}

uint64_t unknowns_reserve(const struct unknowns *unknowns)
{
	uint64_t size = unknowns->wrapping ? unknowns->wrapper.size + RECORD_HEADER_SIZE : 0;

	for (size_t i = 0; i < unknowns->count; i++)
		size += (unknowns->requests[i].count - unknowns->written[i]) *
			(unknowns->requests[i].size + unknowns->requests[i].beyond);
	return size;
}
