/* Hands a specimen to the same field builder that the assembler uses. */
#include "generator/synthetic/fields.h"

#include "format/text/field_builder.h"
#include "format/text/task.h"
#include "support/json_parse.h"

bool fields_parse(const char *text, struct json_document *fields, struct error *error)
{
	return json_parse_object(cursor_over(text, strlen(text), false), fields, error);
}

bool fields_put(const struct synthetic *synthetic, const struct layout *layout,
		const struct json_value *fields, struct layout_context context,
		enum alignment alignment, struct buffer *out, struct error *error)
{
	struct synthetic_defaults defaults = synthetic_defaults(synthetic);
	struct field_builder builder = { out, &context, defaults.list, error };
	struct text_object object;

	if (!text_object_open(&object, (struct text_value){ fields, .key = layout->name }, error) ||
	    !field_builder_put(&builder, layout, &object, alignment))
		return false;
	return text_object_close(&object, layout, "", error);
}

/* The fields have been built, so each value is one that the text form accepts. */
static uint32_t thread_number(const struct json_value *fields, const struct field_default *defaults,
			      const char *name)
{
	struct text_value value = { json_member(fields, name) };
	uint64_t number = field_default_of(defaults, name);
	struct error impossible;

	text_value_number(&value, layout_thread.fields, 32, &number, &impossible);
	return number;
}

void fields_list_task(const struct synthetic *synthetic, uint32_t type,
		      const struct json_value *fields)
{
	if (!synthetic->listing || (type != RECORD_COMM && type != RECORD_FORK))
		return;
	struct synthetic_defaults defaults = synthetic_defaults(synthetic);
	const struct json_value *name = json_member(fields, "comm");
	struct task task = {
		.pid = thread_number(fields, defaults.list, "pid"),
		.tid = thread_number(fields, defaults.list, "tid"),
		.ppid = thread_number(fields, defaults.list, "ppid"),
		.ptid = thread_number(fields, defaults.list, "ptid"),
	};

	if (type == RECORD_COMM)
		task.name = name ? name->text : "";
	task_list(&task, synthetic->listing);
}
