/* Finds which tracepoints the tracing data describes. */
#ifndef FORMAT_READ_TRACING_DATA_H
#define FORMAT_READ_TRACING_DATA_H

#include "format/layouts/events.h"

struct tracing_facts {
	/* The bytes that its layout covers. */
	uint64_t size;
	bool has_kallsyms;
	/* Everything before the formats is valid, even if the rest is corrupt. */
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

struct tracepoint_format {
	/* Such as sched:sched_switch. */
	char name[128];
	/* Where the last of its fields ends. A dynamic field has its content beyond that. */
	uint64_t size;
	bool has_dynamic_field;
};

/* Returns false if the content has no format with this id. */
bool tracing_data_find_format(struct cursor content, uint64_t id, struct tracepoint_format *format);

#endif
