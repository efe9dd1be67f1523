/*
 * Replays how tools/perf/util/header.c passes the features of a file or a pipe to their parsers,
 * and how trace_report() reads the tracing data. The parsers are in perf_feature_parsers.c.
 */
#include "checker/models/perf_feature_parsers.h"

/* An old process_group_desc() has formed some of the groups by the time that it fails. */
static bool has_counters_by_group(const struct model *model)
{
	const struct events *events = &model->recording->events;
	bool groups_are_wrong = model->recording->facts.flaws[FEATURE_GROUP_DESC] == FLAW_GROUPS;

	for (size_t i = 0; model_has(model, ROW_GROUP_BRANCH_COUNTERS) && i < events->count; i++)
		if (events->list[i].has_group_counters ||
		    (groups_are_wrong && events->list[i].layout.branch_counters))
			return true;
	return false;
}

/* Whether the outcome or the notice depends on reaching this feature. */
static bool feature_matters(const struct model *model, uint64_t id)
{
	switch (id) {
	case FEATURE_EVENT_DESC:
		return perf_fails_attr_check(model);
	case FEATURE_GROUP_DESC:
		return has_counters_by_group(model);
	case FEATURE_COMPRESSED:
		return model_has(model, ROW_ZSTD) && model->recording->facts.unpack_size;
	case FEATURE_BPF_PROG_INFO:
	case FEATURE_BPF_BTF:
		return model->recording->big_endian || perf_context_failure(model, id);
	default:
		return id == FEATURE_DIR_FORMAT;
	}
}

static bool fails_in_silence(enum feature_flaw flaw)
{
	return flaw == FLAW_VERSION_ZERO || flaw == FLAW_CPU_LIST || flaw == FLAW_GROUPS;
}

/*
 * An old perf_session__read_header() ignores the failure of a parser, so the file is accepted with
 * its later features unread.
 */
static void leave_features_unread(struct model *model, const struct feature *failed,
				  enum reason failure)
{
	/* The checks of counts and values each print an error. */
	bool is_checked = failure == REASON_IMPOSSIBLE_FEATURE || failure == REASON_FEATURE_LIMIT ||
			  failure == REASON_NO_NRCPUS;

	if (failure == REASON_DIRECTORY_PART || failure == REASON_BPF_INFO_TOO_LARGE ||
	    failure == REASON_NO_LIBBPF ||
	    (is_checked && model_has(model, ROW_FEATURE_BOUNDS) &&
	     !fails_in_silence(perf_flaw_of(model, failed))))
		model_warn(model, NOTICE_OTHER, failure);
	if (failed->id <= FEATURE_GROUP_DESC && has_counters_by_group(model))
		model_give_up(
			model,
			"branch counters in a file whose GROUP_DESC feature perf has not read",
			(struct place){ 0, failed->section.offset });
}

/* An old process_cpu_domain_info() indexes its arrays by whatever CPU and domain it reads. */
static bool overruns_domains(const struct model *model, const struct feature *feature)
{
	return feature->id == FEATURE_CPU_DOMAIN_INFO && !model_has(model, ROW_FEATURE_BOUNDS) &&
	       (feature->health == HEALTH_BROKEN || perf_flaw_of(model, feature) == FLAW_DOMAINS);
}

/*
 * 7.1 checks some counts against the section's size, with a message, and otherwise reads on beyond
 * the section. The model does not know which of a broken feature's counts is the wrong one.
 */
static bool may_fail_a_count_check(const struct model *model, const struct feature *feature)
{
	if (!model_has(model, ROW_FEATURE_BOUNDS) || model_has(model, ROW_SECTION_END) ||
	    (feature->health != HEALTH_BROKEN && feature->health != HEALTH_EMPTY))
		return false;
	for (const struct field *field = feature_kind(feature->id)->content->fields; field->name;
	     field++)
		if (field->role == ROLE_COUNT)
			return true;
	/* This one is counted by HEADER_NRCPUS. */
	return feature->id == FEATURE_CPU_DOMAIN_INFO;
}

/* Whether the parser of a broken section goes on with stray bytes, or with freed memory. */
static bool parser_is_erratic(const struct model *model, const struct feature *feature)
{
	const struct recording *recording = model->recording;
	bool is_broken = feature->health == HEALTH_BROKEN;

	switch (feature->id) {
	case FEATURE_TRACING_DATA:
		/*
		 * trace_report() reads on beyond the section. Once it has failed, an old perf looks
		 * for the events' formats in the tep_handle that it has freed.
		 */
		if (!model_has(model, ROW_TRACEEVENT))
			return false;
		if (feature->health == HEALTH_OUTSIDE)
			return !model_has(model, ROW_FEATURE_FATAL) &&
			       feature->section.offset < recording->input.size;
		return is_broken && recording->facts.tracing.reaches_formats;
	case FEATURE_EVENT_DESC:
		/* perf_attr_check() may then be shown anything, and ask for an update. */
		if (model_has(model, ROW_FEATURE_BOUNDS))
			return recording->big_endian &&
			       perf_flaw_of(model, feature) == FLAW_EVENT_DESC_SIZES;
		return is_broken && model_has(model, ROW_ATTR_CHECK);
	case FEATURE_CMDLINE:
	case FEATURE_BPF_PROG_INFO:
	case FEATURE_MEM_TOPOLOGY:
		return is_broken && !perf_parser_never_fails(model, feature->id) &&
		       !model_has(model, ROW_FEATURE_BOUNDS);
	default:
		/* An old parser frees as many entries as the count says, which can take minutes. */
		return perf_flaw_of(model, feature) == FLAW_HUGE_COUNT &&
		       !model_has(model, ROW_FEATURE_BOUNDS);
	}
}

/*
 * perf_header__process_sections() calls perf_file_section__process() for each feature, and stops
 * at the first that fails.
 */
void perf_read_feature_sections(struct model *model)
{
	const struct recording *recording = model->recording;
	/*
	 * Without bounds checks, the parser of a short section reads on into the next one. Whether
	 * it fails there, and so hides the later features, cannot be predicted.
	 */
	const struct feature *overran = NULL;

	/*
	 * perf_file_header__read() tells the word size of a swapped feature bitmap by the
	 * HEADER_HOSTNAME bit. Without that bit it discards the bitmap.
	 */
	if (recording->big_endian && !recording->facts.seen[FEATURE_HOSTNAME] &&
	    !findings_have(&recording->findings, CAUSE_CUT_FEATURES))
		return;
	for (size_t i = 0; model->running && i < recording->feature_count; i++) {
		const struct feature *feature = &recording->features[i];

		if (!release_knows_feature(&model->release, feature->id)) {
			model_skip_unknown_feature(model, feature->id);
			continue;
		}
		if (overran && feature_matters(model, feature->id)) {
			model_stop(model, OUTCOME_ERRATIC, perf_feature_failure(model, overran),
				   (struct place){ 0, overran->section.offset });
			return;
		}
		enum reason failure = perf_feature_failure(model, feature);

		if (parser_is_erratic(model, feature) || overruns_domains(model, feature)) {
			model_stop(model, OUTCOME_ERRATIC, failure ? failure : REASON_BAD_FEATURE,
				   (struct place){ 0, feature->section.offset });
		} else if (may_fail_a_count_check(model, feature)) {
			model_give_up(model,
				      "a corrupt feature with entry counts, which perf 7.1 checks "
				      "only in part",
				      (struct place){ 0, feature->section.offset });
		} else if (!failure) {
			perf_learn_feature(model, feature);
		} else if (model_has(model, ROW_FEATURE_FATAL)) {
			model_refuse_at(model, failure, feature->section.offset);
			return;
		} else if ((failure == REASON_EMPTY_FEATURE || failure == REASON_BAD_FEATURE) &&
			   !model_has(model, ROW_SECTION_END)) {
			overran = feature;
			/* process_auxtrace() checks the size itself, and says so. */
			if (feature->id == FEATURE_AUXTRACE)
				model_warn(model, NOTICE_OTHER, failure);
		} else {
			leave_features_unread(model, feature, failure);
			return;
		}
	}
}

/* The feat_id as the release sees it. One that accepts any end marker casts it to an int. */
static uint64_t piped_feature_id(const struct model *model, const struct record *record)
{
	uint64_t id = record->feature.id;

	if (record->body.big_endian && !model_has(model, ROW_SWAP_ALL))
		id = __builtin_bswap64(id);
	if (model_has(model, ROW_ANY_END_MARKER))
		id = (uint32_t)id;
	return id;
}

void perf_take_piped_feature(struct model *model, const struct record *record)
{
	const struct feature *feature = &record->feature;
	struct perf_state *perf = perf_state_of(model);
	bool accepts_any_marker = model_has(model, ROW_ANY_END_MARKER);
	uint64_t id = piped_feature_id(model, record);

	/* perf stat report has no handler for features. */
	if (model->command == COMMAND_STAT_REPORT)
		return;
	/* An old perf_event__process_feature() lets no higher id through. */
	bool skips_unknown = accepts_any_marker || (model->command == COMMAND_SCRIPT &&
						    model_has(model, ROW_SCRIPT_SKIPS_FEATURE));

	if (!skips_unknown && id > model->release.last_feature + 1) {
		model_stop(model, OUTCOME_REFUSED, REASON_HIGH_FEATURE_ID, record->place);
		return;
	}
	/* For HEADER_LAST_FEATURE itself, it calls what lies behind feat_ops[]. */
	if (!skips_unknown && id == model->release.last_feature + 1 &&
	    (model->command == COMMAND_SCRIPT || !model_has(model, ROW_END_MARKER))) {
		model_stop(model, OUTCOME_ERRATIC, REASON_HIGH_FEATURE_ID, record->place);
		return;
	}
	/* Zero is HEADER_RESERVED, and perf_event__process_feature() adds one to an int. */
	if (!id || (accepts_any_marker && id >= INT32_MAX)) {
		model_stop(model, OUTCOME_REFUSED,
			   feature->id ? REASON_UNSWAPPED : REASON_UNKNOWN_FEATURE, record->place);
		return;
	}
	/* A writer ends its features with an empty one whose id is its HEADER_LAST_FEATURE. */
	bool is_marker = !feature->section.size && id >= perf->next_feature;

	if (id >= perf->next_feature) {
		uint64_t next = is_marker ? id : id + 1;
		uint64_t own_marker = model->release.last_feature + 1;

		perf->next_feature = next < own_marker ? next : own_marker;
	}
	if (!release_knows_feature(&model->release, id)) {
		if (is_marker)
			return;
		if (accepts_any_marker)
			model_warn(model, NOTICE_OTHER, REASON_UNKNOWN_FEATURE);
		model_skip_unknown_feature(model, feature->id);
		return;
	}
	/* These parsers ignore the record, and read from descriptor 0. */
	if (id == FEATURE_TRACING_DATA || id == FEATURE_BUILD_ID || id == FEATURE_AUXTRACE) {
		model_give_up(model,
			      "a TRACING_DATA, BUILD_ID or AUXTRACE feature in a pipe, which perf "
			      "parses from standard input instead of from the record",
			      record->place);
		return;
	}
	/*
	 * The marker of an older writer has the id of a real feature, so that feature's parser
	 * runs.
	 */
	enum reason failure = perf_feature_failure(model, feature);

	if (overruns_domains(model, feature)) {
		model_stop(model, OUTCOME_ERRATIC, REASON_BAD_FEATURE, record->place);
	} else if (!failure) {
		perf_learn_feature(model, feature);
	} else if (perf_flaw_of(model, feature) == FLAW_EMPTY_STRING &&
		   !model_has(model, ROW_SECTION_END)) {
		/* An old do_read_string() accepts it, and returns an unterminated string. */
		model_stop(model, OUTCOME_ERRATIC, failure, record->place);
	} else if (!is_marker) {
		model_stop(model, OUTCOME_REFUSED, failure, record->place);
	} else if (!accepts_any_marker) {
		model_stop(model, OUTCOME_REFUSED, REASON_END_MARKER, record->place);
	} else if (id == FEATURE_CPU_DOMAIN_INFO || id == FEATURE_DIR_FORMAT ||
		   failure == REASON_NO_LIBBPF) {
		/* The failure is ignored, but these parsers have already printed an error. */
		model_warn(model, NOTICE_OTHER, REASON_END_MARKER);
	}
}

/* Replays perf_event__process_tracing_data(), which parses the payload straight from the input. */
void perf_take_tracing_data(struct model *model, const struct record *record)
{
	const struct feature *feature = &record->feature;
	uint64_t parsed_size = (model->recording->facts.tracing.size + 7) / 8 * 8;

	/* Without libtraceevent or in perf stat report, nothing consumes the payload. */
	if (!model_has(model, ROW_TRACEEVENT) || model->command == COMMAND_STAT_REPORT)
		model_stop(model, OUTCOME_ERRATIC, REASON_NO_TRACEEVENT, record->place);
	else if (model->recording->mode != MODE_PIPE)
		model_give_up(model, "a TRACING_DATA record outside a pipe", record->place);
	/* The bytes are counted in a static variable, so the second total cannot match. */
	else if (perf_state_of(model)->has_tracing_data)
		model_stop(model, OUTCOME_REFUSED, REASON_SECOND_TRACING_DATA, record->place);
	/* read_proc_kallsyms() steps over the text with lseek(), so the sizes cannot add up. */
	else if (model->recording->through_pipe && model->recording->facts.tracing.has_kallsyms)
		model_stop(model, OUTCOME_REFUSED, REASON_KALLSYMS_IN_PIPE, record->place);
	else if (feature->health == HEALTH_BROKEN || feature->health == HEALTH_EMPTY)
		model_stop(model, OUTCOME_REFUSED, REASON_BAD_FEATURE, record->place);
	else if (feature->health == HEALTH_SOUND)
		perf_learn_feature(model, feature);
	if (model->running && feature->health == HEALTH_SOUND && parsed_size != record->payload)
		model_stop(model, OUTCOME_REFUSED, REASON_BAD_FEATURE, record->place);
}
