/* Replays the process_*() functions of tools/perf/util/header.c. */
#include "checker/models/perf_feature_parsers.h"

#include "format/read/feature_limits.h"

enum { UNPACK_SIZE_UNIT = 4096 };

/*
 * perf_attr_check() runs on the copies of the attrs in HEADER_EVENT_DESC, and sees only as much of
 * them as the release's own struct perf_event_attr holds.
 */
bool perf_fails_attr_check(const struct model *model)
{
	struct attr attr = model->recording->facts.described;

	if (!model_has(model, ROW_ATTR_CHECK))
		return false;
	/* perf_event__attr_swap() leaves this word as it is. */
	if (model->recording->big_endian)
		attr.bits.aux_action = __builtin_bswap32(attr.bits.aux_action);
	struct attr_bits unknown = attr_unknown_bits(&attr, &model->release);

	if (model_has(model, ROW_READ_LOST_ACCEPTED))
		unknown.read_format &= ~(uint64_t)READ_LOST;
	return attr.reserved || attr_bits_any(unknown);
}

enum feature_flaw perf_flaw_of(const struct model *model, const struct feature *feature)
{
	/* perf may leave a piped id unswapped or cut it to 32 bits, and so know a huge one. */
	if (feature->health == HEALTH_OUTSIDE || feature->id >= FEATURE_ID_END)
		return FLAW_NONE;
	return model->recording->facts.flaws[feature->id];
}

/* Why the feature's parser rejects one of its values, or REASON_NONE. */
static enum reason value_failure(const struct model *model, const struct feature *feature)
{
	bool checks_bounds = model_has(model, ROW_FEATURE_BOUNDS);

	switch (perf_flaw_of(model, feature)) {
	case FLAW_NEWER_VERSION:
		return REASON_FEATURE_VERSION;
	case FLAW_VERSION_ZERO:
	case FLAW_CPU_LIST:
	case FLAW_GROUPS:
		return REASON_IMPOSSIBLE_FEATURE;
	case FLAW_CPU_COUNTS:
	case FLAW_SIBLING_COUNT:
	case FLAW_DOMAINS:
		return checks_bounds ? REASON_IMPOSSIBLE_FEATURE : REASON_NONE;
	case FLAW_MANY_ENTRIES:
		return checks_bounds ? REASON_FEATURE_LIMIT : REASON_NONE;
	default:
		return REASON_NONE;
	}
}

static bool is_about_bpf(uint64_t id)
{
	return id == FEATURE_BPF_PROG_INFO || id == FEATURE_BPF_BTF;
}

static bool lacks_needed_libbpf(const struct model *model)
{
	return model_has(model, ROW_BPF_NEEDS_LIBBPF) && !model_has(model, ROW_LIBBPF);
}

bool perf_parser_never_fails(const struct model *model, uint64_t id)
{
	if (is_about_bpf(id) && !lacks_needed_libbpf(model))
		return model->recording->big_endian || !model_has(model, ROW_LIBBPF);
	if (id == FEATURE_TRACING_DATA)
		return !model_has(model, ROW_TRACEEVENT);
	return id == FEATURE_BUILD_ID || id == FEATURE_EVENT_DESC;
}

enum reason perf_context_failure(const struct model *model, uint64_t id)
{
	const struct feature_facts *facts = &model->recording->facts;
	const struct perf_state *perf = perf_state_of(model);
	bool checks_bounds = model_has(model, ROW_FEATURE_BOUNDS);

	switch (id) {
	case FEATURE_CPU_TOPOLOGY:
		/* process_cpu_topology() and process_cpu_domain_info() need HEADER_NRCPUS first. */
		if (checks_bounds && !perf->cpus_available)
			return REASON_NO_NRCPUS;
		return feature_socket_is_rejected(facts, &model->release) ? REASON_SOCKET_ID
									  : REASON_NONE;
	case FEATURE_CPU_DOMAIN_INFO:
		return checks_bounds && !perf->cpus_online ? REASON_NO_NRCPUS : REASON_NONE;
	case FEATURE_BPF_PROG_INFO:
		if (facts->bpf_info_size > feature_bpf_info_size_of(&model->release))
			return REASON_BPF_INFO_TOO_LARGE;
		return REASON_NONE;
	case FEATURE_DIR_FORMAT:
		/* process_dir_format() fails unless perf was given the directory. */
		return model->recording->mode == MODE_DIR ? REASON_NONE : REASON_DIRECTORY_PART;
	case FEATURE_COMPRESSED:
		/* process_compressed() wants a buffer of one or more whole pages. */
		if (model_has(model, ROW_UNPACK_SIZE_CHECK) &&
		    (!facts->unpack_size || facts->unpack_size % UNPACK_SIZE_UNIT))
			return REASON_UNPACK_SIZE;
		return REASON_NONE;
	default:
		return REASON_NONE;
	}
}

enum reason perf_feature_failure(const struct model *model, const struct feature *feature)
{
	if (feature->health == HEALTH_OUTSIDE)
		return REASON_CUT_FEATURES;
	if (perf_parser_never_fails(model, feature->id))
		return REASON_NONE;
	if (is_about_bpf(feature->id) && lacks_needed_libbpf(model))
		return REASON_NO_LIBBPF;
	if (feature->health == HEALTH_EMPTY)
		return REASON_EMPTY_FEATURE;
	if (feature->health == HEALTH_BROKEN)
		return REASON_BAD_FEATURE;
	enum reason failure = perf_context_failure(model, feature->id);

	return failure ? failure : value_failure(model, feature);
}

/* Names what the parser meets in the feature that the model cannot follow, or returns NULL. */
static const char *unmodelled_content(const struct model *model, const struct feature *feature)
{
	bool checks_bounds = model_has(model, ROW_FEATURE_BOUNDS);

	switch (perf_flaw_of(model, feature)) {
	case FLAW_HIGH_CPU:
		return "a NUMA node with CPUs numbered 2048 or higher";
	case FLAW_TRACING_TEXT:
		if (!model_has(model, ROW_TRACEEVENT))
			return NULL;
		return "tracing data whose text is not in the format that tracefs prints";
	case FLAW_LONG_BUILD_ID:
		return "a build-id entry that is too large for any path";
	case FLAW_CUT_BUILD_ID:
		if (model_has(model, ROW_SECTION_END))
			return NULL;
		return "a build-id section that ends inside an entry";
	case FLAW_CPU_COUNTS:
		if (checks_bounds || model->recording->facts.cpus_available <= PERF_MAX_NR_CPUS)
			return NULL;
		return "an NRCPUS value so large that perf may run out of memory";
	default:
		return NULL;
	}
}

/* What the parsers that succeed print all the same. */
static void warn_of_feature(struct model *model, const struct feature *feature)
{
	enum feature_flaw flaw = perf_flaw_of(model, feature);
	bool has_wild_sizes = flaw == FLAW_EVENT_DESC_SIZES || flaw == FLAW_SHORT_BUILD_ID;

	if (is_about_bpf(feature->id) && model->recording->big_endian &&
	    model_has(model, ROW_LIBBPF))
		model_warn(model, NOTICE_OTHER, REASON_BPF_BYTE_ORDER);
	/* Only a release that stops at the section's end checks for that size first. */
	if (flaw == FLAW_EMPTY_BUILD_ID && !model_has(model, ROW_SECTION_END))
		has_wild_sizes = true;
	if (has_wild_sizes && model_has(model, ROW_FEATURE_BOUNDS))
		model_warn(model, NOTICE_OTHER, REASON_BAD_FEATURE);
	else if (feature->id == FEATURE_EVENT_DESC && perf_fails_attr_check(model))
		model_warn(model, NOTICE_UPDATE, REASON_UNKNOWN_ATTR_BITS);
}

void perf_meet_long_build_id(struct model *model, enum row_id row, struct place place)
{
	if (model_has(model, row) && !model_has(model, ROW_SIZE_CHECK))
		model_stop(model, OUTCOME_ERRATIC, REASON_BUILD_ID_TOO_LONG, place);
}

void perf_learn_feature(struct model *model, const struct feature *feature)
{
	const struct feature_facts *facts = &model->recording->facts;
	struct perf_state *perf = perf_state_of(model);
	const char *unmodelled = unmodelled_content(model, feature);

	if (unmodelled)
		model_give_up(model, unmodelled, (struct place){ 0, feature->section.offset });
	else if (perf_flaw_of(model, feature) == FLAW_BUILD_ID_SIZE)
		perf_meet_long_build_id(model, ROW_BUILD_ID_SIZE,
					(struct place){ 0, feature->section.offset });
	warn_of_feature(model, feature);
	if (feature->id == FEATURE_TRACING_DATA) {
		perf->has_tracing_data = true;
	} else if (feature->id == FEATURE_NRCPUS) {
		perf->cpus_available = facts->cpus_available;
		perf->cpus_online = facts->cpus_online;
	} else if (feature->id == FEATURE_CPU_TOPOLOGY) {
		perf->has_cpu_ids = facts->has_cpu_ids;
	} else if (feature->id == FEATURE_DIR_FORMAT) {
		perf->directory_version = facts->directory_version;
	} else if (feature->id == FEATURE_COMPRESSED) {
		perf->unpack_size = facts->unpack_size;
	}
}
