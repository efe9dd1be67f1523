/* Formats a model's warnings. Each unknown record type and feature gets a warning of its own. */
#include "checker/output/warnings.h"

#include <inttypes.h>
#include <stdio.h>

#include "format/read/limits.h"
#include "support/printable.h"

enum { WARNING_SIZE = 256 };

static const char *update_request(const struct model *model, enum notice notice)
{
	if (notice != NOTICE_UPDATE)
		return "";
	return model->release.is_reference ? "; please update your tool" : "; asks to update perf";
}

static void print_unknown_types(const struct model *model, warning_printer *print, void *context)
{
	const struct tally *records = &model->skipped_records;
	const char *request = update_request(model, NOTICE_UPDATE);
	bool warned = model->warnings[REASON_UNKNOWN_USER_TYPE] ||
		      model->warnings[REASON_UNKNOWN_KERNEL_TYPE];
	char text[WARNING_SIZE];

	for (size_t i = 0; i < records->by_key.count; i++) {
		struct map_entry type = records->by_key.entries[i];

		if (!warned || release_knows_record(&model->release, type.key))
			continue;
		snprintf(text, sizeof(text),
			 "skipped %" PRIu64 " record%s of unknown type %" PRIu64 "%s", type.value,
			 plural(type.value), type.key, request);
		print(context, text);
	}
	if (records->others) {
		snprintf(
			text, sizeof(text),
			"skipped %" PRIu64
			" record%s of further unknown types (only the first %d types are listed)%s",
			records->others, plural(records->others), LIMIT_NAMED_TYPES, request);
		print(context, text);
	}
}

static void print_unknown_features(const struct model *model, warning_printer *print, void *context)
{
	const struct map *features = &model->skipped_features.by_key;
	enum notice notice = model->warnings[REASON_UNKNOWN_FEATURE];
	char text[WARNING_SIZE];

	if (!notice)
		return;
	for (size_t i = 0; i < features->count; i++) {
		snprintf(text, sizeof(text), "skipped unknown feature %" PRIu64 "%s",
			 features->entries[i].key, update_request(model, notice));
		print(context, text);
	}
}

void warnings_print(const struct model *model, warning_printer *print, void *context)
{
	char text[WARNING_SIZE];

	print_unknown_types(model, print, context);
	print_unknown_features(model, print, context);
	for (enum reason reason = 0; reason < REASON_COUNT; reason++) {
		if (!model->warnings[reason] || reason == REASON_UNKNOWN_USER_TYPE ||
		    reason == REASON_UNKNOWN_KERNEL_TYPE || reason == REASON_UNKNOWN_FEATURE)
			continue;
		snprintf(text, sizeof(text), "%s%s", reasons[reason].meaning,
			 update_request(model, model->warnings[reason]));
		print(context, text);
	}
}
