/* Adds, drops and rewrites features, and logs each change that the user would not expect. */
#include "generator/encode/mode_change.h"

#include "format/layouts/mapping.h"
#include "format/write/feature_content.h"

void mode_change_add_file_features(struct description *description, const uint64_t *records)
{
	/* The writer fills this index as the AUXTRACE records pass. */
	if (records[RECORD_AUXTRACE_INFO] && !description->has_feature[FEATURE_AUXTRACE])
		feature_put_empty_auxtrace_index(
			description_set_feature(description, FEATURE_AUXTRACE));
	if (records[RECORD_STAT] && !records[RECORD_SAMPLE])
		description_set_feature(description, FEATURE_STAT);
}

/* perf_file_header__read() tells the word size of a swapped bitmap by HEADER_HOSTNAME's bit. */
void mode_change_add_hostname(struct description *description, struct change_log *changes)
{
	if (!description->big_endian || description->has_feature[FEATURE_HOSTNAME])
		return;
	feature_put_string(description_set_feature(description, FEATURE_HOSTNAME), "");
	change_log_add(changes, "added an empty HOSTNAME feature, without which perf ignores the "
				"features of a big-endian file");
}

void mode_change_drop_feature(struct description *description, unsigned int id, const char *reason,
			      struct change_log *changes)
{
	description->has_feature[id] = false;
	change_log_add(changes, "dropped feature %u (%s): %s", id,
		       feature_name(id) ? feature_name(id) : "unknown", reason);
}

bool mode_change_put_build_ids(struct encoder *encoder, struct change_log *changes,
			       struct error *error)
{
	const struct description *description = encoder->writer.description;
	struct cursor entries = buffer_view(&description->features[FEATURE_BUILD_ID]);
	SCOPED_BUFFER scratch = { .big_endian = description->big_endian };

	if (encoder->encoding.container.mode != MODE_PIPE)
		return true;
	for (struct mapping file; entries.left && build_id_entry_read(&entries, &file);) {
		struct cursor record = build_id_record_write(&file, true, &scratch);

		if (record.overrun)
			continue;
		change_log_count(changes, RECORD_BUILD_ID, "build-id entries written as records");
		if (!encoder_put(encoder, record, error))
			return false;
	}
	return true;
}
