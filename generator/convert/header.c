/* The attrs and features of a re-encoded recording. */
#include <inttypes.h>

#include "format/layouts/mapping.h"
#include "generator/convert/convert.h"

bool conversion_rewrites_samples(const struct conversion *job, const struct event *event)
{
	if (!job->target)
		return false;
	struct attr_bits unknown = attr_unknown_bits(&event->attr, job->target);

	return unknown.sample_type || unknown.branch_type & (BRANCH_HW_INDEX | BRANCH_COUNTERS) ||
	       (unknown.read_format && sample_has(&event->layout, FIELD_READ)) ||
	       (event->layout.simd && !release_has(job->target, ROW_SIMD_REGS) &&
		(event->attr.regs_user || event->attr.regs_intr));
}

static bool weigh_samples(struct conversion *job, const struct event *event, struct error *error)
{
	struct attr_bits unknown = attr_unknown_bits(&event->attr, job->target);
	const char *name = event->name ? event->name : "an event", *field = "SIMD registers";
	char loss[200];

	if (event->samples && event->layout_uncertain)
		return refuse(error,
			      "the samples of %s have a layout that is newer than perfcompat; "
			      "please update your tool",
			      name);
	if (!event->samples || !conversion_rewrites_samples(job, event))
		return true;
	if (unknown.sample_type)
		field = __builtin_ctzll(unknown.sample_type) < FIELD_COUNT
				? sample_field_names[__builtin_ctzll(unknown.sample_type)]
				: "a future field";
	else if (unknown.read_format && sample_has(&event->layout, FIELD_READ))
		field = "a lost count for each counter";
	else if (unknown.branch_type)
		field = "a branch index or branch counters";
	snprintf(loss, sizeof(loss),
		 "the samples of %.40s hold %s, which must be taken out for %.40s", name, field,
		 job->target->name);
	return conversion_accept_loss(job, loss, error);
}

static void clear_unknown_bits(struct attr *attr, const struct release *target,
			       struct attr_bits *cleared)
{
	struct attr_bits known = target->bits;

	for (enum row_kind kind = KIND_FLAG; kind <= KIND_BRANCH_TYPE; kind++) {
		uint64_t *word = attr_bits_word(&attr->bits, kind),
			 mask = *attr_bits_word(&known, kind);

		*attr_bits_word(cleared, kind) |= *word & ~mask;
		*word &= mask;
	}
	attr->reserved = 0;
}

/* A file gives every attr the same room. */
static uint32_t common_attr_size(struct conversion *job)
{
	const struct events *events = &job->source->events;
	uint32_t largest = 0, used = 0;

	for (size_t i = 0; i < events->count; i++) {
		largest = events->list[i].attr.size > largest ? events->list[i].attr.size : largest;
		used = events->list[i].attr.used_size > used ? events->list[i].attr.used_size
							     : used;
	}
	if (!job->target)
		return (largest + 7) & ~7U;
	/* An old reader finds the ids of a piped attr only if it has exactly its own size. */
	bool must_match = job->encoding.container.mode == MODE_PIPE &&
			  !release_has(job->target, ROW_PIPE_ATTR_SIZE);
	uint32_t size = must_match || largest > job->target->attr_size ? job->target->attr_size
								       : (largest + 7) & ~7U;

	if (size != largest)
		truth_change(job->truth, 0, "attr size %" PRIu32 " -> %" PRIu32 "%s", largest, size,
			     used > size      ? ", dropping settings that were in use"
			     : size < largest ? " (the rest was zeros)"
					      : "");
	return size;
}

static bool describe_events(struct conversion *job, bool *changed, struct error *error)
{
	const struct events *source = &job->source->events;
	struct events *events = &job->description.events;
	uint32_t size = common_attr_size(job);
	struct attr_bits cleared = { 0 };

	for (const struct event *event = source->list; event < source->list + source->count;
	     event++) {
		SCOPED_BUFFER bytes = { .big_endian = job->description.big_endian };
		struct attr attr = event->attr;

		if (job->target && !weigh_samples(job, event, error))
			return false;
		if (job->target)
			clear_unknown_bits(&attr, job->target, &cleared);
		*changed |= attr.size != size;
		attr.size = size;
		attr_write(&attr, buffer_view(&event->attr_bytes), &bytes);
		if (bytes.failed ||
		    !events_add(events, buffer_view(&bytes), buffer_view(&event->ids)))
			return fail_memory(error);
		events->list[events->count - 1].name = event->name ? strdup(event->name) : NULL;
	}
	for (enum row_kind kind = KIND_FLAG; kind <= KIND_BRANCH_TYPE; kind++)
		if (*attr_bits_word(&cleared, kind))
			truth_change(job->truth, 0, "cleared %s bits %#" PRIx64 " in the attrs",
				     row_kind_names[kind], *attr_bits_word(&cleared, kind));
	*changed |= attr_bits_any(cleared) ||
		    (job->target &&
		     attr_bits_any(attr_unknown_bits(&job->source->facts.described, job->target)));

	return true;
}

/* Why the feature must go, or NULL if it can stay. */
static const char *reason_to_drop(struct conversion *job, unsigned int id)
{
	struct feature_facts facts = { 0 };
	struct events no_events = { 0 };
	enum feature_health health =
		feature_read(id, buffer_view(&job->description.features[id]), &facts, &no_events);
	bool is_pipe = job->encoding.container.mode == MODE_PIPE;

	if (health != HEALTH_SOUND && id != FEATURE_BUILD_ID)
		return health == HEALTH_EMPTY ? "it is empty" : "it is broken";
	if (job->target && !release_knows_feature(job->target, id))
		return "the target does not know it";
	if (!is_pipe || id == FEATURE_TRACING_DATA || id == FEATURE_BUILD_ID)
		return NULL;
	if (job->target && !release_knows_record(job->target, RECORD_FEATURE))
		return "the target takes no features from a pipe";
	return writer_can_pipe_feature(&job->description, id) ? NULL : "a pipe cannot carry it";
}

/* Keeps the entries that parse, which finds those of perf 6.12.0 to 6.12.5 behind their stray
 * zeros. */
static void repair_build_ids(struct conversion *job)
{
	struct buffer *section = &job->description.features[FEATURE_BUILD_ID];
	SCOPED_BUFFER sound = { .big_endian = job->description.big_endian };
	struct cursor entries = buffer_view(section);
	struct mapping file;

	while (job->description.has_feature[FEATURE_BUILD_ID] && entries.left) {
		struct cursor start = entries;

		if (!cursor_u64_at(entries, 0))
			cursor_skip(&entries, BUILD_ID_ENTRY_SIZE);
		else if (build_id_entry_read(&entries, &file))
			buffer_append(&sound, cursor_take(&start, start.left - entries.left));
		else
			break;
	}
	if (sound.size != section->size)
		truth_change(job->truth, 0, "kept the sound entries of the build-id section");
	buffer_append(&sound, buffer_view(&job->build_ids));
	if (sound.size || job->description.has_feature[FEATURE_BUILD_ID])
		buffer_append(description_set_feature(&job->description, FEATURE_BUILD_ID),
			      buffer_view(&sound));
}

static void describe_features(struct conversion *job, bool events_changed)
{
	struct description *description = &job->description;

	/* The encoder and the writer make these anew. */
	if (description->has_feature[FEATURE_COMPRESSED] && !job->records[RECORD_COMPRESSED] &&
	    !job->records[RECORD_COMPRESSED2] && job->encoding.compression == COMPRESS_NONE)
		truth_change(job->truth, 0,
			     "dropped feature %d (COMPRESSED): nothing is compressed",
			     FEATURE_COMPRESSED);
	description->has_feature[FEATURE_COMPRESSED] =
		description->has_feature[FEATURE_DIR_FORMAT] = false;
	if (description->has_feature[FEATURE_AUXTRACE] || job->records[RECORD_AUXTRACE_INFO])
		buffer_u64(description_set_feature(description, FEATURE_AUXTRACE), 0);
	if (job->encoding.container.mode == MODE_PIPE)
		description->has_feature[FEATURE_AUXTRACE] = false;
	/* A pipe of perf stat leaves out the mark that a file needs. */
	if (job->records[RECORD_STAT] && !job->records[RECORD_SAMPLE] &&
	    job->encoding.container.mode != MODE_PIPE)
		description_set_feature(description, FEATURE_STAT);

	repair_build_ids(job);
	for (unsigned int id = 0; id < FEATURE_BITS; id++) {
		const char *reason = description->has_feature[id] ? reason_to_drop(job, id) : NULL;

		if (!reason)
			continue;
		description->has_feature[id] = false;
		truth_change(job->truth, 0, "dropped feature %u (%s): %s", id,
			     feature_name(id) ? feature_name(id) : "unknown", reason);
	}
	if (events_changed && description->has_feature[FEATURE_EVENT_DESC])
		feature_put_event_desc(description_set_feature(description, FEATURE_EVENT_DESC),
				       &description->events, 0);
	/* perf tells the word size of a big-endian feature bitmap by this feature's bit. */
	if (description->big_endian && !description->has_feature[FEATURE_HOSTNAME] &&
	    job->encoding.container.mode != MODE_PIPE) {
		feature_put_string(description_set_feature(description, FEATURE_HOSTNAME), "");
		truth_change(
			job->truth, 0,
			"added an empty HOSTNAME, without which perf ignores big-endian features");
	}
}

bool convert_header(struct conversion *job, struct error *error)
{
	bool events_changed = false;

	if (job->target && job->records[RECORD_CALLCHAIN_DEFERRED] &&
	    !release_knows_record(job->target, RECORD_CALLCHAIN_DEFERRED) &&
	    !conversion_accept_loss(job,
				    "the user frames of call chains lie in deferred records, which "
				    "the target cannot read",
				    error))
		return false;
	if (!describe_events(job, &events_changed, error))
		return false;
	describe_features(job, events_changed);
	if (job->encoding.container.mode != MODE_PIPE && !events_agree(&job->description.events) &&
	    !job->description.has_feature[FEATURE_STAT])
		return refuse(error, "%s, which a file does not allow",
			      causes[CAUSE_EVENTS_DISAGREE].meaning);
	return true;
}
