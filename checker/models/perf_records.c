/*
 * Replays, bugs included, perf's handlers and byte-swap functions for the records that no other
 * file here covers, and perf_session__warn_about_errors(). The table at the end lists every record
 * type that has a rule; perf simply delivers the others.
 */
#include "checker/models/behaviours.h"
#include "checker/models/perf.h"
#include "format/layouts/mapping.h"

enum {
	NR_NAMESPACES = 7,
	/* The least that perf_event__too_small() accepts. */
	EVENT_TYPE_FULL_SIZE = RECORD_HEADER_SIZE + WIRE_SIZE(perf_trace_event_type),
};

/*
 * KSYMBOL and BPF_EVENT have no entry in an old perf_event__swap_ops[], so their trailers stay
 * unswapped. With several events, the id in it then names none of them.
 */
static void check_swapped(struct model *model, const struct record *record)
{
	if (record->body.big_endian && record->type != RECORD_TEXT_POKE &&
	    !model_has(model, ROW_SWAP_ALL) && model->recording->events.count > 1)
		model_stop(model, OUTCOME_REFUSED, REASON_UNSWAPPED, record->place);
}

/*
 * evsel__event_size() looks for the sample_id of these types right after their known content. If
 * the content has grown instead, it takes the new fields for an id and a CPU.
 */
static void check_sample_id_after_content(struct model *model, const struct record *record)
{
	const struct event *event = record->event;

	check_swapped(model, record);
	if (!model->running || !event || record->flaw)
		return;
	struct cursor known =
		record_without_inflation(record->type, record->body, event->layout.trailer_size);
	bool trailer_matters = model->recording->events.count > 1 ||
			       (event->cpu_offset >= 0 && model_has(model, ROW_CPU_CLAMP));

	if (model_has(model, ROW_INFLATED_SIZE) && known.left < record->body.left &&
	    trailer_matters)
		model_give_up(model,
			      "a KSYMBOL, BPF_EVENT or TEXT_POKE record that is longer than its "
			      "known fields",
			      record->place);
	/* An old machine__process_bpf_event_load() trusts the offsets in the program's arrays. */
	else if (record->type == RECORD_BPF_EVENT && !model_has(model, ROW_FEATURE_BOUNDS) &&
		 model->recording->facts.flaws[FEATURE_BPF_PROG_INFO] == FLAW_BPF_ARRAYS)
		model_give_up(model, "a BPF program whose arrays lie outside its data",
			      record->place);
}

/* __event_process_build_id() would make perf load the file as it does vmlinux. */
static bool calls_program_kernel(const struct mapping *file)
{
	if ((file->misc & MISC_CPUMODE_MASK) != MISC_KERNEL || file->path[0] != '/')
		return false;
	return !strstr(file->path, ".ko") && !strstr(file->path, "vmlinu");
}

/*
 * perf_event__build_id_swap() looks for a sample_id after the file name. It rounds the name's
 * length up to 8, though the name does not begin at a multiple of 8, and so is left with half a
 * word.
 */
static void take_build_id(struct model *model, const struct record *record)
{
	const struct events *events = &model->recording->events;
	struct cursor name = cursor_from(record->bytes, BUILD_ID_ENTRY_SIZE), entry = record->bytes;
	struct mapping file;

	if (!build_id_entry_read(&entry, &file))
		return;
	if (file.build_id.is_too_long)
		perf_meet_long_build_id(model, ROW_BUILD_ID_SIZE, record->place);
	else if (calls_program_kernel(&file))
		model_give_up(model, "a BUILD_ID record that marks a user program as kernel code",
			      record->place);
	if (!record->body.big_endian || !model_has(model, ROW_SWAP_ALL) || !events->count ||
	    !attr_has_flag(&events->list[0].attr, ATTR_FLAG(sample_id_all)))
		return;
	if (cursor_string(name) && name.left > (strlen(cursor_string(name)) + 8) / 8 * 8)
		model_warn(model, NOTICE_OTHER, REASON_BUILD_ID_SWAP);
}

/* machine__process_namespaces_event() compares their number with its NR_NAMESPACES. */
static void take_namespaces(struct model *model, const struct record *record)
{
	if (wire_get(record->body, RECORD_NAMESPACES, nr_namespaces) != NR_NAMESPACES)
		model_warn(model, NOTICE_OTHER, REASON_NAMESPACE_COUNT);
}

/*
 * An old perf_event__process_attr() or perf_event__hdr_attr_swap() looks for the ids after its own
 * struct perf_event_attr, not after attr.size bytes. It misses those of a smaller attr.
 */
static void take_attr(struct model *model, const struct record *record)
{
	bool finds_ids = model_has(model, ROW_PIPE_ATTR_SIZE) &&
			 (!record->body.big_endian || model_has(model, ROW_PIPE_ATTR_SWAP));

	if (finds_ids || !record->event || record->event->attr.size >= model->release.attr_size)
		return;
	perf_state_of(model)->missed_ids = REASON_PIPE_ATTR_SIZE;
	/* If it finds the ids, only the first few stay unswapped; see check_unswapped_ids(). */
	if (model_has(model, ROW_PIPE_ATTR_SIZE) && record->body.left >= model->release.attr_size &&
	    !sample_has(&record->event->layout, FIELD_READ))
		return;
	/*
	 * A single event without PERF_SAMPLE_READ needs no ids, as long as their count does not
	 * underflow.
	 */
	if (record->body.left < model->release.attr_size || model->recording->events.count > 1 ||
	    sample_has(&record->event->layout, FIELD_READ))
		model_stop(model, OUTCOME_ERRATIC, REASON_PIPE_ATTR_SIZE, record->place);
}

/* perf_event__too_small() knows only the full size, though old writers cut the name short. */
static void take_event_type(struct model *model, const struct record *record)
{
	if (model_has(model, ROW_SIZE_CHECK) && record->size < EVENT_TYPE_FULL_SIZE)
		perf_meet_short_record(model, record);
}

/* perf_event__process_id_index() fails on an id that it does not know. */
static void take_id_index(struct model *model, const struct record *record)
{
	uint64_t count = wire_get(record->body, RECORD_ID_INDEX, nr);
	struct cursor guests = wire_from(record->body, RECORD_ID_INDEX, entries);

	if (model->command == COMMAND_STAT_REPORT)
		return;
	if (perf_state_of(model)->missed_ids)
		model_stop(model, OUTCOME_REFUSED, perf_state_of(model)->missed_ids, record->place);
	cursor_skip_array(&guests, count, WIRE_SIZE(id_index_entry));
	for (; model_has(model, ROW_ID_INDEX_GUEST) && count && guests.left; count--)
		if (wire_get(cursor_take(&guests, WIRE_SIZE(id_index_entry_2)), id_index_entry_2,
			     machine_pid))
			perf_state_of(model)->has_guests = true;
}

/* Replays perf_session__warn_about_errors(), and the warning of perf_session__deliver_event(). */
static void warn_about_errors(struct model *model)
{
	const struct counts *counts = model->counts;
	uint64_t lost = counts->lost_samples;

	/* An older perf does not tell the samples that a BPF filter dropped from the lost ones. */
	if (!model_has(model, ROW_BPF_DROPS_APART))
		lost += counts->filtered_samples;
	uint64_t total = counts_samples(counts) + lost;

	if (counts->records[RECORD_LOST] || counts->aux_gaps || (double)lost > 0.05 * (double)total)
		model_warn(model, NOTICE_OTHER, REASON_RECORDER_LOST_DATA);
	if (counts->aux_collisions && model_has(model, ROW_AUX_COLLISION_WARNING))
		model_warn(model, NOTICE_OTHER, REASON_AUX_COLLISION);
	if (counts->map_timeouts)
		model_warn(model, NOTICE_OTHER, REASON_MAPS_TIMEOUT);
	perf_check_trailer_cpus(model);
}

/* evlist__event2evsel() fails for a record that has one of the ids which take_attr() missed. */
static void check_unswapped_ids(struct model *model)
{
	const struct counts *counts = model->counts;

	if (perf_state_of(model)->missed_ids == REASON_PIPE_ATTR_SIZE && counts->first_used_id &&
	    counts->first_used_id < model->release.attr_size)
		model_refuse_at(model, REASON_PIPE_ATTR_SIZE, model->recording->data.offset);
}

static void check_mapped_build_ids(struct model *model)
{
	const struct finding *too_long = &model->counts->long_build_ids;

	if (too_long->count)
		perf_meet_long_build_id(model, ROW_MMAP2_BUILD_ID, too_long->places[0]);
}

/* perf_data__open_dir() takes the files that it finds, and misses none. */
static void check_files(struct model *model)
{
	if (findings_have(&model->recording->findings, CAUSE_MISSING_FILE))
		model_lose(model, OUTCOME_PARTIAL, REASON_MISSING_FILE, (struct place){ 0 });
}

/*
 * perf_event__mmap2_swap() leaves prot as it is, and map__new() looks for /tmp/perf-PID.map only
 * if that has PROT_EXEC.
 */
static void check_jit_mappings(struct model *model)
{
	const struct finding *mappings = &model->counts->swapped_jit_mappings;

	if (mappings->count && counts_samples(model->counts))
		model_lose(model, OUTCOME_WRONG, REASON_JIT_UNSWAPPED, mappings->places[0]);
}

static void finish(struct model *model)
{
	static void (*const steps[])(struct model *) = {
		check_unswapped_ids, check_mapped_build_ids, perf_finish_aux,
		check_files,	     perf_finish_samples,    check_jit_mappings,
		warn_about_errors,   perf_finish_compressed,
	};

	/*
	 * The counts are of the whole recording, so they say nothing about a reader that saw only
	 * a part.
	 */
	if (model->drops_compressed || model->drops_parts)
		return;
	for (size_t i = 0; model->running && i < COUNT_OF(steps); i++)
		steps[i](model);
}

static const struct record_rule rules[RECORD_TYPE_END] = {
	[RECORD_NAMESPACES] = { take_namespaces },
	[RECORD_KSYMBOL] = { check_sample_id_after_content },
	[RECORD_BPF_EVENT] = { check_sample_id_after_content },
	[RECORD_TEXT_POKE] = { check_sample_id_after_content },
	[RECORD_ATTR] = { take_attr },
	[RECORD_EVENT_TYPE] = { take_event_type },
	[RECORD_TRACING_DATA] = { perf_take_tracing_data },
	[RECORD_BUILD_ID] = { take_build_id },
	[RECORD_ID_INDEX] = { take_id_index },
	[RECORD_AUXTRACE_INFO] = { perf_take_auxtrace_info },
	[RECORD_AUXTRACE] = { perf_take_auxtrace },
	[RECORD_AUXTRACE_ERROR] = { perf_take_auxtrace_error },
	[RECORD_THREAD_MAP] = { perf_take_thread_map },
	[RECORD_CPU_MAP] = { perf_take_cpu_map },
	[RECORD_STAT_CONFIG] = { perf_take_stat_config },
	[RECORD_STAT] = { perf_take_stat },
	[RECORD_STAT_ROUND] = { perf_take_stat_round },
	[RECORD_EVENT_UPDATE] = { perf_take_event_update },
	[RECORD_TIME_CONV] = { perf_take_time_conv },
	[RECORD_FEATURE] = { perf_take_piped_feature },
	[RECORD_COMPRESSED] = { perf_take_compressed },
	[RECORD_COMPRESSED2] = { perf_take_compressed },
};

const struct behaviour perf_behaviour = {
	.state_size = sizeof(struct perf_state),
	.open = perf_open,
	.meet_unusable_header = perf_meet_unusable_header,
	.misses = perf_misses_record,
	.admit = perf_admit,
	.rules = rules,
	.take_doubtful_sample = perf_take_doubtful_sample,
	.finish = finish,
	.hides_guests = true,
	.garbles_samples = perf_swaps_halves,
	.distort_identity = perf_distort_identity,
};
