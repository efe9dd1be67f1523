#include "format/text/task.h"

#include "format/layouts/record.h"
#include "support/json_output.h"

void task_list(uint32_t type, struct cursor body, FILE *out)
{
	if (type != RECORD_COMM && type != RECORD_FORK)
		return;
	json_object *line = json_object_new_object(), *task = json_add_object(line, "task");

	json_add_number(task, "pid", cursor_u32(&body));
	if (type == RECORD_COMM) {
		json_add_number(task, "tid", cursor_u32(&body));
		json_add_text(task, "name", cursor_string(body));
	} else {
		json_add_number(task, "ppid", cursor_u32(&body));
		json_add_number(task, "tid", cursor_u32(&body));
		json_add_number(task, "ptid", cursor_u32(&body));
	}
	json_print_line(line, out);
}
