/* Decides what the flaws of a source mean for its conversion. */
#ifndef GENERATOR_CONVERT_DAMAGE_H
#define GENERATOR_CONVERT_DAMAGE_H

#include "format/read/stream.h"
#include "generator/convert/conversion.h"

/* Whether the file ends before the bytes that follow the record beyond its header.size do. */
bool damage_cuts_payload(const struct stream *stream, const struct record *record);
/*
 * Takes every record of the survey, and looks for samples in the bytes that will not be kept. A
 * wrong header.size can make a whole file look cut short.
 */
bool damage_survey(struct conversion *job, struct stream *stream, const struct record *record,
		   struct error *error);
/* After the survey: each flaw ends the conversion, or is a loss, or is merely logged. */
bool damage_weigh(struct conversion *job, struct error *error);
/* Sets the refusal for a flaw that ends it, and returns false. */
bool damage_refuse(const struct conversion *job, enum cause cause, struct error *error);

#endif
