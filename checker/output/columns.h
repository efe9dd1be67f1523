/*
 * For --columns: one line for each sample, with the chosen values formatted as `perf script`
 * formats them. The runner compares these lines with perf's own as text, without parsing numbers,
 * which keeps it fast enough for recordings of many million samples.
 */
#ifndef CHECKER_OUTPUT_COLUMNS_H
#define CHECKER_OUTPUT_COLUMNS_H

#include <stdio.h>

#include "checker/models/delivery.h"
#include "checker/symbols/symbols.h"

enum { COLUMNS_MAX = 20 };

struct columns {
	/*
	 * Each is an enum sample_field or, from FIELD_COUNT up, a derived column such as
	 * `function`.
	 */
	unsigned int fields[COLUMNS_MAX];
	size_t count;
	const struct events *events;
	/* Without them, a sample has no function and no stack. */
	struct symbols *symbols;
};

/* `names` is a list with commas, such as "tid,time,ip". */
bool columns_parse(const char *names, struct columns *columns, struct error *error);
/* A value that the model does not find in the sample is printed as "-". */
void columns_print(const struct columns *columns, const struct delivered_sample *sample, FILE *out);

#endif
