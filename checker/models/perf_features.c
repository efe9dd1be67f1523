/* Replays the process_*() functions of tools/perf/util/header.c, and their callers. */
#include "checker/models/perf_features.h"

#include "checker/models/perf_state.h"

enum { UNPACK_SIZE_UNIT = 4096 };

/*
 * perf_attr_check() runs on the copies of the attrs in HEADER_EVENT_DESC, and sees only as much of
 * them as the release's own struct perf_event_attr holds.
 */
static bool fails_attr_check(const struct model *model)
{
	const struct attr *attr = &model->recording->facts.described;
	struct attr_bits unknown = attr_unknown_bits(attr, &model->release);

	if (!model_has(model, ROW_ATTR_CHECK))
		return false;
	if (model_has(model, ROW_READ_LOST_ACCEPTED))
		unknown.read_format &= ~(uint64_t)READ_LOST;
	return attr->reserved || attr_bits_any(unknown);
}

/*
 * An old process_cpu_topology() takes a socket id above the number of CPUs for a sign of a newer
 * layout, except on the two architectures whose firmware was known to hand out such ids.
 */
static bool fails_socket_check(const struct model *model)
{
	const struct feature_facts *facts = &model->recording->facts;

	if (!model_has(model, ROW_SOCKET_ID_CHECK) ||
	    strncmp(facts->arch, "s390", strlen("s390")) == 0 ||
	    strncmp(facts->arch, "aarch64", strlen("aarch64")) == 0)
		return false;
	return facts->highest_socket_id > facts->cpus_available;
}

/* Why the feature's process_*() function in feat_ops[] fails, or REASON_NONE. */
static enum reason feature_failure(const struct model *model, const struct feature *feature)
{
	const struct recording *recording = model->recording;
	uint32_t unpack_size = recording->facts.unpack_size;

	if (feature->health == HEALTH_OUTSIDE)
		return REASON_CUT_FEATURES;
	/* process_build_id() and process_event_desc() return success even if they cannot parse. */
	if (feature->id == FEATURE_BUILD_ID || feature->id == FEATURE_EVENT_DESC)
		return REASON_NONE;
	if (feature->health == HEALTH_EMPTY)
		return REASON_EMPTY_FEATURE;
	if (feature->health == HEALTH_BROKEN)
		return REASON_BAD_FEATURE;
	switch (feature->id) {
	case FEATURE_CPU_TOPOLOGY:
	case FEATURE_CPU_DOMAIN_INFO:
		/* process_cpu_topology() and process_cpu_domain_info() need HEADER_NRCPUS first. */
		if (model_has(model, ROW_FEATURE_BOUNDS) && !perf_state_of(model)->has_cpu_count)
			return REASON_NO_NRCPUS;
		if (feature->id == FEATURE_CPU_TOPOLOGY && fails_socket_check(model))
			return REASON_SOCKET_ID;
		break;
	case FEATURE_DIR_FORMAT:
		/* process_dir_format() fails unless perf was given the directory. */
		if (recording->mode != MODE_DIR)
			return REASON_DIRECTORY_PART;
		break;
	case FEATURE_COMPRESSED:
		/* process_compressed() wants a buffer of one or more whole pages. */
		if (model_has(model, ROW_UNPACK_SIZE_CHECK) &&
		    (!unpack_size || unpack_size % UNPACK_SIZE_UNIT))
			return REASON_UNPACK_SIZE;
		break;
	default:
		break;
	}
	return REASON_NONE;
}

static void learn_feature(struct model *model, const struct feature *feature)
{
	const struct feature_facts *facts = &model->recording->facts;
	struct perf_state *perf = perf_state_of(model);

	if (feature->id == FEATURE_TRACING_DATA)
		perf->has_tracing_data = true;
	else if (feature->id == FEATURE_NRCPUS)
		perf->has_cpu_count = facts->cpus_available != 0;
	else if (feature->id == FEATURE_DIR_FORMAT)
		perf->directory_version = facts->directory_version;
	else if (feature->id == FEATURE_COMPRESSED)
		perf->unpack_size = facts->unpack_size;
	else if (feature->id == FEATURE_EVENT_DESC && fails_attr_check(model))
		model_warn(model, NOTICE_UPDATE, REASON_UNKNOWN_ATTR_BITS);
}

/* Whether the outcome or the notice depends on reaching this feature. */
static bool feature_matters(const struct model *model, uint64_t id)
{
	if (id == FEATURE_EVENT_DESC)
		return fails_attr_check(model);
	if (id == FEATURE_COMPRESSED)
		return model_has(model, ROW_ZSTD) && model->recording->facts.unpack_size;
	return id == FEATURE_DIR_FORMAT;
}

/*
 * If the file ends inside the tracing data, perf refuses it or crashes, depending on how far
 * trace_report() got.
 */
static bool ends_inside_tracing_data(const struct model *model, const struct feature *feature)
{
	return feature->id == FEATURE_TRACING_DATA && feature->health == HEALTH_OUTSIDE &&
	       feature->section.offset < model->recording->input.size &&
	       model_has(model, ROW_TRACEEVENT);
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
	for (size_t i = 0; i < recording->feature_count; i++) {
		const struct feature *feature = &recording->features[i];

		if (!release_knows_feature(&model->release, feature->id)) {
			model_skip_unknown_feature(model, feature->id);
			continue;
		}
		if (overran && feature_matters(model, feature->id)) {
			model_stop(model, OUTCOME_ERRATIC, feature_failure(model, overran),
				   (struct place){ 0, overran->section.offset });
			return;
		}
		enum reason failure = feature_failure(model, feature);

		if (!failure) {
			learn_feature(model, feature);
		} else if (model_has(model, ROW_FEATURE_FATAL)) {
			model_refuse_at(model, failure, feature->section.offset);
			return;
		} else if (ends_inside_tracing_data(model, feature)) {
			model_stop(model, OUTCOME_ERRATIC, failure,
				   (struct place){ 0, feature->section.offset });
			return;
		} else if ((failure == REASON_EMPTY_FEATURE || failure == REASON_BAD_FEATURE) &&
			   !model_has(model, ROW_FEATURE_BOUNDS)) {
			overran = feature;
		} else {
			/*
			 * perf_session__read_header() ignores the failure, so the file is accepted
			 * with its later features unread.
			 */
			if (failure == REASON_DIRECTORY_PART)
				model_warn(model, NOTICE_OTHER, failure);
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

	/* An old process_feature_event() of builtin-report.c lets no higher id through. */
	if (model->command == COMMAND_REPORT && !accepts_any_marker &&
	    id > model->release.last_feature + 1) {
		model_stop(model, OUTCOME_REFUSED, REASON_HIGH_FEATURE_ID, record->place);
		return;
	}
	/* Zero is HEADER_RESERVED. */
	if (!id) {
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
	/*
	 * The marker of an older writer has the id of a real feature, so that feature's parser
	 * runs.
	 */
	enum reason failure = feature_failure(model, feature);

	if (!failure) {
		learn_feature(model, feature);
	} else if (!is_marker) {
		model_stop(model, OUTCOME_REFUSED, failure, record->place);
	} else if (!accepts_any_marker) {
		model_stop(model, OUTCOME_REFUSED, REASON_END_MARKER, record->place);
	} else if (id == FEATURE_CPU_DOMAIN_INFO || id == FEATURE_DIR_FORMAT) {
		/* The failure is ignored, but these parsers have already printed an error. */
		model_warn(model, NOTICE_OTHER, REASON_END_MARKER);
	}
}
