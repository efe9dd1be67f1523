/*
 * The generator and the checker both print this line for --samples-to, so that their listings can
 * be compared.
 */
#include "format/text/task.h"

void task_list(const struct task *task, struct json_stream *json)
{
	json_stream_begin_line(json);
	json_stream_open_object(json, "task");
	json_stream_unsigned(json, "pid", task->pid);
	if (task->name) {
		json_stream_unsigned(json, "tid", task->tid);
		json_stream_printable(json, "name", task->name);
	} else {
		json_stream_unsigned(json, "ppid", task->ppid);
		json_stream_unsigned(json, "tid", task->tid);
		json_stream_unsigned(json, "ptid", task->ptid);
	}
	json_stream_close(json);
	json_stream_end_line(json);
}
