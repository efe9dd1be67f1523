/* Picks the features that the --writer would write and the options ask for, and builds each. */
#include "generator/synthetic/features.h"

#include "format/write/feature_content.h"
#include "generator/synthetic/additions.h"
#include "generator/synthetic/catalogue.h"
#include "generator/synthetic/fields.h"
#include "support/scoped.h"

/* What `--feature NAME:short` leaves, which is too little for any first field. */
enum { SHORT_FEATURE_SIZE = 3 };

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
	if (release_has(writer, ROW_BUILD_ID_SIZE) || files[1].build_id.size < BUILD_ID_MAX_SIZE)
		truth_uses(truth, ROW_BUILD_ID_SIZE);
	if (release_has(writer, ROW_BUILD_ID_PAD8))
		truth_uses(truth, ROW_BUILD_ID_PAD8);
	if (release_has(writer, ROW_BUILD_ID_OVERRUN)) {
		truth_uses(truth, ROW_BUILD_ID_OVERRUN);
		truth->malformed = true;
	}
}

static void put_event_desc(struct synthetic *synthetic, struct buffer *out)
{
	const struct recipe *recipe = synthetic->recipe;
	const struct events *events = &synthetic->description.events;
	struct attr copy = events->list[0].attr;

	feature_put_event_desc(out, events, recipe->described_attr_size);
	if (!recipe->described_attr_size)
		return;
	size_t first_attr_end =
		WIRE_OFFSET(FEATURE_EVENT_DESC, events) + recipe->described_attr_size;

	if (recipe->attr_tail && recipe->described_attr_size > copy.size)
		buffer_set_number(out, first_attr_end - sizeof(uint64_t), sizeof(uint64_t), 1);
	copy.size = recipe->described_attr_size;
	rows_used_add_attr(&synthetic->truth->used, &copy);
}

static void put_computed(struct synthetic *synthetic, enum feature_id id, struct buffer *out)
{
	const struct release *writer = &synthetic->recipe->writer;
	char version[sizeof(writer->name)];

	snprintf(version, sizeof(version), "%.*s", (int)strcspn(writer->name, ","), writer->name);
	if (id == FEATURE_BUILD_ID)
		put_build_ids(synthetic, out);
	else if (id == FEATURE_EVENT_DESC)
		put_event_desc(synthetic, out);
	else if (id == FEATURE_VERSION)
		feature_put_string(out, version);
	else
		feature_put_string(out, out->big_endian ? "s390x" : "x86_64");
}

static bool add_specimen(struct synthetic *synthetic, const struct specimen *specimen,
			 struct error *error)
{
	struct buffer *out = description_set_feature(&synthetic->description, specimen->number);
	SCOPED(json_document_free) struct json_document fields = { 0 };

	if (specimen->row)
		truth_uses(synthetic->truth, specimen->row);
	if (!specimen->fields) {
		put_computed(synthetic, specimen->number, out);
		return true;
	}
	if (!fields_parse(specimen->fields, &fields, error))
		return false;
	return fields_put(synthetic, feature_kind(specimen->number)->content, fields.values,
			  (struct layout_context){ 0 }, NOT_ALIGNED, out, error);
}

static bool is_plain(enum feature_id id)
{
	for (size_t i = 0; i < COUNT_OF(plain_features); i++)
		if (plain_features[i] == id)
			return true;
	return false;
}

/* Whether perf record would write the feature unasked. */
static bool is_usual(const struct synthetic *synthetic, const struct specimen *specimen)
{
	const struct recipe *recipe = synthetic->recipe;
	enum feature_id id = specimen->number;

	/* A pipe has no build-id section, and MMAP2 records with build ids make it needless. */
	if (id == FEATURE_BUILD_ID && (synthetic->encoding.container.mode == MODE_PIPE ||
				       synthetic->mapping_form == FORM_MMAP2_BUILD_ID))
		return false;
	if (id == FEATURE_GROUP_DESC)
		return recipe->group;
	if (id == FEATURE_BRANCH_STACK)
		return sample_has(&synthetic->description.events.list[0].layout,
				  FIELD_BRANCH_STACK);
	if (!recipe->has_writer)
		return is_plain(id);
	return specimen->usual && release_knows_feature(&recipe->writer, id);
}

static bool add_usual(struct synthetic *synthetic, struct error *error)
{
	bool has_dies = release_has(&synthetic->recipe->writer, ROW_CPU_TOPOLOGY_DIES);

	for (uint32_t id = 0; id < FEATURE_ID_END; id++) {
		const struct specimen *specimen =
			catalogue_feature(id, id == FEATURE_CPU_TOPOLOGY && has_dies ? "dies" : "");

		if (specimen && is_usual(synthetic, specimen) &&
		    !add_specimen(synthetic, specimen, error))
			return false;
	}
	return true;
}

static bool add_requested(struct synthetic *synthetic, const struct item_request *request,
			  struct error *error)
{
	struct description *description = &synthetic->description;
	bool is_empty = strcmp(request->layout, "empty") == 0;
	bool is_short = strcmp(request->layout, "short") == 0;
	uint32_t id;

	if (!catalogue_feature_id(request->name, &id, error))
		return false;
	const struct specimen *specimen =
		catalogue_feature(id, is_empty || is_short ? "" : request->layout);

	if (specimen) {
		if (!add_specimen(synthetic, specimen, error))
			return false;
	} else if (!feature_name(id) && (is_empty || !*request->layout)) {
		feature_put_string(description_set_feature(description, id),
				   "a feature of the future");
	} else {
		return fail(error, "--feature %s: no such layout; --list names them",
			    request->name);
	}
	if (is_short && !feature_is_parsed(id))
		return fail(error, "--feature %s has no content to shorten", request->name);
	if (is_empty || is_short)
		buffer_resize(&description->features[id], is_short ? SHORT_FEATURE_SIZE : 0);
	if (is_empty)
		truth_uses(synthetic->truth, ROW_FEATURE_LEFT_EMPTY);
	if (is_short ||
	    (id == FEATURE_COMPRESSED && synthetic->encoding.compression != COMPRESS_NONE))
		synthetic->truth->malformed = true;
	if (synthetic->encoding.container.mode == MODE_PIPE &&
	    !writer_can_pipe_feature(description, id))
		return fail(error,
			    "--feature %s: a pipe cannot carry this feature: it is empty, or of a "
			    "kind that only a file has",
			    request->name);
	return true;
}

bool synthetic_describe_features(struct synthetic *synthetic, struct error *error)
{
	const struct recipe *recipe = synthetic->recipe;
	bool is_pipe = synthetic->encoding.container.mode == MODE_PIPE;
	/* The plainest pipe has no features, since the oldest readers do not know their record. */
	bool pipes_features = release_knows_record(&recipe->writer, RECORD_FEATURE) ||
			      recipe->feature_count || recipe->described_attr_size ||
			      additions_have_features(synthetic) ||
			      synthetic->encoding.compression != COMPRESS_NONE ||
			      synthetic->encoding.container.end_marker;

	if ((!is_pipe || pipes_features) && !add_usual(synthetic, error))
		return false;
	if (recipe->tracing_record != UNSET &&
	    !add_specimen(synthetic, catalogue_feature(FEATURE_TRACING_DATA, ""), error))
		return false;
	if (recipe->auxtrace &&
	    !add_specimen(synthetic, catalogue_feature(FEATURE_AUXTRACE, ""), error))
		return false;
	for (size_t i = 0; i < recipe->feature_count; i++)
		if (!add_requested(synthetic, &recipe->features[i], error))
			return false;
	for (size_t i = 0; i < recipe->dropped_feature_count; i++) {
		uint32_t id;

		if (!catalogue_feature_id(recipe->dropped_features[i].name, &id, error))
			return false;
		if (id == FEATURE_COMPRESSED || id == FEATURE_DIR_FORMAT)
			return fail(error,
				    "--no-feature %s: this feature cannot be left out, because "
				    "--compress or --mode dir decides whether it is written",
				    feature_name(id));
		synthetic->description.has_feature[id] = false;
	}
	return true;
}

void synthetic_close_features(struct synthetic *synthetic)
{
	struct buffer *times = &synthetic->description.features[FEATURE_SAMPLE_TIME];

	/* Any other time was given by --add. */
	if (wire_get(buffer_view(times), FEATURE_SAMPLE_TIME, last_sample_time) == START_TIME)
		wire_set(times, 0, FEATURE_SAMPLE_TIME, last_sample_time,
			 synthetic_time(synthetic));
}
