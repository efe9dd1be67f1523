/*
 * Reads the recording twice. The first pass collects what may come later in the file than the
 * records that depend on it: events, build ids, deferred call chains, and whether counters give CPU
 * numbers or indexes. The second pass digests the records.
 */
#include "checker/values/values.h"

#include <stdlib.h>

#include "checker/values/sample_values.h"
#include "format/layouts/mapping.h"
#include "format/read/merge.h"
#include "support/scoped.h"

static void state_free(struct value_state *state)
{
	deferred_index_free(&state->deferred);
	deferred_part_free(&state->user);
	stat_meaning_free(&state->stat);
	map_free(&state->stated_ids);
	map_free(&state->mapped_ids);
	map_free(&state->counts);
	free(state->layouts);
}

static struct mapping read_mapping(const struct value_state *state, const struct record *record)
{
	struct mapping mapping = mapping_read(record->type, record->misc, record->body);

	if (!release_has(state->release, ROW_MMAP2_BUILD_ID))
		mapping.build_id.size = 0;
	return mapping;
}

/* Of several entries for one path, the last counts. */
static bool learn_entries(struct value_state *state, struct cursor entries)
{
	for (struct mapping file; entries.left;) {
		/* perf 6.12.0 to 6.12.5 wrote stray zeros after each entry. */
		if (!cursor_u64_at(entries, 0)) {
			cursor_skip(&entries, BUILD_ID_ENTRY_SIZE);
			continue;
		}
		if (!build_id_entry_read(&entries, &file))
			break;
		if (file.pid != HOST_KERNEL_ID)
			continue;
		uint64_t *id = map_insert(&state->stated_ids, mapping_path_key(file.path));

		if (!id)
			return false;
		*id = build_id_key(&file.build_id);
	}
	return true;
}

static bool learn_mapping(struct value_state *state, const struct record *record)
{
	struct mapping mapping = read_mapping(state, record);
	const char *name = mapping_file_name(mapping.path);

	if (!name || !mapping.build_id.size)
		return true;
	uint64_t *id = map_insert(&state->mapped_ids, mapping_path_key(name));

	if (id && !*id)
		*id = build_id_key(&mapping.build_id);
	return id != NULL;
}

static bool is_seen(const struct value_state *state, const struct record *record)
{
	return record_is_readable(record) && release_knows_record(state->release, record->type);
}

static bool learn(struct value_state *state, const struct record *record)
{
	switch (record->type) {
	case RECORD_SAMPLE:
		return true;
	case RECORD_MMAP2:
		return learn_mapping(state, record);
	case RECORD_BUILD_ID:
		return learn_entries(state, record->bytes);
	default:
		return stat_meaning_add(&state->stat, state->recording, record);
	}
}

static bool learn_record(void *context, struct stream *stream, const struct record *record,
			 struct error *error)
{
	struct value_state *state = context;

	(void)stream;
	state->position++;
	if (!is_seen(state, record))
		return true;
	if (!learn(state, record))
		return fail_memory(error);
	return deferred_index_add(&state->deferred, &state->recording->events, record,
				  state->position, error);
}

static bool learn_recording(struct value_state *state, struct error *error)
{
	struct recording *recording = state->recording;
	const struct release *release = state->release;

	for (size_t i = 0; i < recording->feature_count; i++) {
		const struct feature *feature = &recording->features[i];
		SCOPED_BUFFER entries = { .big_endian = recording->big_endian };

		if (feature->id != FEATURE_BUILD_ID || feature->health == HEALTH_OUTSIDE)
			continue;
		if (!recording_load_feature(recording, feature, &entries, error))
			return false;
		if (!learn_entries(state, buffer_view(&entries)))
			return fail_memory(error);
	}
	if (!recording_visit_in_time_order(recording, learn_record, state, error))
		return false;
	recording->events_closed = true;
	/* What came before the events of a pipe can be read only now. */
	if (findings_have(&recording->findings, CAUSE_BEFORE_ATTR) ||
	    (recording->mode == MODE_PIPE && recording->facts.flaws[FEATURE_GROUP_DESC])) {
		state->position = 0;
		deferred_index_free(&state->deferred);
		if (!recording_visit_in_time_order(recording, learn_record, state, error))
			return false;
	}
	state->position = 0;
	stat_meaning_settle(&state->stat, recording, release->is_reference ? NULL : release);
	state->digests->has_cpu_indexes = state->stat.has_indexes;
	return deferred_index_finish(&state->deferred, error);
}

/* "/./" is taken for "/", since both lead to the same file. */
static uint64_t hash_path(const char *path)
{
	uint64_t hash = 0;

	while (*path) {
		if (strncmp(path, "/./", strlen("/./")) == 0)
			path += strlen("/.");
		else
			hash = hash_word(hash, (unsigned char)*path++);
	}
	return hash;
}

static uint64_t build_id_of(const struct value_state *state, const struct mapping *mapping)
{
	const char *name = mapping_file_name(mapping->path);

	if (!name)
		return 0;
	if (mapping->build_id.size)
		return build_id_key(&mapping->build_id);
	const uint64_t *id = map_find(&state->stated_ids, mapping_path_key(name));

	if (!id)
		id = map_find(&state->mapped_ids, mapping_path_key(name));
	return id ? *id : 0;
}

static void add_mapping(struct value_state *state, const struct record *record)
{
	struct mapping mapping = read_mapping(state, record);
	size_t trailer = record->event->layout.trailer_size;
	struct cursor body = record->body;
	uint64_t owner =
		hash_word(hash_bytes(cursor_take(&body, WIRE_SIZE(mapping))),
			  hash_bytes(cursor_from(record->body, record->body.left - trailer)));

	digests_add(state->digests, VALUE_MAPPINGS, owner, hash_path(mapping.path));
	digests_add(state->digests, VALUE_BUILD_IDS, owner, build_id_of(state, &mapping));
}

/* A release that waits for user frames has their mappings, and any other must be given them. */
static bool add_sample(struct value_state *state, const struct record *record, struct error *error)
{
	const struct events *events = &state->recording->events;
	struct record mapping;

	if (!deferred_index_find(&state->deferred, events, record, state->position, &state->user,
				 error))
		return false;
	for (struct cursor rest = buffer_view(&state->user.mappings);
	     deferred_next_mapping(events, &rest, &mapping);)
		add_mapping(state, &mapping);
	if (!sample_values_add(state, record))
		return fail_memory(error);
	return true;
}

static void add_counter(struct value_state *state, const struct record *record)
{
	const struct recording *recording = state->recording;
	uint64_t key = stat_key_of(&recording->events, record->body);
	const uint64_t *cpu = map_find(&state->stat.numbers, key);
	uint64_t owner = hash_word(state->rounds, key >> 32);

	/* perf shows no CPU for a counter that follows a task. */
	if (cpu && !cpumap_has(&recording->cpus, CPU_ANY))
		owner = hash_word(owner, *cpu);
	digests_add(state->digests, VALUE_COUNTERS, owner,
		    hash_word(0, hash_bytes(wire_from(record->body, RECORD_STAT, thread))));
}

/* A payload that the file does not hold whole says nothing. */
static bool add_payload(struct value_state *state, struct stream *stream, uint64_t owner,
			struct error *error)
{
	uint64_t hash = 0;
	struct cursor piece;

	while (stream->payload_left) {
		if (!stream_payload(stream, &piece, error))
			return false;
		if (!piece.left)
			return true;
		/* The pieces end wherever the window does, so this goes byte by byte. */
		while (piece.left)
			hash = hash * 0x100000001b3 + cursor_u8(&piece) + 1;
	}
	digests_add(state->digests, VALUE_AUX_DATA, owner, hash);
	return true;
}

/* The kind of value that a record has as a whole, or VALUE_KIND_COUNT. */
static enum value_kind kind_of(const struct record *record)
{
	switch (record->type) {
	case RECORD_COMM:
	case RECORD_FORK:
	case RECORD_EXIT:
		return VALUE_TASKS;
	case RECORD_LOST:
	case RECORD_LOST_SAMPLES:
		return VALUE_LOSSES;
	case RECORD_AUXTRACE_INFO:
	case RECORD_AUX:
		return VALUE_AUX_DATA;
	case RECORD_READ:
	case RECORD_STAT_ROUND:
	case RECORD_SCHEDSTAT_CPU:
	case RECORD_SCHEDSTAT_DOMAIN:
		return VALUE_COUNTERS;
	case RECORD_EVENT_UPDATE:
		if (wire_get(record->body, RECORD_EVENT_UPDATE, type) != EVENT_UPDATE_CPUS)
			return VALUE_EVENT_NAMES;
		return VALUE_KIND_COUNT;
	default:
		return VALUE_KIND_COUNT;
	}
}

static bool add_record(void *context, struct stream *stream, const struct record *record,
		       struct error *error)
{
	struct value_state *state = context;
	struct cursor body = record->body;

	state->position++;
	if (!is_seen(state, record))
		return true;
	if (record->type == RECORD_SAMPLE)
		return add_sample(state, record, error);
	if (record->type == RECORD_AUXTRACE)
		return add_payload(state, stream, hash_bytes(body), error);
	if (record->type == RECORD_MMAP || record->type == RECORD_MMAP2)
		add_mapping(state, record);
	else if (record->type == RECORD_STAT)
		add_counter(state, record);
	else if (record->type == RECORD_KSYMBOL)
		digests_add(state->digests, VALUE_KERNEL_SYMBOLS, 0,
			    hash_bytes(record_without_inflation(
				    record->type, body, record->event->layout.trailer_size)));
	else if (kind_of(record) != VALUE_KIND_COUNT)
		digests_add(state->digests, kind_of(record), record->type, hash_bytes(body));
	if (record->type == RECORD_STAT_ROUND)
		state->rounds++;
	return true;
}

static void add_header(struct value_state *state)
{
	const struct events *events = &state->recording->events;

	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->list[i];
		/* The number of a dynamic PMU holds only on the machine that recorded. */
		uint32_t type = attr_has_pmu_type(&event->attr) ? EVENT_RAW : event->attr.type;

		digests_add(state->digests, VALUE_EVENTS, i, hash_word(type, event->attr.config));
		if (event->name)
			digests_add(state->digests, VALUE_EVENT_NAMES, i,
				    mapping_path_key(event->name));
	}
	if (!state->stat.has_config)
		return;
	enum aggregation aggregation = aggregation_read_by(state->release, state->stat.aggr_mode);

	if (state->release->is_reference)
		aggregation = stat_meaning_aggregation(&state->stat, state->recording);
	digests_add(state->digests, VALUE_AGGREGATION, 0, 1 + aggregation);
}

bool values_digest(struct recording *recording, const struct release *release,
		   struct digests *digests, struct error *error)
{
	SCOPED(state_free)
	struct value_state state = { .recording = recording,
				     .release = release,
				     .digests = digests };

	if (!recording->has_records)
		return true;
	if (!learn_recording(&state, error))
		return false;
	/* There is one spare, since calloc() may return NULL for a size of zero. */
	state.layouts = calloc(recording->events.count + 1, sizeof(*state.layouts));
	if (!state.layouts)
		return fail_memory(error);
	for (size_t i = 0; i < recording->events.count; i++)
		state.layouts[i] = event_layout_for(&recording->events.list[i], release);
	if (!recording_visit_in_time_order(recording, add_record, &state, error))
		return false;
	add_header(&state);
	return true;
}
