/*
 * The description of the format as tables: a layout is a list of named fields. Validation, the
 * dump, the assembler and the manual all interpret these tables. The files in description/ fill
 * them in, using the macros of vocabulary.h.
 */
#ifndef FORMAT_LAYOUTS_LAYOUT_H
#define FORMAT_LAYOUTS_LAYOUT_H

#include "format/history/history.h"
#include "format/layouts/offsets.h"

enum field_type {
	TYPE_NUMBER,
	TYPE_DOUBLE,
	TYPE_BYTES,
	TYPE_CHARS,
	TYPE_TEXT,
	TYPE_STRING,
	TYPE_HEADER_STRING,
	TYPE_GAP,
	TYPE_STRUCT,
	TYPE_BIT_FIELDS,
	TYPE_WORD_PARTS,
};

enum number_style { STYLE_UNSIGNED, STYLE_SIGNED, STYLE_HEX };

enum field_role {
	ROLE_VALUE,
	/* Padding or a constant. The text form shows it only if it holds something else. */
	ROLE_RESERVED,
	/* The length of a later field. The text form leaves it out, and the assembler counts. */
	ROLE_COUNT,
	/* Later fields depend on it, and the text form shows it. */
	ROLE_SELECTOR,
	/* The size of the struct that it is in, which the assembler computes. */
	ROLE_OWN_SIZE,
	/* attr.size, which is shown, since it tells which release wrote the attr. */
	ROLE_ATTR_SIZE,
	/* The number of bytes that follow the record beyond header.size. */
	ROLE_PAYLOAD_SIZE,
	/* Whether the remaining numbers of its struct are big-endian. */
	ROLE_BYTE_ORDER,
	/* A build id, of which the text form shows only the stated length, and that length. */
	ROLE_BUILD_ID,
	ROLE_BUILD_ID_SIZE,
};

/* What a layout can depend on besides its own fields. */
enum context_value {
	CONTEXT_VALUE_NONE,
	CONTEXT_VALUE_MISC,
	CONTEXT_VALUE_PAYLOAD_SIZE,
	/* From the attr of the record's event. */
	CONTEXT_VALUE_SAMPLE_TYPE,
	CONTEXT_VALUE_READ_FORMAT,
	CONTEXT_VALUE_BRANCH_TYPE,
	CONTEXT_VALUE_USER_REGS,
	CONTEXT_VALUE_INTR_REGS,
	CONTEXT_VALUE_SIMD_ENABLED,
	/* From the NRCPUS feature. */
	CONTEXT_VALUE_CPUS_AVAIL,
	CONTEXT_VALUE_CPUS_ONLINE,
	CONTEXT_VALUE_END
};

struct layout_context {
	uint64_t values[CONTEXT_VALUE_END];
	/* A header string may have a length of 0, as an old do_read_string() allows. */
	bool allows_empty_strings;
};

/* What each of those values is, in words that fit in a message or a table. */
extern const char *const context_value_names[CONTEXT_VALUE_END];

/* The latest field of that name with ROLE_COUNT or ROLE_SELECTOR, or a value of the context. */
struct reference {
	const char *field;
	enum context_value context;
};

/* It holds if the value, under the mask, lies from `least` to `most`. */
struct condition {
	struct reference value;
	uint64_t mask, least, most;
	/* NULL for a field that is always there. */
	const char *text;
};

struct constant {
	const char *name;
	uint64_t value;
	const struct row *since;
	const char *since_release, *note;
};

struct constants {
	const char *name;
	enum { CONSTANTS_BITS, CONSTANTS_VALUES } kind;
	const char *about;
	/* It ends with an entry that has no name. */
	const struct constant *list;
};

/* vocabulary.h explains each member where it sets it. */
struct field {
	const char *name;
	/*
	 * The width of one element, in bytes, or in bits for a bit-field. A value of VARIABLE_SIZE
	 * or more means that the width varies.
	 */
	uint32_t width;
	enum field_type type;
	enum number_style style;
	enum field_role role;
	enum context_value sets;
	bool is_array, is_inline, is_appended, is_self_sized, is_padded, may_be_opaque, is_public;
	uint8_t count_unit;
	struct condition when;
	struct reference count, size;
	const struct layout *layout;
	const struct constants *constants;
	uint64_t default_number;
	const char *default_text, *alias;
	const struct row *since;
	const char *since_release, *note;
};

struct layout {
	const char *name, *about;
	/* It ends with a field that has no name. */
	const struct field *fields;
};

struct record_kind {
	/* Without PERF_RECORD_ and HEADER_, as perf_event__name() gives it. */
	const char *name;
	const struct layout *body;
	const struct row *row;
	/* The layout of the bytes that follow beyond header.size, or NULL. */
	const struct layout *payload;
	/* What the assembler writes if the text gives no misc. */
	uint16_t misc;
	/* Released writers leave its size unaligned. */
	bool may_be_unaligned;
	/* It is one of perf's own types, but some writers end it with a sample_id. */
	bool may_have_trailer;
};

struct feature_kind {
	const char *name;
	const struct layout *content;
	const struct row *row;
};

/* Both are NULL for a number that no release knows. */
const struct record_kind *record_kind(uint32_t type);
const struct feature_kind *feature_kind(uint64_t id);

/* layout_perf_event_attr, layout_RECORD_COMM, constants_misc and so on. */
/* clang-format off */
#define CONSTANTS(name, ...) extern const struct constants constants_##name;
#define LAYOUT(name, ...) extern const struct layout layout_##name;
#define RECORD(name, ...) extern const struct layout layout_RECORD_##name;
#define FEATURE(name, ...) extern const struct layout layout_FEATURE_##name;
#include "format/layouts/description/all.def"
/* clang-format on */

/* In the order of the description; each list ends with NULL. */
extern const struct layout *const all_layouts[];
extern const struct constants *const all_constants[];

static inline bool reference_is_set(struct reference reference)
{
	return reference.field || reference.context;
}

static inline bool condition_holds(const struct condition *condition, uint64_t value)
{
	value &= condition->mask;
	return value >= condition->least && value <= condition->most;
}

/* Whether each element takes `width` bytes, whatever the content. */
static inline bool field_has_fixed_width(const struct field *field)
{
	return field->width < VARIABLE_SIZE && !field->is_self_sized &&
	       !reference_is_set(field->size);
}

/* How many elements an array has whose count field holds `count`. */
static inline uint64_t field_element_count(const struct field *field, uint64_t count)
{
	if (!field->count_unit)
		return count;
	return count / field->count_unit + (count % field->count_unit != 0);
}

/* The bit at which a member of `word` begins, if `bits_before` are taken by earlier members. */
static inline unsigned int bit_field_shift(const struct field *word, const struct field *member,
					   unsigned int bits_before, bool big_endian)
{
	if (word->type == TYPE_BIT_FIELDS && big_endian)
		return 8 * word->width - bits_before - member->width;
	return bits_before;
}

#endif
