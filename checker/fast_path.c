/*
 * Makes every check that inspect_record() makes on these records. A fuzzer verifies that the two
 * agree.
 */
#include "checker/fast_path.h"

#include "checker/models/model.h"
#include "format/read/inspect.h"

void routes_find_shapes(struct routes *routes)
{
	for (uint32_t type = 0; type < RECORD_FIRST_USER; type++)
		if (record_kind(type) && type != RECORD_SAMPLE)
			routes->shapes[type] = layout_plain_shape(record_kind(type)->body);
}

static inline bool is_plain_header(struct record_header header)
{
	return header.type - 1 < RECORD_TYPE_END && header.size % 8 == 0 && header.size;
}

static inline bool take_sample(const struct routes *routes, const struct events *events,
			       uint32_t cpus, struct record_header header, struct cursor body)
{
	struct event *event = events_for_sample(events, body);

	if (!event || misc_is_guest(header.misc))
		return false;
	if (routes->any_event_is_slow && routes->paths[events_index_of(events, event)] != PATH_FAST)
		return false;
	if (!sample_fits(&event->layout, body) || !inspect_cpu_in_range(event, body, cpus))
		return false;
	event->samples++;
	return true;
}

/* perf calls the kernel's other records, such as MMAP2, COMM and FORK, the side band. */
static inline bool take_side_band(const struct routes *routes, const struct events *events,
				  struct record_header header, struct cursor body,
				  struct counts *counts)
{
	if (header.type >= RECORD_FIRST_USER || routes->wanted_types[header.type])
		return false;
	struct plain_shape shape = routes->shapes[header.type];
	const struct event *event = events_for_trailer(events, body);

	if (!shape.is_plain || !event || body.left < event->layout.trailer_size)
		return false;
	return plain_shape_fits(shape, body) && counts_add_plain(counts, event, header, body);
}

/* Returns the number of records that it has consumed, and adds those that are samples. */
static inline uint64_t consume_in_order(const struct routes *routes,
					const struct recording *recording, struct cursor *buffered,
					bool big_endian, struct counts *counts, uint64_t *samples)
{
	const struct events *events = &recording->events;
	uint32_t cpus = model_cpus_beyond_doubt(recording);
	struct cursor unread = cursor_over(buffered->at, buffered->left, big_endian);
	struct record_header header = record_header_read(&unread);
	uint64_t sample_count = 0, other_count = 0, consumed = 0;

	if (!is_plain_header(header))
		return 0;
	for (;;) {
		struct cursor body = cursor_take(&unread, header.size - RECORD_HEADER_SIZE);
		struct record_header next = record_header_read(&unread);

		/* Damage that shows in the next header may have begun in this record. */
		if (!is_plain_header(next) || header.size >= SUSPECT_RECORD_SIZE)
			break;
		if (header.type == RECORD_SAMPLE && take_sample(routes, events, cpus, header, body))
			sample_count++;
		else if (take_side_band(routes, events, header, body, counts))
			other_count++;
		else
			break;
		consumed += header.size;
		header = next;
	}
	cursor_skip(buffered, consumed);
	*samples = sample_count;
	return sample_count + other_count;
}

/*
 * This is flattened so that the cursors stay in registers, and so that each of the two copies of
 * the loop has a constant byte order.
 */
__attribute__((flatten)) void fast_path_run(const struct routes *routes, struct stream *stream,
					    struct counts *counts)
{
	struct cursor *buffered = stream_buffered(stream);
	bool misaligned = !stream->wrapper && window_offset(&stream->window) % 8;
	uint64_t records, samples = 0;

	/* The first few misaligned records take the slow path, which notes their offsets. */
	if (!buffered || (misaligned && counts->misaligned.count < FINDING_PLACES))
		return;
	if (buffered->big_endian)
		records = consume_in_order(routes, stream->recording, buffered, true, counts,
					   &samples);
	else
		records = consume_in_order(routes, stream->recording, buffered, false, counts,
					   &samples);
	counts->records[RECORD_SAMPLE] += samples;
	counts->samples[stream->wrapper != 0][stream->part != 0] += samples;
	if (misaligned)
		counts->misaligned.count += records;
}
