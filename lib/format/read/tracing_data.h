/* Finds which tracepoints the tracing data describes. The formats' fields are not parsed. */
#ifndef FORMAT_READ_TRACING_DATA_H
#define FORMAT_READ_TRACING_DATA_H

#include "format/layouts/events.h"

struct tracing_facts {
	/* The bytes that its layout covers. */
	uint64_t size;
	bool has_kallsyms;
	/* It has what comes before the formats, however broken the rest is. */
	bool reaches_formats;
};

bool tracing_data_reaches_formats(struct cursor content);
/* Whether it has what trace_report() checks itself: the magic, the two tags and some sizes. */
bool tracing_data_has_its_marks(struct cursor content);
/*
 * For content that fits its layout. Marks the events whose format it holds. Returns false if some
 * text in it is not shaped as tracefs prints it.
 */
bool tracing_data_read(struct cursor content, struct events *events, struct tracing_facts *facts);

#endif
