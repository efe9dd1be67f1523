/* The generator's truth and the checker's listing share this line, so that they compare equal. */
#include "format/text/task.h"

#include "support/json_output.h"

void task_list(const struct task *task, FILE *out)
{
	json_object *line = json_object_new_object(), *fields = json_add_object(line, "task");

	json_add_number(fields, "pid", task->pid);
	if (task->name) {
		json_add_number(fields, "tid", task->tid);
		json_add_text(fields, "name", task->name);
	} else {
		json_add_number(fields, "ppid", task->ppid);
		json_add_number(fields, "tid", task->tid);
		json_add_number(fields, "ptid", task->ptid);
	}
	json_print_line(line, out);
}
