/*
 * Replays perf's decompression: perf_session__process_compressed_event() in tools/perf/util/tool.c,
 * and zstd_decompress_stream() in zstd.c.
 */
#include "checker/models/perf.h"

/* Replays perf_session__process_compressed_event(), which is a silent stub without zstd. */
void perf_take_compressed(struct model *model, const struct record *record)
{
	if (!model_has(model, ROW_ZSTD)) {
		model->drops_compressed = true;
		if (!model->reason)
			model->place = record->place;
		model_skip_record(model, record->type, REASON_NO_ZSTD);
	} else if (record->type == RECORD_COMPRESSED2 && record->bytes.big_endian &&
		   !model_has(model, ROW_SWAP_ALL)) {
		model_stop(model, OUTCOME_ERRATIC, REASON_UNSWAPPED, record->place);
	} else if (!perf_state_of(model)->unpack_size) {
		model_stop(model, OUTCOME_REFUSED, REASON_UNPACK_SIZE, record->place);
	} else if (record->flaw == CAUSE_COMPRESSED_SIZE &&
		   wire_get(record->body, RECORD_COMPRESSED2, data_size)) {
		/* zstd gets a part of the data, or the bytes that follow the record as well. */
		model_stop_at_flaw(model, OUTCOME_ERRATIC, record);
	} else if (record->flaw) {
		model_stop(model, OUTCOME_REFUSED, reason_of_flaw(record->flaw), record->place);
	} else if (record->continues && !model_has(model, ROW_SPLIT_RECORD)) {
		model_stop(model, OUTCOME_ERRATIC, REASON_SPLIT_RECORD, record->place);
	} else if (record->frames > 1 && !model_has(model, ROW_ZSTD_FRAMES)) {
		/*
		 * An old zstd_decompress_stream() advances both output.dst and output.pos after a
		 * frame. That leaves zeros behind it, which as a record's header are an error.
		 */
		model_stop(model, record->frame_ends_record ? OUTCOME_REFUSED : OUTCOME_ERRATIC,
			   REASON_ZSTD_FRAMES, record->place);
	}
}

void perf_finish_compressed(struct model *model)
{
	uint32_t unpack_size = perf_state_of(model)->unpack_size;

	/* zstd_decompress_stream() has only a buffer of the size that HEADER_COMPRESSED states. */
	if (unpack_size && model->counts->largest_yield > unpack_size)
		model_stop(model, OUTCOME_ERRATIC, REASON_UNPACK_OVERFLOW,
			   (struct place){ 0, model->recording->data.offset });
}
