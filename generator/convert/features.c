/*
 * Keeps the features that are valid, that the target knows, and that the output's mode can carry.
 */
#include "generator/convert/steps.h"

#include "format/write/feature_content.h"
#include "generator/encode/mode_change.h"

static const char *flaw_to_drop_for(const struct conversion *job, unsigned int id)
{
	enum feature_flaw flaw = id < FEATURE_ID_END ? job->source->facts.flaws[id] : FLAW_NONE;
	bool checks_bounds = job->target && release_has(job->target, ROW_FEATURE_BOUNDS);

	switch (job->health[id]) {
	case HEALTH_SOUND:
		break;
	case HEALTH_EMPTY:
		return "it is empty";
	case HEALTH_IMPOSSIBLE:
		return "it contradicts itself, the events or another feature";
	case HEALTH_NEWER:
		/* Only a target needs to understand it, and a bpf_prog_info can be cut. */
		if (!job->target || flaw == FLAW_NEWER_BPF_INFO)
			break;
		return "its version is newer than any release knows";
	default:
		return "it is corrupt";
	}
	if (checks_bounds && flaw == FLAW_MANY_ENTRIES)
		return "it has more entries than the target allows";
	return NULL;
}

/* The size of these two depends on HEADER_NRCPUS, which has been decided on before them. */
static bool lacks_cpu_count(const struct conversion *job, unsigned int id)
{
	if (id != FEATURE_CPU_TOPOLOGY && id != FEATURE_CPU_DOMAIN_INFO)
		return false;
	if (job->description.has_feature[FEATURE_NRCPUS])
		return false;
	return job->source->facts.seen[FEATURE_NRCPUS] ||
	       (job->target && release_has(job->target, ROW_FEATURE_BOUNDS));
}

/* Why the feature must go, or NULL if it can stay. */
static const char *reason_to_drop(const struct conversion *job, unsigned int id)
{
	bool is_pipe = job->encoding.container.mode == MODE_PIPE;

	if (id != FEATURE_BUILD_ID && flaw_to_drop_for(job, id))
		return flaw_to_drop_for(job, id);
	if (job->target && !release_knows_feature(job->target, id))
		return "the target does not know it";
	if (lacks_cpu_count(job, id))
		return "it cannot be read without NRCPUS";
	if (!is_pipe || id == FEATURE_TRACING_DATA || id == FEATURE_BUILD_ID)
		return NULL;
	if (job->target && !release_knows_record(job->target, RECORD_FEATURE))
		return "the target cannot read features from a pipe";
	return writer_can_pipe_feature(&job->description, id) ? NULL : "a pipe cannot carry it";
}

/* The encoder and the writer make these features anew. */
static void leave_to_encoder(struct conversion *job)
{
	struct description *description = &job->description;
	bool had_stat = description->has_feature[FEATURE_STAT];

	if (description->has_feature[FEATURE_COMPRESSED] && !job->records[RECORD_COMPRESSED] &&
	    !job->records[RECORD_COMPRESSED2] && job->encoding.compression == COMPRESS_NONE)
		mode_change_drop_feature(description, FEATURE_COMPRESSED, "nothing is compressed",
					 job->changes);
	description->has_feature[FEATURE_COMPRESSED] = false;
	description->has_feature[FEATURE_DIR_FORMAT] = false;
	if (description->has_feature[FEATURE_AUXTRACE]) {
		if (job->health[FEATURE_AUXTRACE] != HEALTH_SOUND)
			change_log_add(job->changes, "rebuilt the index of the AUXTRACE records");
		feature_put_empty_auxtrace_index(
			description_set_feature(description, FEATURE_AUXTRACE));
		job->health[FEATURE_AUXTRACE] = HEALTH_SOUND;
	}
	if (job->encoding.container.mode == MODE_PIPE)
		description->has_feature[FEATURE_AUXTRACE] = false;
	else
		mode_change_add_file_features(description, job->records);
	if (!had_stat && description->has_feature[FEATURE_STAT])
		change_log_add(job->changes,
			       "added feature %d (STAT), which marks a file of perf stat counters",
			       FEATURE_STAT);
}

static bool edit_features(struct conversion *job)
{
	const bool *has = job->description.has_feature;

	if (has[FEATURE_EVENT_DESC] && job->attrs_changed && !feature_edit_event_attrs(job))
		return false;
	if (!job->target)
		return true;
	if (has[FEATURE_CPU_TOPOLOGY] && !feature_edit_socket_ids(job))
		return false;
	if (has[FEATURE_BPF_PROG_INFO] && !feature_edit_bpf_infos(job))
		return false;
	return true;
}

/* The names before the damage in a HEADER_EVENT_DESC can still be read. */
static void keep_event_names(struct conversion *job)
{
	struct description *description = &job->description;

	if (!description->has_feature[FEATURE_EVENT_DESC] ||
	    job->health[FEATURE_EVENT_DESC] != HEALTH_BROKEN)
		return;
	for (size_t i = 0; i < description->events.count; i++)
		if (!description->events.list[i].name)
			return;
	feature_put_event_desc(description_set_feature(description, FEATURE_EVENT_DESC),
			       &description->events, 0);
	job->health[FEATURE_EVENT_DESC] = HEALTH_SOUND;
	change_log_add(job->changes, "rebuilt feature %d (EVENT_DESC), which was corrupt",
		       FEATURE_EVENT_DESC);
}

bool convert_features(struct conversion *job, struct error *error)
{
	struct description *description = &job->description;
	bool is_pipe = job->encoding.container.mode == MODE_PIPE;

	leave_to_encoder(job);
	keep_event_names(job);
	if (!build_ids_describe(job, error))
		return false;
	for (unsigned int id = 0; id < FEATURE_BITS; id++) {
		const char *reason = description->has_feature[id] ? reason_to_drop(job, id) : NULL;

		if (reason)
			mode_change_drop_feature(description, id, reason, job->changes);
	}
	if (!edit_features(job))
		return fail_memory(error);
	if (is_pipe)
		return true;
	mode_change_add_hostname(description, job->changes);
	if (!events_agree(&description->events) && !description->has_feature[FEATURE_STAT])
		return refuse(error, "%s; perf does not accept that in file mode",
			      causes[CAUSE_EVENTS_DISAGREE].meaning);
	return true;
}
