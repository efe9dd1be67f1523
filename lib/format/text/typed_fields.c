/* Maps the C type names that a developer would type to fields of a layout. */
#include "format/text/typed_fields.h"

#include <stdlib.h>

static const char type_list[] =
	"u8, u16, u32, u64, s8, s16, s32, s64, double, char[N], char[], string or bytes";

/* Each is named for its type. */
static const struct field types[] = {
	{ "u8", 1, TYPE_NUMBER, STYLE_UNSIGNED },
	{ "u16", 2, TYPE_NUMBER, STYLE_UNSIGNED },
	{ "u32", 4, TYPE_NUMBER, STYLE_UNSIGNED },
	{ "u64", 8, TYPE_NUMBER, STYLE_UNSIGNED },
	{ "s8", 1, TYPE_NUMBER, STYLE_SIGNED },
	{ "s16", 2, TYPE_NUMBER, STYLE_SIGNED },
	{ "s32", 4, TYPE_NUMBER, STYLE_SIGNED },
	{ "s64", 8, TYPE_NUMBER, STYLE_SIGNED },
	{ "double", 8, TYPE_DOUBLE },
	{ "char[]", VARIABLE_SIZE, TYPE_STRING },
	{ "string", VARIABLE_SIZE, TYPE_HEADER_STRING },
	{ "bytes", VARIABLE_SIZE, TYPE_BYTES },
};

static bool parse_type(const char *text, struct field *field)
{
	static const char chars[] = "char[";
	char *end;

	/* Linux's headers say __u32. */
	text += strspn(text, "_");
	for (size_t i = 0; i < COUNT_OF(types); i++) {
		if (strcmp(text, types[i].name) == 0) {
			*field = types[i];
			return true;
		}
	}
	if (strncmp(text, chars, strlen(chars)) != 0)
		return false;
	unsigned long width = strtoul(text + strlen(chars), &end, 10);

	*field = (struct field){ "char[N]", width, TYPE_CHARS };
	return width && width <= RECORD_MAX_SIZE && strcmp(end, "]") == 0;
}

bool typed_field_parse(struct text_object *object, struct field *field, struct text_value *value,
		       struct error *error)
{
	struct text_value type = text_object_take(object, "type");
	struct text_value name = text_object_take(object, "name");

	*value = text_object_take(object, "value");
	if (!text_object_close(object, NULL, "type, name, value", error))
		return false;
	if (!type.json)
		return fail_at(&type, error, "missing; expected %s", type_list);
	if (!parse_type(text_value_spelling(&type), field))
		return fail_at(&type, error, "expected %s; got %.80s", type_list,
			       text_value_spelling(&type));
	/* The name is for people, and so for the messages about the value. */
	if (name.json)
		value->key = text_value_spelling(&name);
	field->is_array = json_is(value->json, JSON_ARRAY);
	return true;
}
