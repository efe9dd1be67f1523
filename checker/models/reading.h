/* The values that a reader takes from a record, which are not always those that were written. */
#ifndef CHECKER_MODELS_READING_H
#define CHECKER_MODELS_READING_H

#include "checker/models/model.h"

enum sample_reading {
	READS_RIGHT,
	/* It finds some field at the wrong offset. */
	READS_SHIFTED,
	/* The fields that it expects do not fit in the record. */
	READS_PAST_END
};

/* Whether this model could get any sample of the event wrong. */
bool model_may_misread(const struct model *model, const struct event *event);
enum sample_reading model_read_sample(const struct model *model, const struct record *record);
/* The thread and CPU that the reader reports. `sample` is split by the release's own layout. */
struct sample_identity model_read_identity(const struct model *model, const struct record *record,
					   const struct sample *sample);
/* Whether the reader shows a sample with this header.misc. */
bool model_shows_sample(const struct model *model, uint16_t misc);
/* The CPUs that the reader sees in the body of a PERF_RECORD_CPU_MAP. */
void model_read_cpus(const struct model *model, struct cursor body, struct cpumap *map);

#endif
