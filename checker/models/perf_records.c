/* What a perf release does with each record, faults included, as `perf script` shows it. */
#include "checker/models/perf_header.h"
#include "format/read/inspect.h"

enum { PAGE = 4096, EVENT_TYPE_FULL_SIZE = 80, CPU_MAP_LEAST_SIZE = 16 };

static void stop(struct model *model, enum outcome outcome, enum cause cause,
		 const struct record *record)
{
	model_stop(model, outcome, cause, record->place);
}

static bool passes_alignment_check(const struct model *model, const struct record *record)
{
	return record->size % 8 == 0 || !model_has(model, ROW_ALIGNMENT_CHECK) ||
	       record->type == RECORD_TRACING_DATA || record->type == RECORD_FEATURE ||
	       record->type == RECORD_COMPRESSED;
}

static bool would_skip(const struct model *model, const struct record *record)
{
	return model_has(model, ROW_SKIP_UNKNOWN) && record->type > model->release.last_record &&
	       record->size % 8 == 0;
}

static void meet_unknown_type(struct model *model, const struct record *record)
{
	enum cause cause = unknown_type_cause(record->type);
	/* A plain pipe is read record by record; elsewhere the reader keeps an offset. */
	bool keeps_offset = record->wrapper || model->recording->mode != MODE_PIPE;

	if (record->bytes.big_endian && model_has(model, ROW_SWAP_OVERRUN) &&
	    record->type > model->release.last_record + 1) {
		stop(model, OUTCOME_ERRATIC, CAUSE_SWAP_OVERRUN, record);
	} else if (!would_skip(model, record)) {
		bool only_unaligned = model_has(model, ROW_SKIP_UNKNOWN) &&
				      record->type > model->release.last_record;

		stop(model, OUTCOME_REFUSED, only_unaligned ? CAUSE_UNALIGNED_SIZE : cause, record);
	} else {
		model_warn(model, NOTICE_UPDATE, cause);
		model_skip(model, &model->skipped_records, record->type, cause);
		if (record_is_compressed(record->type)) {
			model->drops_compressed = true;
			model_lose(model, OUTCOME_PARTIAL, cause, record->place);
		}
		if (model_has(model, ROW_DOUBLE_SKIP) && keeps_offset && !record->last)
			stop(model, OUTCOME_ERRATIC, CAUSE_DOUBLE_SKIP, record);
	}
}

/* perf maps the data at its stated size: the last page reads as zeros, the next one faults. */
static void run_off_mapped_file(struct model *model, const struct record *record)
{
	const struct recording *recording = model->recording;
	uint64_t mapped = (recording->input.size + PAGE - 1) / PAGE * PAGE;
	uint64_t missing = record->payload < INT64_MAX ? record->payload : INT64_MAX;
	uint64_t next = record->place.offset + record->size + missing;
	bool fails_first = record->size &&
			   (!release_knows_record(&model->release, record->type) ||
			    (record_is_compressed(record->type) && model_has(model, ROW_ZSTD)));

	if (fails_first)
		stop(model, OUTCOME_REFUSED, record->flaw, record);
	else if (record->place.part || next >= recording->data.offset + recording->data.size ||
		 record->bytes.left == RECORD_HEADER_SIZE - 1)
		stop(model, OUTCOME_ERRATIC, record->flaw, record);
	else
		stop(model, next + RECORD_HEADER_SIZE > mapped ? OUTCOME_CRASHED : OUTCOME_REFUSED,
		     record->flaw, record);
}

static void meet_damage(struct model *model, const struct record *record)
{
	bool is_pipe = model->recording->mode == MODE_PIPE;

	switch (record->flaw) {
	case CAUSE_CUT_RECORD:
	case CAUSE_CUT_RECORD_HEADER:
	case CAUSE_CUT_PAYLOAD:
		if (!is_pipe) {
			run_off_mapped_file(model, record);
			break;
		}
		/* A pipe that ends early counts as success, with a line only if a header had
		 * arrived. */
		if (record->flaw == CAUSE_CUT_RECORD)
			model_warn(model, NOTICE_OTHER, record->flaw);
		stop(model, record->flaw == CAUSE_CUT_PAYLOAD ? OUTCOME_REFUSED : OUTCOME_PARTIAL,
		     record->flaw, record);
		break;
	case CAUSE_CUT_COMPRESSED:
		model_lose(model, OUTCOME_PARTIAL, record->flaw, record->place);
		break;
	case CAUSE_TEXT_IN_STREAM:
		/* Two letters make a size of some kilobytes, which the stream may not have. */
		if (record->bytes.left < record->size) {
			model_warn(model, NOTICE_OTHER, record->flaw);
			stop(model, OUTCOME_COMPLETE, record->flaw, record);
		} else {
			stop(model, would_skip(model, record) ? OUTCOME_ERRATIC : OUTCOME_REFUSED,
			     record->flaw, record);
		}
		break;
	case CAUSE_RECORD_OVERRUNS_DATA:
		stop(model, OUTCOME_ERRATIC, record->flaw, record);
		break;
	default:
		stop(model, OUTCOME_REFUSED, record->flaw, record);
	}
}

static void take_compressed(struct model *model, const struct record *record)
{
	if (!model_has(model, ROW_ZSTD)) {
		model->drops_compressed = true;
		if (!model->cause)
			model->place = record->place;
		model_skip(model, &model->skipped_records, record->type, CAUSE_NO_ZSTD);
	} else if (record->type == RECORD_COMPRESSED2 && record->bytes.big_endian &&
		   !model_has(model, ROW_SWAP_ALL)) {
		stop(model, OUTCOME_ERRATIC, CAUSE_UNSWAPPED, record);
	} else if (!model->unpack_size) {
		stop(model, OUTCOME_REFUSED, CAUSE_UNPACK_SIZE, record);
	} else if (record->flaw) {
		stop(model, OUTCOME_REFUSED, record->flaw, record);
	} else if (record->continues && !model_has(model, ROW_SPLIT_RECORD)) {
		stop(model, OUTCOME_ERRATIC, CAUSE_SPLIT_RECORD, record);
	}
}

static bool is_too_short(const struct model *model, const struct record *record)
{
	if (record->flaw == CAUSE_SHORT_RECORD)
		return true;
	/* The check knows only today's form of these two. */
	return model_has(model, ROW_SIZE_CHECK) &&
	       ((record->type == RECORD_EVENT_TYPE && record->size < EVENT_TYPE_FULL_SIZE) ||
		(record->type == RECORD_CPU_MAP && record->size < CPU_MAP_LEAST_SIZE));
}

static void meet_short_record(struct model *model, const struct record *record)
{
	bool bad_count = record->body.left >= record_kind(record->type)->fixed;

	if (bad_count && (record->type == RECORD_ID_INDEX || (record->type == RECORD_THREAD_MAP &&
							      model_has(model, ROW_SIZE_CHECK)))) {
		stop(model, OUTCOME_REFUSED, CAUSE_SHORT_RECORD, record);
	} else if (model_has(model, ROW_SIZE_CHECK)) {
		model_warn(model, NOTICE_OTHER, CAUSE_SHORT_RECORD);
		model_skip(model, &model->skipped_records, record->type, CAUSE_SHORT_RECORD);
	} else {
		stop(model, OUTCOME_ERRATIC, CAUSE_SHORT_RECORD, record);
	}
}

static bool halves_differ(const struct record *record, enum sample_field field)
{
	int offset = sample_field_offset(&record->event->layout, field);

	return offset >= 0 &&
	       cursor_u32_at(record->body, offset) != cursor_u32_at(record->body, offset + 4);
}

static void take_sample(struct model *model, const struct record *record)
{
	enum sample_reading reading = model_contests(model, record->event)
					      ? model_read_sample(model, record)
					      : READS_RIGHT;
	bool swaps_halves = model_swaps_halves(model);

	/* It takes the first bytes of raw data for their length. */
	if (swaps_halves && sample_has(&record->event->layout, FIELD_RAW))
		stop(model, OUTCOME_ERRATIC, CAUSE_HALVES_SWAPPED, record);
	else if (reading == READS_PAST_END)
		stop(model, OUTCOME_REFUSED, CAUSE_UNKNOWN_SAMPLE_LAYOUT, record);
	else if (reading == READS_SHIFTED)
		model_lose(model, OUTCOME_WRONG, CAUSE_UNKNOWN_SAMPLE_LAYOUT, record->place);
	else if (swaps_halves &&
		 (halves_differ(record, FIELD_TID) || halves_differ(record, FIELD_CPU)))
		model_lose(model, OUTCOME_WRONG, CAUSE_HALVES_SWAPPED, record->place);
	else if (record->flaw == CAUSE_CPU_OUT_OF_RANGE && model_has(model, ROW_CPU_CLAMP))
		model_warn(model, NOTICE_OTHER, record->flaw);
}

static void take_attr(struct model *model, const struct record *record)
{
	bool finds_ids = model_has(model, ROW_PIPE_ATTR_SIZE) &&
			 (!record->body.big_endian || model_has(model, ROW_PIPE_ATTR_SWAP));

	if (finds_ids || !record->event || record->event->attr.size >= model->release.attr_size)
		return;
	model->has_all_ids = false;
	if (record->body.left < model->release.attr_size || model->recording->events.count > 1 ||
	    sample_has(&record->event->layout, FIELD_READ))
		stop(model, OUTCOME_ERRATIC, CAUSE_PIPE_ATTR_SIZE, record);
}

static void take_auxtrace_info(struct model *model, const struct record *record)
{
	uint32_t kind = cursor_u32_at(record->body, 0);
	bool needs_file = kind == AUXTRACE_INTEL_PT && !model_has(model, ROW_PT_IN_PIPE);

	model->has_aux_decoder = kind && kind <= AUXTRACE_LAST_KIND &&
				 !(needs_file && model->recording->mode == MODE_PIPE);
	if (!model->has_aux_decoder)
		stop(model, OUTCOME_REFUSED, CAUSE_AUX_UNDECODABLE, record);
}

static void take_known(struct model *model, const struct record *record)
{
	const struct recording *recording = model->recording;

	switch (record->type) {
	case RECORD_SAMPLE:
		take_sample(model, record);
		break;
	case RECORD_ATTR:
		take_attr(model, record);
		break;
	case RECORD_FEATURE:
		perf_take_piped_feature(model, record);
		break;
	case RECORD_KSYMBOL:
	case RECORD_BPF_EVENT:
		/* With several events, the unswapped id in the trailer names none of them. */
		if (recording->big_endian && !model_has(model, ROW_SWAP_ALL) &&
		    recording->events.count > 1)
			stop(model, OUTCOME_REFUSED, CAUSE_UNSWAPPED, record);
		break;
	case RECORD_ID_INDEX:
		if (!model->has_all_ids)
			stop(model, OUTCOME_REFUSED, CAUSE_PIPE_ATTR_SIZE, record);
		break;
	case RECORD_CPU_MAP:
		model->misread_cpus |= !cpumap_is_known(record->body, &model->release);
		break;
	case RECORD_STAT:
		if (model->misread_cpus)
			stop(model, OUTCOME_ERRATIC, CAUSE_CPU_MAP_MISREAD, record);
		else if (model_has(model, ROW_STAT_CPU_NUMBER) &&
			 inspect_stat_has_index(recording, record))
			stop(model, OUTCOME_REFUSED, CAUSE_STAT_CPU, record);
		break;
	case RECORD_TRACING_DATA:
		if (!model_has(model, ROW_TRACEEVENT))
			stop(model, OUTCOME_ERRATIC, CAUSE_NO_TRACEEVENT, record);
		break;
	case RECORD_AUXTRACE_INFO:
		take_auxtrace_info(model, record);
		break;
	case RECORD_AUXTRACE:
		if (!model->has_aux_decoder)
			stop(model, OUTCOME_REFUSED, CAUSE_AUX_UNDECODABLE, record);
		else if (recording->mode == MODE_PIPE && !recording->through_pipe &&
			 !model_has(model, ROW_PIPE_NO_SEEK))
			stop(model, OUTCOME_ERRATIC, CAUSE_SEEK_IN_PIPE, record);
		break;
	default:
		break;
	}
}

static void take_record(struct model *model, const struct record *record)
{
	if (!record->whole)
		meet_damage(model, record);
	else if (!passes_alignment_check(model, record))
		stop(model, OUTCOME_REFUSED, CAUSE_UNALIGNED_SIZE, record);
	else if (!release_knows_record(&model->release, record->type))
		meet_unknown_type(model, record);
	else if (record_is_compressed(record->type))
		take_compressed(model, record);
	else if (is_too_short(model, record))
		meet_short_record(model, record);
	else if (record->flaw == CAUSE_BAD_ATTR)
		stop(model, model_has(model, ROW_SIZE_CHECK) ? OUTCOME_REFUSED : OUTCOME_ERRATIC,
		     record->flaw, record);
	else if (record->flaw == CAUSE_BEFORE_ATTR && record->type == RECORD_SAMPLE)
		stop(model, OUTCOME_REFUSED, record->flaw, record);
	else if (record->flaw == CAUSE_BAD_SAMPLE || record->flaw == CAUSE_UNKNOWN_ID)
		stop(model, model->recording->events.count ? OUTCOME_REFUSED : OUTCOME_ERRATIC,
		     record->flaw, record);
	else
		take_known(model, record);
}

static void finish(struct model *model)
{
	if ((model->counts->records[RECORD_LOST] || model->counts->aux_gaps) &&
	    !model->drops_compressed && !model->drops_parts)
		model_warn(model, NOTICE_OTHER, CAUSE_RECORDER_LOST_DATA);
	if (model->unpack_size && !model->drops_compressed && !model->drops_parts &&
	    model->counts->largest_yield > model->unpack_size)
		model_stop(model, OUTCOME_ERRATIC, CAUSE_UNPACK_OVERFLOW,
			   (struct place){ 0, model->recording->data.offset });
}

const struct behaviour perf_behaviour = { perf_open, take_record, finish };
