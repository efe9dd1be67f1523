#include "checker/models/perf_header.h"

enum { UNPACK_SIZE_UNIT = 4096 };

static void refuse_at(struct model *model, enum cause cause, uint64_t offset)
{
	model_stop(model, OUTCOME_REFUSED, cause, (struct place){ 0, offset });
}

/* perf checks the copy in EVENT_DESC, and only as much of it as its own struct holds. */
static bool dislikes_described_attrs(const struct model *model)
{
	const struct attr *attr = &model->recording->facts.described;
	struct attr_bits unknown = attr_unknown_bits(attr, &model->release);

	if (model_has(model, ROW_READ_LOST_ACCEPTED))
		unknown.read_format &= ~(uint64_t)READ_LOST;
	return model_has(model, ROW_ATTR_CHECK) && (attr->reserved || attr_bits_any(unknown));
}

/* Why the feature's parser fails, if it does. */
static enum cause feature_failure(const struct model *model, const struct feature *feature)
{
	const struct recording *recording = model->recording;
	uint32_t unpack_size = recording->facts.unpack_size;

	if (feature->health == HEALTH_OUTSIDE)
		return CAUSE_CUT_FEATURES;
	/* These two parsers give up quietly. */
	if (feature->id == FEATURE_BUILD_ID || feature->id == FEATURE_EVENT_DESC)
		return CAUSE_NONE;
	if (feature->health != HEALTH_SOUND)
		return feature->health == HEALTH_EMPTY ? CAUSE_EMPTY_FEATURE : CAUSE_BAD_FEATURE;
	switch (feature->id) {
	case FEATURE_CPU_TOPOLOGY:
	case FEATURE_CPU_DOMAIN_INFO:
		return model_has(model, ROW_FEATURE_BOUNDS) && !model->has_cpu_count
			       ? CAUSE_NO_NRCPUS
			       : CAUSE_NONE;
	case FEATURE_DIR_FORMAT:
		return recording->mode == MODE_DIR ? CAUSE_NONE : CAUSE_DIRECTORY_PART;
	case FEATURE_COMPRESSED:
		return model_has(model, ROW_UNPACK_SIZE_CHECK) &&
				       (!unpack_size || unpack_size % UNPACK_SIZE_UNIT)
			       ? CAUSE_UNPACK_SIZE
			       : CAUSE_NONE;
	default:
		return CAUSE_NONE;
	}
}

static void learn_feature(struct model *model, const struct feature *feature)
{
	const struct feature_facts *facts = &model->recording->facts;

	if (feature->id == FEATURE_TRACING_DATA)
		model->has_tracing_data = true;
	else if (feature->id == FEATURE_NRCPUS)
		model->has_cpu_count = facts->cpus_available;
	else if (feature->id == FEATURE_DIR_FORMAT)
		model->directory_version = facts->directory_version;
	else if (feature->id == FEATURE_COMPRESSED)
		model->unpack_size = facts->unpack_size;
	else if (feature->id == FEATURE_EVENT_DESC && dislikes_described_attrs(model))
		model_warn(model, NOTICE_UPDATE, CAUSE_UNKNOWN_ATTR_BITS);
}

/* Whether the outcome or the notice depends on reaching this feature. */
static bool feature_matters(const struct model *model, uint64_t id)
{
	return id == FEATURE_DIR_FORMAT ||
	       (id == FEATURE_EVENT_DESC && dislikes_described_attrs(model)) ||
	       (id == FEATURE_COMPRESSED && model_has(model, ROW_ZSTD) &&
		model->recording->facts.unpack_size);
}

/* Whether perf then refuses or crashes depends on where its parser gave up. */
static bool is_half_of_tracing_data(const struct model *model, const struct feature *feature)
{
	return feature->id == FEATURE_TRACING_DATA && feature->health == HEALTH_OUTSIDE &&
	       feature->section.offset < model->recording->input.size &&
	       model_has(model, ROW_TRACEEVENT);
}

static void read_feature_sections(struct model *model)
{
	const struct recording *recording = model->recording;
	/* A section whose parser ran on into the next one, and may or may not have failed there. */
	const struct feature *overran = NULL;

	/* perf finds a swapped bitmap's word size by this bit, and drops them all without it. */
	if (recording->big_endian && !recording->facts.seen[FEATURE_HOSTNAME] &&
	    !findings_have(&recording->findings, CAUSE_CUT_FEATURES))
		return;
	for (size_t i = 0; i < recording->feature_count; i++) {
		const struct feature *feature = &recording->features[i];

		if (!release_knows_feature(&model->release, feature->id)) {
			model_skip(model, &model->skipped_features, feature->id,
				   CAUSE_UNKNOWN_FEATURE);
			continue;
		}
		if (overran && feature_matters(model, feature->id)) {
			model_stop(model, OUTCOME_ERRATIC, feature_failure(model, overran),
				   (struct place){ 0, overran->section.offset });
			return;
		}
		enum cause failure = feature_failure(model, feature);

		if (!failure) {
			learn_feature(model, feature);
		} else if (model_has(model, ROW_FEATURE_FATAL)) {
			refuse_at(model, failure, feature->section.offset);
			return;
		} else if (is_half_of_tracing_data(model, feature)) {
			model_stop(model, OUTCOME_ERRATIC, failure,
				   (struct place){ 0, feature->section.offset });
			return;
		} else if ((failure == CAUSE_EMPTY_FEATURE || failure == CAUSE_BAD_FEATURE) &&
			   !model_has(model, ROW_FEATURE_BOUNDS)) {
			overran = feature;
		} else {
			/* The features after it go unread, and the file is accepted. */
			if (failure == CAUSE_DIRECTORY_PART)
				model_warn(model, NOTICE_OTHER, failure);
			return;
		}
	}
}

static void open_directory(struct model *model)
{
	const struct recording *recording = model->recording;

	if ((recording->mode == MODE_DIR && !model_has(model, ROW_DIR_DATA_FILE)) ||
	    model->directory_version > 1)
		refuse_at(model, CAUSE_DIRECTORY_VERSION, 0);
	else if (model->directory_version && recording->part_count == 1)
		refuse_at(model, CAUSE_DIRECTORY_PART, 0);
	else if (findings_have(&recording->findings, CAUSE_DIRECTORY_PART))
		model_lose(model, OUTCOME_PARTIAL, CAUSE_DIRECTORY_PART, (struct place){ 0 });
	model->drops_parts = recording->part_count > 1 &&
			     (!model->directory_version || !model_has(model, ROW_DIRECTORY));
}

static bool accepts_header(struct model *model)
{
	const struct recording *recording = model->recording;
	const struct findings *findings = &recording->findings;

	if (recording->through_pipe)
		refuse_at(model, CAUSE_FILE_IN_PIPE, 0);
	else if (findings_have(findings, CAUSE_SECTIONS_OVERLAP) &&
		 model_has(model, ROW_OVERLAP_CHECK))
		refuse_at(model, CAUSE_SECTIONS_OVERLAP,
			  findings->by_cause[CAUSE_SECTIONS_OVERLAP].places[0].offset);
	for (size_t i = 0; model->running && i < recording->events.count; i++)
		if (recording->events.list[i].attr.size > model->release.attr_size)
			refuse_at(model, CAUSE_ATTR_TOO_LARGE, recording->attrs_offset);
	if (model->running && findings_have(findings, CAUSE_UNFINISHED))
		refuse_at(model, CAUSE_UNFINISHED,
			  findings->by_cause[CAUSE_UNFINISHED].places[0].offset);
	return model->running;
}

static bool has_tracepoint(const struct events *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (events->list[i].attr.type == EVENT_TRACEPOINT)
			return true;
	return false;
}

void perf_open(struct model *model)
{
	const struct recording *recording = model->recording;

	model->has_all_ids = true;
	if (recording->mode == MODE_PIPE) {
		if (!recording->through_pipe && !model_has(model, ROW_PIPE_IN_FILE))
			refuse_at(model, CAUSE_PIPE_IN_FILE, 0);
		return;
	}
	model->next_feature = model->release.last_feature + 1;
	if (accepts_header(model))
		read_feature_sections(model);
	if (model->running && !model->has_tracing_data && model_has(model, ROW_TRACEEVENT) &&
	    has_tracepoint(&recording->events))
		refuse_at(model, CAUSE_NO_TRACING_DATA, recording->attrs_offset);
	if (model->running && !model->has_cpu_count && model_has(model, ROW_NRCPUS_WARNING))
		model_warn(model, NOTICE_OTHER, CAUSE_NO_NRCPUS);
	if (model->running)
		open_directory(model);
}

void perf_take_piped_feature(struct model *model, const struct record *record)
{
	const struct feature *feature = &model->recording->piped_feature;
	bool tolerant = model_has(model, ROW_ANY_END_MARKER);
	uint64_t id = feature->id, end = model->release.last_feature + 1;

	if (record->body.big_endian && !model_has(model, ROW_SWAP_ALL))
		id = __builtin_bswap64(id);
	if (tolerant)
		id = (uint32_t)id;
	if (!id) {
		model_stop(model, OUTCOME_REFUSED,
			   feature->id ? CAUSE_UNSWAPPED : CAUSE_UNKNOWN_FEATURE, record->place);
		return;
	}
	bool is_marker = !feature->section.size && id >= model->next_feature;

	if (id >= model->next_feature)
		model->next_feature = id + !is_marker < end ? id + !is_marker : end;
	if (!release_knows_feature(&model->release, id)) {
		if (tolerant && !is_marker)
			model_warn(model, NOTICE_OTHER, CAUSE_UNKNOWN_FEATURE);
		if (!is_marker)
			model_skip(model, &model->skipped_features, feature->id,
				   CAUSE_UNKNOWN_FEATURE);
		return;
	}
	enum cause failure = feature_failure(model, feature);

	if (!failure)
		learn_feature(model, feature);
	else if (!is_marker || !tolerant)
		model_stop(model, OUTCOME_REFUSED, is_marker ? CAUSE_END_MARKER : failure,
			   record->place);
	else if (id == FEATURE_CPU_DOMAIN_INFO || id == FEATURE_DIR_FORMAT)
		/* The failure is forgiven, but these parsers have already complained. */
		model_warn(model, NOTICE_OTHER, CAUSE_END_MARKER);
}
