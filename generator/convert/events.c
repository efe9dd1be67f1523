/* Rewrites the attrs to a size and to bits that the target knows. */
#include "generator/convert/steps.h"

#include <inttypes.h>
#include <stdlib.h>

static void clear_unknown_bits(struct attr *attr, const struct release *target)
{
	struct attr_bits known = target->bits;

	for (enum row_kind kind = KIND_FLAG; kind <= KIND_BRANCH_TYPE; kind++)
		*attr_bits_word(&attr->bits, kind) &= *attr_bits_word(&known, kind);
}

/* Chooses one size for all attrs, since a file's header states only one. */
static uint32_t common_attr_size(struct conversion *job)
{
	const struct events *events = &job->source->events;
	uint32_t largest = 0, used = 0;
	const char *remark = "";

	for (size_t i = 0; i < events->count; i++) {
		const struct attr *attr = &events->list[i].attr;

		if (attr->size > largest)
			largest = attr->size;
		if (attr->used_size > used)
			used = attr->used_size;
	}
	uint32_t size = (largest + 7) & ~7U;

	if (!events_have_one_attr_size(events))
		change_log_add(job->changes, "resized the attrs so that all have the same size");
	if (!job->target)
		return size;
	/* An old perf_event__process_attr() finds the ids only after an attr of its own size. */
	bool must_match = job->encoding.container.mode == MODE_PIPE &&
			  !release_has(job->target, ROW_PIPE_ATTR_SIZE);

	if (must_match || largest > job->target->attr_size)
		size = job->target->attr_size;
	if (used > size)
		remark = ", dropping settings that were in use";
	else if (size < largest)
		remark = " (only zeros were cut off)";
	if (size != largest)
		change_log_add(job->changes, "attr size %" PRIu32 " -> %" PRIu32 "%s", largest,
			       size, remark);
	return size;
}

/* Adds `event` to the description, with `attr` in place of its own. */
static bool add_event(struct description *description, const struct event *event,
		      const struct attr *attr, struct error *error)
{
	struct events *events = &description->events;
	SCOPED_BUFFER bytes = { .big_endian = description->big_endian };

	attr_write(attr, buffer_view(&event->attr_bytes), &bytes);
	if (bytes.failed || !events_add(events, buffer_view(&bytes), buffer_view(&event->ids)))
		return fail_memory(error);
	if (event->name)
		events->list[events->count - 1].name = strdup(event->name);
	return true;
}

static bool lacks_format(const struct conversion *job, const struct event *event)
{
	if (event->attr.type != EVENT_TRACEPOINT || job->records[RECORD_STAT])
		return false;
	if (!job->description.has_feature[FEATURE_TRACING_DATA] ||
	    job->health[FEATURE_TRACING_DATA] != HEALTH_SOUND)
		return true;
	/* A format that is oddly shaped may still be the one. */
	return !event->has_format && !job->source->facts.flaws[FEATURE_TRACING_DATA];
}

/* perf refuses a tracepoint whose format it lacks, but asks nothing of a raw event. */
static bool retype_tracepoint(struct conversion *job, const struct event *event, struct attr *attr,
			      struct error *error)
{
	if (!lacks_format(job, event))
		return true;
	attr->type = EVENT_RAW;
	return conversion_accept_loss(
		job, error,
		"there is no tracing data for tracepoint %" PRIu64
		"%s%.60s, so it has to become a raw event, and perf will not show its fields",
		attr->config, event->name ? ", " : "", event->name ? event->name : "");
}

/* Changes the attr to what the samples will hold, as far as that is not simply less. */
static void plan_values(const struct release *target, const struct event *event, struct attr *attr,
			struct sample_plan *plan)
{
	uint64_t *fields = &attr->bits.sample_type;

	if (event_reads_without_id(event)) {
		*fields &= ~BIT(FIELD_READ);
	} else if (event_counts_by_thread(event) && !release_has(target, ROW_THREAD_COUNTS)) {
		/* With inherit, a newer reader would still take the sums for each thread's own. */
		attr->bits.flags &= ~ATTR_FLAG(inherit);
		plan->sums_threads = true;
	}
	if (event->is_off_cpu && !release_has(target, ROW_OFF_CPU_RAW)) {
		*fields |= BIT(FIELD_PERIOD) | BIT(FIELD_CALLCHAIN);
		plan->copies_off_cpu = true;
	}
	if (*fields & ~target->bits.sample_type & BIT(FIELD_WEIGHT_STRUCT))
		*fields |= BIT(FIELD_WEIGHT);
	plan->merges_chains = attr_has_flag(attr, ATTR_FLAG(defer_callchain)) &&
			      !release_knows_record(target, RECORD_CALLCHAIN_DEFERRED);
}

static bool drops_fields(const struct event *event, const struct sample_layout *to)
{
	const struct sample_layout *from = &event->layout;

	if (from->fields & ~to->fields || from->read_each != to->read_each ||
	    attr_unknown_bits(&event->attr, release_reference()).sample_type)
		return true;
	if (from->simd != to->simd && (from->user_regs || from->intr_regs))
		return true;
	return sample_has(from, FIELD_BRANCH_STACK) &&
	       (from->branch_index != to->branch_index ||
		from->branch_counters != to->branch_counters);
}

static bool adapt_event(struct conversion *job, size_t index, struct attr *attr,
			struct attr_bits *cleared, struct attr_bits *added, struct error *error)
{
	const struct event *event = &job->source->events.list[index];
	struct sample_plan *plan = &job->sample_plans[index];
	struct event adapted = *event;

	if (event->samples && event->layout_uncertain)
		return refuse(error,
			      "the samples of %s have a layout that is newer than perfcompat; "
			      "please update your tool",
			      event->name ? event->name : "an event");
	plan_values(job->target, event, attr, plan);
	clear_unknown_bits(attr, job->target);
	for (enum row_kind kind = KIND_FLAG; kind <= KIND_BRANCH_TYPE; kind++) {
		uint64_t before = *attr_bits_word(&adapted.attr.bits, kind);
		uint64_t after = *attr_bits_word(&attr->bits, kind);

		*attr_bits_word(cleared, kind) |= before & ~after;
		*attr_bits_word(added, kind) |= after & ~before;
	}
	if (attr->reserved)
		change_log_add(job->changes, "cleared a reserved field in attr %zu", index);
	attr->reserved = 0;
	if (event->samples && attr_has_pmu_type(attr) &&
	    !release_has(job->target, ROW_SCRIPT_PMU_TYPES)) {
		change_log_add(job->changes,
			       "event %zu: type %" PRIu32
			       " -> raw, because perf script would otherwise omit its addresses",
			       index, attr->type);
		attr->type = EVENT_RAW;
	}
	adapted.attr = *attr;
	plan->layout = event_layout_for(&adapted, job->target);
	plan->drops_fields = drops_fields(event, &plan->layout);
	plan->is_rewritten = plan->drops_fields || plan->sums_threads || plan->merges_chains ||
			     plan->copies_off_cpu;
	return retype_tracepoint(job, event, attr, error);
}

static void note_bits(struct conversion *job, const char *verb, struct attr_bits bits)
{
	for (enum row_kind kind = KIND_FLAG; kind <= KIND_BRANCH_TYPE; kind++)
		if (*attr_bits_word(&bits, kind))
			change_log_add(job->changes, "%s %s bits %#" PRIx64 " in the attrs", verb,
				       row_kind_names[kind], *attr_bits_word(&bits, kind));
}

bool convert_events(struct conversion *job, struct error *error)
{
	const struct events *source = &job->source->events;
	const struct attr *described = &job->source->facts.described;
	uint32_t size = common_attr_size(job);
	struct attr_bits cleared = { 0 }, added = { 0 };

	job->sample_plans = calloc(source->count, sizeof(*job->sample_plans));
	if (!job->sample_plans)
		return fail_memory(error);
	for (size_t i = 0; i < source->count; i++) {
		const struct event *event = &source->list[i];
		struct attr attr = event->attr;

		if (job->target && !adapt_event(job, i, &attr, &cleared, &added, error))
			return false;
		attr.size = size;
		if (size != event->attr.size || attr.type != event->attr.type)
			job->attrs_changed = true;
		if (!add_event(&job->description, event, &attr, error))
			return false;
	}
	note_bits(job, "cleared", cleared);
	note_bits(job, "set", added);
	if (attr_bits_any(cleared) || attr_bits_any(added))
		job->attrs_changed = true;
	if (job->target && !job->attrs_changed &&
	    (described->reserved || attr_bits_any(attr_unknown_bits(described, job->target)))) {
		change_log_add(
			job->changes,
			"replaced the attrs in EVENT_DESC with copies of the events' own attrs");
		job->attrs_changed = true;
	}
	return true;
}
