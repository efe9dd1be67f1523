/* The history rows that a file uses, and so the oldest release that could have written it. */
#ifndef FORMAT_HISTORY_ROWS_USED_H
#define FORMAT_HISTORY_ROWS_USED_H

#include "format/layouts/attr.h"

struct needs {
	bool rows[ROW_COUNT];
	/* It holds something that no release knows. */
	bool future;
};

void needs_record(struct needs *needs, uint32_t type);
void needs_feature(struct needs *needs, uint64_t id);
void needs_attr(struct needs *needs, const struct attr *attr);
const char *needs_oldest(const struct needs *needs);

#endif
