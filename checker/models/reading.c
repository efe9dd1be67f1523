/*
 * Reads samples and CPU maps with only what a release knows. evsel__parse_sample() steps through
 * the sample_type bits that it has heard of and ignores the others, so an unknown field shifts all
 * that come after it.
 */
#include "checker/models/reading.h"

bool model_may_misread(const struct model *model, const struct event *event)
{
	const struct behaviour *behaviour = model->behaviour;
	struct sample_layout own = event_layout_for(event, &model->release);
	const struct sample_layout *real = &event->layout;

	if (behaviour->garbles_samples && behaviour->garbles_samples(model))
		return true;
	if (event->layout_uncertain || own.fields != real->fields || own.simd != real->simd)
		return true;
	if (sample_has(real, FIELD_READ) && own.read_each != real->read_each)
		return true;
	if (!sample_has(real, FIELD_BRANCH_STACK))
		return false;
	return own.branch_index != real->branch_index ||
	       own.branch_counters != real->branch_counters;
}

enum sample_reading model_read_sample(const struct model *model, const struct record *record)
{
	const struct event *event = record->event;
	struct sample_layout layout = event_layout_for(event, &model->release);
	struct sample own, real;

	if (!sample_split(&layout, record->body, &own))
		return READS_PAST_END;
	if (!sample_split(&event->layout, record->body, &real))
		return READS_SHIFTED;
	/* If no release knows a field, leftover bytes are the only sign that it is there. */
	if (event->layout_uncertain && real.leftover)
		return READS_SHIFTED;
	for (enum sample_field field = 0; field < FIELD_COUNT; field++)
		if (sample_has(&layout, field) && own.fields[field].at != real.fields[field].at)
			return READS_SHIFTED;
	/* These two fields can start in the right place and still be shifted inside. */
	if (layout.read_group && own.fields[FIELD_READ].left != real.fields[FIELD_READ].left)
		return READS_SHIFTED;
	if (sample_has(&layout, FIELD_BRANCH_STACK) &&
	    layout.branch_index != event->layout.branch_index)
		return READS_SHIFTED;
	return READS_RIGHT;
}

struct sample_identity model_read_identity(const struct model *model, const struct record *record,
					   const struct sample *sample)
{
	struct sample_identity identity = sample_identity_of(sample);

	if (model->behaviour->distort_identity)
		model->behaviour->distort_identity(model, record, sample, &identity);
	return identity;
}

bool model_shows_sample(const struct model *model, uint16_t misc)
{
	return !model->behaviour->hides_guests || !misc_is_guest(misc);
}

/* An old cpu_map__from_mask() expects padding and 64-bit words, whatever long_size says. */
static void add_mask_of_wide_words(struct cpumap *map, struct cursor data)
{
	uint64_t bit_count =
		wire_get(data, cpu_map_mask, nr) * wire_get(data, cpu_map_mask, long_size) * 8;
	struct cursor words =
		wire_from(wire_from(data, cpu_map_mask, mask32), cpu_map_mask64, mask);

	for (uint64_t first = 0; first < bit_count && words.left; first += 64)
		cpumap_add_word(map, first, cursor_u64(&words));
}

void model_read_cpus(const struct model *model, struct cursor body, struct cpumap *map)
{
	struct cursor data = cpumap_data(body);
	uint16_t encoding = wire_get(body, cpu_map_data, type);

	*map = (struct cpumap){ 0 };
	if (body.big_endian && !model_has(model, ROW_CPU_MAP_SWAP)) {
		/*
		 * An old perf_event__cpu_map_swap() swaps the 16-bit type as 64 bits, which leaves
		 * zero: a list.
		 */
		cpumap_add_list(map, data);
	} else if (encoding == CPU_MAP_CPUS ||
		   (encoding == CPU_MAP_RANGE_CPUS && model_has(model, ROW_CPU_MAP_RANGE))) {
		cpumap_read(body, map);
	} else if (model_has(model, ROW_CPU_MAP_MASK32)) {
		/* Before ranges, cpu_map__new_data() takes all that is not a list for a mask. */
		cpumap_add_mask(map, data);
	} else {
		add_mask_of_wide_words(map, data);
	}
}
