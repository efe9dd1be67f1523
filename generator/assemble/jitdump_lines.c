/*
 * A jitdump is just the bytes of its lines, concatenated. The spool holds them without any framing.
 */
#include "generator/assemble/jitdump_lines.h"

#include "format/layouts/jit_record.h"
#include "generator/assemble/header_line.h"
#include "support/scoped.h"

bool jitdump_lines_begin(const struct json_value *first)
{
	const struct json_value *kind = json_member(first, "kind");

	return kind && strcmp(kind->text, "header") == 0 && json_member(first, "format");
}

/* A file and a pipe get the same bytes. */
static bool asks_for_a_recording(const struct encoding_options *options)
{
	return options->mode == MODE_DIR || options->compression > COMPRESS_NONE ||
	       options->split != UNSET || options->damage > DAMAGE_NONE || options->max_size ||
	       options->data_files != UNSET || options->directory_version != UNSET ||
	       options->end_marker != UNSET || options->attrs_last || options->unknown_count ||
	       options->truth_to;
}

static bool build_header(struct assembly *assembly, struct text_object *line, struct buffer *out,
			 struct error *error)
{
	static const char *const formats[] = { TEXT_FORMAT_JITDUMP, NULL };
	struct text_value format = text_object_take(line, "format");
	int index = 0;

	if (!header_line_take_common(assembly, line, error) ||
	    !text_value_choice(&format, formats, &index, error))
		return false;
	if (asks_for_a_recording(assembly->options))
		return fail(error, "this text is a jitdump, and --endian is the only encoding "
				   "option that applies to a jitdump");
	out->big_endian = assembly->description.big_endian;
	return line_build_jitdump_part(&assembly->builder, line, &layout_jitheader, out, error);
}

/* A line without a name has the fields of the prefix, and its id is whatever it says. */
static bool build_record(struct assembly *assembly, struct text_object *line, struct buffer *out,
			 struct error *error)
{
	const char *names[JIT_RECORD_END + 1] = { NULL };
	bool has_id = text_object_peek(line, "id").json || text_object_peek(line, "layout").json;
	int id = JIT_RECORD_END;

	for (size_t i = 0; i < JIT_RECORD_END; i++)
		names[i] = jit_record_name(i);
	if (!text_object_refuse_null(line, error))
		return false;
	struct text_value name = text_object_take(line, "name");

	if (!name.json && !has_id)
		return fail_at(&name, error,
			       "missing; expected a name such as CODE_LOAD, or else an id");
	if (!text_value_choice(&name, names, &id, error))
		return false;
	line->value.key = names[id];
	if (!line_build_jitdump_part(&assembly->builder, line, jit_record_layout(id), out, error))
		return false;
	if (!has_id)
		wire_set(out, 0, jr_prefix, id, id);
	return true;
}

static bool build_line(struct assembly *assembly, const struct json_value *json, struct buffer *out,
		       struct error *error)
{
	struct text_object line;
	enum line_kind kind;

	if (!line_open(&line, json, &kind, error))
		return false;
	if (!assembly->has_header) {
		assembly->has_header = true;
		return build_header(assembly, &line, out, error);
	}
	if (kind != LINE_RECORD)
		return fail(error, "expected a record, since a jitdump has nothing else after its "
				   "header");
	return build_record(assembly, &line, out, error);
}

bool jitdump_lines_read(struct assembly *assembly, struct json_input *input, struct error *error)
{
	SCOPED_BUFFER bytes = { 0 };

	while (input->object) {
		if (!build_line(assembly, input->object, &bytes, error))
			return json_blame_line(input->name, input->line_number, error);
		if (assembly->builder.opaque_lines && !assembly->first_opaque_line)
			assembly->first_opaque_line = input->line_number;
		if (!sink_put(&assembly->spool.sink, buffer_view(&bytes), error) ||
		    !json_input_next(input, error))
			return false;
	}
	return true;
}

bool jitdump_lines_write(struct assembly *assembly, struct progress *progress, struct error *error)
{
	const char *path = assembly->options->output;
	struct spool *spool = &assembly->spool;
	SCOPED(output_end) struct output output = { 0 };
	SCOPED(sink_close) struct sink sink = { .fd = -1 };
	struct cursor piece;
	int fd;

	if (!spool_rewind(spool, false, error) ||
	    !output_begin_file(&output, path, output_default_permissions(), &fd, error))
		return false;
	sink = sink_over(fd, strcmp(path, "-") == 0 ? "standard output" : path, progress);
	while (spool_has_more(spool))
		if (!spool_payload(spool, UINT64_MAX, &piece, error) ||
		    !sink_put(&sink, piece, error))
			return false;
	assembly->truth->big_endian = assembly->description.big_endian;
	return sink_finish(&sink, error) && output_commit(&output, error);
}
