/* Writes each record after a small header, and reads the records back in the same order. */
#include "generator/assemble/spool.h"

/* What comes before each record in the temporary file, which no other process reads. */
struct spool_entry {
	uint64_t record_size, payload_size;
	struct placement placement;
};

bool spool_open(struct spool *spool, struct progress *progress, struct error *error)
{
	*spool = (struct spool){ 0 };
	return sink_open_temporary(&spool->sink, progress, error);
}

void spool_close(struct spool *spool)
{
	if (spool->sink.name)
		sink_close(&spool->sink);
	window_free(&spool->window);
}

bool spool_put(struct spool *spool, struct cursor record, struct cursor payload,
	       struct placement placement, struct error *error)
{
	struct spool_entry entry = { record.left, payload.left, placement };

	return sink_put(&spool->sink, cursor_over(&entry, sizeof(entry), false), error) &&
	       sink_put(&spool->sink, record, error) && sink_put(&spool->sink, payload, error);
}

bool spool_rewind(struct spool *spool, bool big_endian, struct error *error)
{
	struct sink *sink = &spool->sink;

	spool->input = (struct input){ sink->fd, sink->name, sink->size, sink->progress };
	if (!sink_flush(sink, error))
		return false;
	return window_init(&spool->window, big_endian, 0, error);
}

bool spool_has_more(const struct spool *spool)
{
	return window_offset(&spool->window) < spool->input.size;
}

static bool fill(struct spool *spool, size_t wanted, struct error *error)
{
	return window_fill(&spool->window, &spool->input, wanted, UINT64_MAX, error);
}

bool spool_next(struct spool *spool, struct spooled_record *record, struct error *error)
{
	struct spool_entry entry;

	if (!fill(spool, sizeof(entry), error))
		return false;
	cursor_copy(&spool->window.unread, sizeof(entry), &entry);
	if (!fill(spool, entry.record_size, error))
		return false;
	record->bytes = cursor_take(&spool->window.unread, entry.record_size);
	record->placement = entry.placement;
	record->payload_size = entry.payload_size;
	return true;
}

bool spool_payload(struct spool *spool, uint64_t most, struct cursor *piece, struct error *error)
{
	struct cursor *unread = &spool->window.unread;

	if (!fill(spool, 1, error))
		return false;
	*piece = cursor_take(unread, unread->left < most ? unread->left : most);
	return true;
}
