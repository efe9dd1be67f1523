/* Formats the lines of the trace. The walk calls this as it goes, so the trace streams. */
#include "checker/output/trace.h"

#include <inttypes.h>

#include "support/printable.h"

void trace_header(FILE *out, const struct recording *recording)
{
	fprintf(out, "%10s  %-24s %5s\n", "offset", "record", "size");
	fprintf(out, "%10d  header, %s mode\n", 0, mode_names[recording->mode]);
}

static void trace_sample(FILE *out, const struct record *record)
{
	struct sample sample;

	sample_split(&record->event->layout, record->body, &sample);
	struct sample_identity identity = sample_identity_of(&sample);

	fprintf(out, "  tid %" PRId32 " time %" PRIu64 " ip %#" PRIx64, (int32_t)identity.tid,
		identity.time, sample_word(&sample, FIELD_IP));
}

void trace_record(FILE *out, const struct recording *recording, const struct record *record)
{
	char label[48] = "not a record";

	if (record->whole)
		snprintf(label, sizeof(label), "%s%s (%" PRIu32 ")", record->wrapper ? "  " : "",
			 record_name(record->type), record->type);
	fprintf(out, "%10" PRIu64 "  %-24s %5u", record->place.offset, label, record->size);
	if (record->place.part)
		fprintf(out, "  in %s", PRINTABLE(recording->parts[record->place.part].name));
	if (record->type == RECORD_SAMPLE && record->event)
		trace_sample(out, record);
	if (record->type == RECORD_FEATURE && record->whole && !record->flaw)
		fprintf(out, "  id %" PRIu64 "%s", record->feature.id,
			record->feature.section.size ? "" : ", end marker");
	if (record->whole && record->payload)
		fprintf(out, "  + %" PRIu64 " bytes", record->payload);
	if (!record->wrapper && record->place.offset % 8)
		fputs("  misaligned", out);
	if (record->flaw)
		fprintf(out, "  ! %s", causes[record->flaw].meaning);
	fputc('\n', out);
}

void trace_reactions(FILE *out, struct model *models, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (models[i].last_verb)
			fprintf(out, "%12s-> %s %s: %s\n", "", PRINTABLE(models[i].release.name),
				models[i].last_verb, reasons[models[i].last_reason].name);
		models[i].last_verb = NULL;
	}
}
