/*
 * Turns one line of the text form into the bytes of an attr, a feature or a record. The caller
 * decides where those bytes go, so it must first take the keys that say so from the line.
 */
#ifndef FORMAT_TEXT_LINE_BUILDER_H
#define FORMAT_TEXT_LINE_BUILDER_H

#include "format/layouts/events.h"
#include "format/text/builder_state.h"

/* Set the first members, and leave the others zero. */
struct line_builder {
	/* The events that give samples and trailers their layout. */
	const struct events *events;
	/* Numbers, by name, for fields that a line leaves out. It may be NULL. */
	const struct field_default *defaults;
	/* What earlier features have stated, such as the number of CPUs. */
	struct layout_context context;
	/* As in struct field_builder. */
	uint64_t *digit_paddings;

	/* The lines that held bytes which cannot be put in another byte order. */
	uint64_t opaque_lines;
	/*
	 * The filler (see struct field_builder) of all lines that needed more of it than fits in a
	 * record.
	 */
	uint64_t made_up;
};

/* Opens a line and takes its kind. */
bool line_open(struct text_object *line, const struct json_value *json, enum line_kind *kind,
	       struct error *error);
/* Takes the line's `name`, or for what no release knows its `type` or `id`. */
bool line_take_record_type(struct text_object *line, uint32_t *type, struct error *error);
bool line_take_feature_id(struct text_object *line, uint64_t *id, struct error *error);

/* Each of these closes the line, and replaces what the buffers held. They set the byte order. */
bool line_build_attr(struct line_builder *builder, struct text_object *line, struct buffer *attr,
		     struct buffer *ids, struct error *error);
bool line_build_feature(struct line_builder *builder, struct text_object *line, uint64_t id,
			struct buffer *content, struct error *error);
/* `payload` gets the bytes that follow the record beyond its header.size. */
bool line_build_record(struct line_builder *builder, struct text_object *line, uint32_t type,
		       struct buffer *record, struct buffer *payload, struct error *error);
/* `layout` is that of a jitdump's header or of one of its records. */
bool line_build_jitdump_part(struct line_builder *builder, struct text_object *line,
			     const struct layout *layout, struct buffer *out, struct error *error);

#endif
