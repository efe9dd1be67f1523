/* Hands a specimen to the same field builder that the assembler uses. */
#include "generator/synthetic/fields.h"

#include "format/text/field_builder.h"
#include "format/text/task.h"
#include "support/json_parse.h"
#include "support/scoped.h"

bool fields_parse(const char *text, json_object **fields, struct error *error)
{
	return json_parse_object(cursor_over(text, strlen(text), false), fields, error);
}

bool fields_put(const struct synthetic *synthetic, const struct layout *layout, json_object *fields,
		struct layout_context context, enum alignment alignment, struct buffer *out,
		struct error *error)
{
	SCOPED(json_release) json_object *defaults = synthetic_defaults(synthetic);
	struct field_builder builder = { out, &context, defaults, error };
	struct text_object object;

	if (!text_object_open(&object, (struct text_value){ fields, .key = layout->name }, error) ||
	    !field_builder_put(&builder, layout, &object, alignment))
		return false;
	return text_object_close(&object, layout, "", error);
}

/* The fields have been built, so each value is one that the text form accepts. */
static uint32_t thread_number(json_object *fields, json_object *defaults, const char *name)
{
	struct text_value value = { json_object_object_get(fields, name) };
	uint64_t number = json_object_get_uint64(json_object_object_get(defaults, name));
	struct error impossible;

	text_value_number(&value, layout_thread.fields, 32, &number, &impossible);
	return number;
}

void fields_list_task(const struct synthetic *synthetic, uint32_t type, json_object *fields)
{
	if (!synthetic->listing || (type != RECORD_COMM && type != RECORD_FORK))
		return;
	SCOPED(json_release) json_object *defaults = synthetic_defaults(synthetic);
	const char *name = json_object_get_string(json_object_object_get(fields, "comm"));
	struct task task = {
		.pid = thread_number(fields, defaults, "pid"),
		.tid = thread_number(fields, defaults, "tid"),
		.ppid = thread_number(fields, defaults, "ppid"),
		.ptid = thread_number(fields, defaults, "ptid"),
	};

	if (type == RECORD_COMM)
		task.name = name ? name : "";
	task_list(&task, synthetic->listing);
}
