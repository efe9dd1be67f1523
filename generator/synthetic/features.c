/* The header features of a synthetic recording. */
#include "format/read/feature.h"
#include "generator/synthetic/catalogue.h"
#include "generator/synthetic/synthetic.h"
#include "generator/synthetic/tracepoint.h"

/* Enough for every release to read a file without a warning, in either byte order. */
static const enum feature_id plain_features[] = {
	FEATURE_BUILD_ID, FEATURE_HOSTNAME, FEATURE_OSRELEASE,
	FEATURE_ARCH,	  FEATURE_NRCPUS,   FEATURE_EVENT_DESC,
};

static void put_build_ids(struct synthetic *synthetic, struct buffer *out)
{
	const struct release *writer = &synthetic->recipe->writer;
	struct truth *truth = synthetic->truth;
	struct mapping files[] = { synthetic_program_identity(synthetic),
				   synthetic_program_identity(synthetic) };

	/* The program comes second, so that a reader must get past an entry to find it. */
	files[0].path = "/opt/demo/lib0.so";
	files[0].build_id = profile_program(BUILD_ID_MAX_SIZE).build_id;
	files[0].build_id.bytes[0] ^= 0xff;
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		build_id_entry_write(&files[i], writer, out);
		buffer_fill(out, 0,
			    release_has(writer, ROW_BUILD_ID_OVERRUN) ? BUILD_ID_ENTRY_SIZE : 0);
	}
	truth->used.rows[ROW_BUILD_ID_SIZE] |= release_has(writer, ROW_BUILD_ID_SIZE) ||
					       files[1].build_id.size < BUILD_ID_MAX_SIZE;
	truth->used.rows[ROW_BUILD_ID_PAD8] |= release_has(writer, ROW_BUILD_ID_PAD8);
	truth->used.rows[ROW_BUILD_ID_OVERRUN] |= release_has(writer, ROW_BUILD_ID_OVERRUN);
	truth->malformed |= release_has(writer, ROW_BUILD_ID_OVERRUN);
}

static void put_event_desc(struct synthetic *synthetic, struct buffer *out)
{
	const struct recipe *recipe = synthetic->recipe;
	const struct events *events = &synthetic->description.events;
	struct attr copy = events->list[0].attr;

	feature_put_event_desc(out, events, recipe->described_attr_size);
	if (!recipe->described_attr_size)
		return;
	/* The first attr follows the count and the size. */
	if (recipe->attr_tail && recipe->described_attr_size > copy.size)
		buffer_set_number(out, recipe->described_attr_size, 8, 1);
	copy.size = recipe->described_attr_size;
	rows_used_add_attr(&synthetic->truth->used, &copy);
}

static void put_computed(struct synthetic *synthetic, enum feature_id id, struct buffer *out)
{
	const struct release *writer = &synthetic->recipe->writer;
	char version[sizeof(writer->name)];

	snprintf(version, sizeof(version), "%.*s", (int)strcspn(writer->name, ","), writer->name);
	if (id == FEATURE_TRACING_DATA)
		tracepoint_put_formats(out);
	else if (id == FEATURE_BUILD_ID)
		put_build_ids(synthetic, out);
	else if (id == FEATURE_EVENT_DESC)
		put_event_desc(synthetic, out);
	else if (id == FEATURE_VERSION)
		feature_put_string(out, version);
	else
		feature_put_string(out, out->big_endian ? "s390x" : "x86_64");
}

static void add_specimen(struct synthetic *synthetic, const struct specimen *specimen)
{
	struct buffer *out = description_set_feature(&synthetic->description, specimen->number);
	struct variables variables = synthetic_variables(synthetic);

	if (specimen->template)
		template_put(specimen->template, &variables, out);
	else
		put_computed(synthetic, specimen->number, out);
	if (specimen->row)
		truth_uses(synthetic->truth, specimen->row);
}

static void add(struct synthetic *synthetic, enum feature_id id)
{
	bool has_dies = id == FEATURE_CPU_TOPOLOGY &&
			release_has(&synthetic->recipe->writer, ROW_CPU_TOPOLOGY_DIES);

	/* A pipe has no build-id section. */
	if (id != FEATURE_BUILD_ID || synthetic->encoding.container.mode != MODE_PIPE)
		add_specimen(synthetic, catalogue_feature(id, has_dies ? "dies" : ""));
}

static void add_usual(struct synthetic *synthetic)
{
	const struct recipe *recipe = synthetic->recipe;
	bool in_mmap2 = synthetic->mapping_form == FORM_MMAP2_BUILD_ID;

	for (size_t i = 0; !recipe->has_writer && i < COUNT_OF(plain_features); i++)
		if (plain_features[i] != FEATURE_BUILD_ID || !in_mmap2)
			add(synthetic, plain_features[i]);
	for (uint32_t id = 1; recipe->has_writer && id < FEATURE_ID_END; id++) {
		const struct specimen *specimen = catalogue_feature(id, "");

		if (specimen && specimen->usual && release_knows_feature(&recipe->writer, id) &&
		    (id != FEATURE_BUILD_ID || !in_mmap2))
			add(synthetic, id);
	}
	if (recipe->group)
		add(synthetic, FEATURE_GROUP_DESC);
	if (sample_has(&synthetic->description.events.list[0].layout, FIELD_BRANCH_STACK))
		add(synthetic, FEATURE_BRANCH_STACK);
}

static bool add_requested(struct synthetic *synthetic, const struct item_request *request,
			  struct error *error)
{
	struct description *description = &synthetic->description;
	bool is_empty = strcmp(request->layout, "empty") == 0,
	     is_short = strcmp(request->layout, "short") == 0;
	uint32_t id;

	if (!catalogue_feature_id(request->name, &id, error))
		return false;
	const struct specimen *specimen =
		catalogue_feature(id, is_empty || is_short ? "" : request->layout);

	if (specimen)
		add_specimen(synthetic, specimen);
	else if (!feature_name(id) && (is_empty || !*request->layout))
		feature_put_string(description_set_feature(description, id),
				   "a feature of the future");
	else
		return fail(error, "--feature %s: no such layout; --list names them",
			    request->name);
	if (is_short && !feature_is_parsed(id))
		return fail(error, "--feature %s has no content to shorten", request->name);
	if (is_empty || is_short)
		buffer_resize(&description->features[id], is_short ? 3 : 0);
	synthetic->truth->used.rows[ROW_FEATURE_LEFT_EMPTY] |= is_empty;
	synthetic->truth->malformed |=
		is_short ||
		(id == FEATURE_COMPRESSED && synthetic->encoding.compression != COMPRESS_NONE);
	if (synthetic->encoding.container.mode == MODE_PIPE &&
	    !writer_can_pipe_feature(description, id))
		return fail(error,
			    "--feature %s: a pipe cannot carry this feature, or an empty one",
			    request->name);
	return true;
}

bool synthetic_describe_features(struct synthetic *synthetic, struct error *error)
{
	const struct recipe *recipe = synthetic->recipe;
	bool is_pipe = synthetic->encoding.container.mode == MODE_PIPE;
	/* The plainest pipe has no features, since the record that carries them is younger than the
	 * oldest reader. */
	bool pipes_features = release_knows_record(&recipe->writer, RECORD_FEATURE) ||
			      recipe->feature_count || recipe->described_attr_size ||
			      synthetic->encoding.compression != COMPRESS_NONE ||
			      synthetic->encoding.container.end_marker;

	if (!is_pipe || pipes_features)
		add_usual(synthetic);
	if (recipe->tracing_record != UNSET)
		add(synthetic, FEATURE_TRACING_DATA);
	if (recipe->auxtrace)
		add(synthetic, FEATURE_AUXTRACE);
	for (size_t i = 0; i < recipe->feature_count; i++)
		if (!add_requested(synthetic, &recipe->features[i], error))
			return false;
	for (size_t i = 0; i < recipe->dropped_feature_count; i++) {
		uint32_t id;

		if (!catalogue_feature_id(recipe->dropped_features[i].name, &id, error))
			return false;
		if (id == FEATURE_COMPRESSED || id == FEATURE_DIR_FORMAT)
			return fail(error, "--no-feature %s: that one follows from the encoding",
				    feature_name(id));
		synthetic->description.has_feature[id] = false;
	}
	return true;
}

void synthetic_close_features(struct synthetic *synthetic)
{
	buffer_set_number(&synthetic->description.features[FEATURE_SAMPLE_TIME], 8, 8,
			  synthetic_variables(synthetic).time);
}
