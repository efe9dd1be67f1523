/* What COMM and FORK tell a reader: each thread's name and parent. */
#ifndef FORMAT_TEXT_TASK_H
#define FORMAT_TEXT_TASK_H

#include "support/json_stream.h"

struct task {
	uint32_t pid, tid;
	/* A COMM has a name, and a FORK has none. */
	const char *name;
	uint32_t ppid, ptid;
};

/* Writes one line of a listing. */
void task_list(const struct task *task, struct json_stream *json);

#endif
