/* Takes the header line's keys, and lets the options override what they say. */
#include "generator/assemble/header_line.h"

#include <inttypes.h>

#include "format/layouts/mode.h"
#include "format/read/limits.h"
#include "format/text/field_builder.h"

static bool take_schema(struct text_object *line, struct error *error)
{
	struct text_value value = text_object_take(line, "schema");
	uint64_t schema = TEXT_SCHEMA;

	if (!text_value_in_range(&value, 1, UINT32_MAX, &schema, error))
		return false;
	if (schema > TEXT_SCHEMA)
		return fail_at(
			&value, error,
			"this text has schema %" PRIu64
			", but this perfcompat reads only up to schema %d; please update your tool",
			schema, TEXT_SCHEMA);
	return true;
}

static bool take_number(struct text_object *line, const char *key, uint64_t most, uint64_t *number,
			struct error *error)
{
	struct text_value value = text_object_take(line, key);

	return text_value_in_range(&value, 0, most, number, error);
}

static bool take_byte_order(struct assembly *assembly, struct text_object *line,
			    struct error *error)
{
	struct text_value value = text_object_take(line, "endian");
	int endian = assembly->options->endian;

	if (!text_value_choice(&value, endian_names, &endian, error))
		return false;
	assembly->text_is_big_endian = endian == ENDIAN_BIG;
	if (assembly->options->endian != UNSET)
		endian = assembly->options->endian;
	assembly->description.big_endian = endian == ENDIAN_BIG;
	return true;
}

static bool take_container(struct assembly *assembly, struct text_object *line, struct error *error)
{
	struct container *container = &assembly->encoding.container;
	struct text_value mode = text_object_take(line, "mode");
	struct text_value attrs_last = text_object_take(line, "attrs_last");
	uint64_t files = UNSET;

	assembly->text_mode = UNSET;
	if (!text_value_choice(&mode, mode_names, &assembly->text_mode, error) ||
	    !text_value_flag(&attrs_last, &container->attrs_last, error) ||
	    !take_number(line, "files", LIMIT_DIRECTORY_FILES, &files, error) ||
	    !take_number(line, "data_offset", LIMIT_SECTION_SIZE, &container->least_data_offset,
			 error) ||
	    !take_number(line, "attr_size", LIMIT_ATTR_SIZE + SECTION_SIZE,
			 &container->least_attr_entry_size, error))
		return false;
	assembly->text_files = (int64_t)files;
	if (assembly->text_files != UNSET && assembly->text_mode != MODE_DIR)
		return fail_at(&line->value, error,
			       "\"files\" is allowed only if \"mode\" is \"dir\"");
	container->mode = assembly->text_mode == UNSET ? MODE_FILE : assembly->text_mode;
	container->data_files = assembly->text_files == UNSET ? DEFAULT_DATA_FILES : files;
	container->permissions = output_default_permissions();
	encoding_choose_container(container, assembly->options);
	return true;
}

/* The keys that tell one writer's header from another's. A pipe has use only for old_magic. */
static bool take_writer_traits(struct container *container, struct text_object *line,
			       struct error *error)
{
	struct text_value long_size = text_object_take(line, "long_size");
	struct text_value header_size = text_object_take(line, "header_size");
	struct text_value stale = text_object_take(line, "stale_attr_size");
	struct text_value old_magic = text_object_take(line, "old_magic");
	uint64_t long_bytes = 8, header_bytes = FILE_HEADER_SIZE;

	if (!text_value_in_range(&long_size, 0, UINT64_MAX, &long_bytes, error) ||
	    !text_value_in_range(&header_size, 0, LIMIT_SECTION_SIZE, &header_bytes, error) ||
	    !text_value_flag(&old_magic, &container->has_old_magic, error) ||
	    !text_value_flag(&stale, &container->stale_attr_size, error))
		return false;
	if (long_bytes != 4 && long_bytes != 8)
		return fail_at(&long_size, error, "expected 4 or 8");
	if (header_bytes < FILE_HEADER_SIZE && header_bytes != FILE_HEADER_SIZE_WITHOUT_FEATURES)
		return fail_at(&header_size, error, "expected %d, or at least %d",
			       FILE_HEADER_SIZE_WITHOUT_FEATURES, FILE_HEADER_SIZE);
	if (container->stale_attr_size && !container->least_attr_entry_size)
		return fail_at(&stale, error,
			       "this key is allowed only together with \"attr_size\"");
	container->has_narrow_longs = long_bytes == 4;
	container->header_size = header_bytes;
	return true;
}

static bool take_event_types(struct assembly *assembly, struct text_object *line,
			     struct error *error)
{
	struct buffer *section = &assembly->description.event_types;
	struct field_builder fields = { section, &assembly->builder.context, NULL, error };

	section->big_endian = assembly->description.big_endian;
	return field_builder_put(&fields, &layout_event_types, line, NOT_ALIGNED);
}

bool header_line_take_common(struct assembly *assembly, struct text_object *line,
			     struct error *error)
{
	return take_schema(line, error) && take_byte_order(assembly, line, error);
}

bool header_line_take(struct assembly *assembly, struct text_object *line, struct error *error)
{
	const struct encoding_options *options = assembly->options;

	if (!header_line_take_common(assembly, line, error) ||
	    !take_container(assembly, line, error) ||
	    !take_writer_traits(&assembly->encoding.container, line, error) ||
	    !take_event_types(assembly, line, error))
		return false;
	assembly->keeps_pipe_order = assembly->text_mode == MODE_PIPE &&
				     !assembly_changes_mode(assembly) &&
				     options->compression == UNSET &&
				     options->end_marker == UNSET && !options->unknown_count;
	return text_object_close(line, &layout_event_types,
				 "schema, mode, endian, files, attrs_last, attr_size, data_offset, "
				 "long_size, header_size, stale_attr_size, old_magic",
				 error);
}
