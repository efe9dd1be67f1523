/*
 * The words in which the .def files of this directory describe the format.
 *
 * The description is expanded several times: into the enums of wire.h, the offsets of offsets.h
 * and the tables of layout.c. Each expansion defines the few macros that it needs before it
 * includes all.def, and every word below is made of those.
 *
 * A field is its type, its name and then any modifiers, separated by spaces:
 *
 *	U64(nr, COUNT)
 *	X64(ips, TIMES(nr) NOTE("The innermost frame comes first."))
 *
 * Nothing is padded implicitly: a field begins where the one before it ends.
 */
#ifndef FORMAT_LAYOUTS_DESCRIPTION_VOCABULARY_H
#define FORMAT_LAYOUTS_DESCRIPTION_VOCABULARY_H

/* clang-format off */

/* Numbers: U is unsigned, S is signed, and X is an address or mask, shown in hexadecimal. */
#define NUMBER(name, bytes, shown, ...) \
	FIELD(name, bytes, DETAIL(.type = TYPE_NUMBER, .style = STYLE_##shown) __VA_ARGS__)
#define U8(name, ...) NUMBER(name, 1, UNSIGNED, __VA_ARGS__)
#define U16(name, ...) NUMBER(name, 2, UNSIGNED, __VA_ARGS__)
#define U32(name, ...) NUMBER(name, 4, UNSIGNED, __VA_ARGS__)
#define U64(name, ...) NUMBER(name, 8, UNSIGNED, __VA_ARGS__)
#define S16(name, ...) NUMBER(name, 2, SIGNED, __VA_ARGS__)
#define S32(name, ...) NUMBER(name, 4, SIGNED, __VA_ARGS__)
#define S64(name, ...) NUMBER(name, 8, SIGNED, __VA_ARGS__)
#define X16(name, ...) NUMBER(name, 2, HEX, __VA_ARGS__)
#define X32(name, ...) NUMBER(name, 4, HEX, __VA_ARGS__)
#define X64(name, ...) NUMBER(name, 8, HEX, __VA_ARGS__)
#define DOUBLE(name, ...) FIELD(name, 8, DETAIL(.type = TYPE_DOUBLE) __VA_ARGS__)

/* A fixed number of bytes: binary, or a string that is padded with zeros. */
#define BYTES(name, bytes, ...) FIELD(name, bytes, DETAIL(.type = TYPE_BYTES) __VA_ARGS__)
#define CHARS(name, bytes, ...) FIELD(name, bytes, DETAIL(.type = TYPE_CHARS) __VA_ARGS__)
/* As many bytes as a SIZED modifier says, or all that are left: binary, or unterminated text. */
#define BLOB(name, ...) FIELD(name, VARIABLE_SIZE, DETAIL(.type = TYPE_BYTES) __VA_ARGS__)
#define TEXT(name, ...) FIELD(name, VARIABLE_SIZE, DETAIL(.type = TYPE_TEXT) __VA_ARGS__)
/* A string that ends with NUL. */
#define STRING(name, ...) FIELD(name, VARIABLE_SIZE, DETAIL(.type = TYPE_STRING) __VA_ARGS__)
/* A string as do_write_string() writes it: a u32 length, then the text padded to 64 bytes. */
#define HEADER_STRING(name, ...) \
	FIELD(name, VARIABLE_SIZE, DETAIL(.type = TYPE_HEADER_STRING) __VA_ARGS__)
/* Fewer than 8 bytes of padding, up to the offset in this struct that an earlier field states. */
#define PADDING_UP_TO(name, offset, ...) \
	FIELD(name, VARIABLE_SIZE, \
	      DETAIL(.type = TYPE_GAP, .role = ROLE_RESERVED, .size.field = #offset) __VA_ARGS__)

/* Another layout. The text form shows a STRUCT as an object, and an INLINE's fields in place. */
#define STRUCT(name, of, ...) \
	NESTED(name, of, DETAIL(.type = TYPE_STRUCT, .layout = &layout_##of) __VA_ARGS__)
#define INLINE(name, of, ...) STRUCT(name, of, DETAIL(.is_inline = true) __VA_ARGS__)
/* An INLINE whose alternatives all take the same number of bytes. */
#define UNION(name, of, bytes) \
	FIELD(name, bytes, DETAIL(.type = TYPE_STRUCT, .layout = &layout_##of, .is_inline = true))

/* A word of C bit-fields, which a big-endian compiler fills from the top bit down. */
#define BIT_FIELDS(name, bytes, of, ...) \
	FIELD(name, bytes, \
	      DETAIL(.type = TYPE_BIT_FIELDS, .layout = &layout_##of, .is_inline = true) __VA_ARGS__)
/* A word whose parts are counted from the lowest bit up in either byte order. */
#define WORD_PARTS(name, bytes, of, ...) \
	FIELD(name, bytes, DETAIL(.type = TYPE_WORD_PARTS, .layout = &layout_##of) __VA_ARGS__)
/* A member of either. Its width is in bits. */
#define BITS(name, bits, ...) NUMBER(name, bits, UNSIGNED, __VA_ARGS__)

/* What a number is for; see enum field_role. */
#define COUNT DETAIL(.role = ROLE_COUNT)
#define SELECTOR DETAIL(.role = ROLE_SELECTOR)
#define RESERVED DETAIL(.role = ROLE_RESERVED)
#define ROLE(which) DETAIL(.role = ROLE_##which)
/* Later layouts depend on this value, and find it in the context. */
#define SETS(value) DETAIL(.sets = CONTEXT_VALUE_##value)

/* Arrays, by an earlier field, by the context, or for as long as there are bytes. */
#define TIMES(name) VARYING(.is_array = true, .count.field = #name)
#define TIMES_CONTEXT(value) VARYING(.is_array = true, .count.context = CONTEXT_VALUE_##value)
#define TO_THE_END VARYING(.is_array = true)
/* The count is in bits, and each element holds this many of them. */
#define BITS_EACH(bits) DETAIL(.count_unit = (bits))

/* An earlier field gives the size in bytes, of each element if this is an array. */
#define SIZED(name) VARYING(.size.field = #name)
/* The struct holds its own size, in a field with ROLE(OWN_SIZE). */
#define SELF_SIZED VARYING(.is_self_sized = true)
/* Content that does not follow the layout is opaque, and no flaw of the file. */
#define OR_OPAQUE DETAIL(.may_be_opaque = true)
/* A STRING is followed by zeros up to a multiple of 8 bytes. */
#define PADDED_TO_8 DETAIL(.is_padded = true)
/* What the fields of a sized STRUCT leave over is padding, even where a writer left stale bytes. */
#define ENDS_WITH_PADDING DETAIL(.is_padded = true)

/* Conditions. The last argument of CONDITION is what messages and the manual show. */
#define CONDITION(source, bits, low, high, words) \
	VARYING(.when = { .value = { source }, .mask = (bits), .least = (low), .most = (high), \
			  .text = (words) })
#define IN_CONTEXT(value) .context = CONTEXT_VALUE_##value
#define IN_FIELD(name) .field = #name
#define IF_SAMPLE(bit) \
	SAMPLE_BIT(bit) \
	CONDITION(IN_CONTEXT(SAMPLE_TYPE), BIT(FIELD_##bit), 1, UINT64_MAX, "sample_type has " #bit)
#define IF_READ(bit) \
	CONDITION(IN_CONTEXT(READ_FORMAT), READ_##bit, 1, UINT64_MAX, "read_format has " #bit)
#define UNLESS_READ(bit) \
	CONDITION(IN_CONTEXT(READ_FORMAT), READ_##bit, 0, 0, "read_format lacks " #bit)
#define IF_BRANCH(bit) \
	CONDITION(IN_CONTEXT(BRANCH_TYPE), BRANCH_##bit, 1, UINT64_MAX, \
		  "branch_sample_type has " #bit)
#define IF_MISC(bit) CONDITION(IN_CONTEXT(MISC), MISC_##bit, 1, UINT64_MAX, "misc has " #bit)
#define UNLESS_MISC(bit) CONDITION(IN_CONTEXT(MISC), MISC_##bit, 0, 0, "misc lacks " #bit)
#define IF_SIMD_ENABLED \
	CONDITION(IN_CONTEXT(SIMD_ENABLED), UINT64_MAX, 1, UINT64_MAX, \
		  "the attr uses its sample_simd fields")
#define IF_HAS(name, prefix, bit) \
	CONDITION(IN_FIELD(name), prefix##bit, 1, UINT64_MAX, #name " has " #bit)
#define IF_IS(name, prefix, constant) \
	CONDITION(IN_FIELD(name), UINT64_MAX, prefix##constant, prefix##constant, \
		  #name " is " #constant)
#define IF_EQUALS(name, number) \
	CONDITION(IN_FIELD(name), UINT64_MAX, number, number, #name " is " #number)
#define IF_AT_LEAST(name, number) \
	CONDITION(IN_FIELD(name), UINT64_MAX, number, UINT64_MAX, #name " is at least " #number)
#define IF_AT_MOST(name, number) \
	CONDITION(IN_FIELD(name), UINT64_MAX, 0, number, #name " is at most " #number)
#define IF_NOT_ZERO(name) CONDITION(IN_FIELD(name), UINT64_MAX, 1, UINT64_MAX, #name " is not 0")

/*
 * Older writers stop before this field, and only the size tells. It and the fields up to the next
 * such mark are present if they all fit. Offsets are unaffected, since the cursor reads zeros
 * beyond the end.
 */
#define APPENDED DETAIL(.is_appended = true)

/*
 * The first release: a row of history.def, or for what has no row, the release itself. Without
 * one, a field is as old as its layout, or as the APPENDED field before it. A struct is as old as
 * its first use, unless its first field says otherwise.
 */
#define SINCE(row) DETAIL(.since = &history[ROW_##row])
#define SINCE_RELEASE(release) DETAIL(.since_release = (release))

/* What the assembler writes if the text leaves the field out, where that is not zero. */
#define DEFAULT(number) DETAIL(.default_number = (number))
#define DEFAULT_TEXT(text) DETAIL(.default_text = (text))
/* The list that names the field's bits or values. The text form accepts those names. */
#define NAMED(list) DETAIL(.constants = &constants_##list)
/* The layout of the bits of a word that the text form shows whole. */
#define MADE_OF(of) DETAIL(.layout = &layout_##of)
/* Another member of the same C union. The text form accepts its name too. */
#define ALSO_NAMED(name) DETAIL(.alias = (name))
/*
 * The value says how the file is laid out, and nothing of the machine or the program that was
 * recorded. `perfcompat reduce` replaces every value that lacks this mark.
 */
#define PUBLIC DETAIL(.is_public = true)
#define NOTE(text) DETAIL(.note = (text))

/* How a record is framed; see struct record_kind. */
#define PLAIN_RECORD .misc = 0
#define USUAL_MISC(bits) .misc = (bits)
#define MAY_BE_UNALIGNED .may_be_unaligned = true
#define MAY_HAVE_TRAILER .may_have_trailer = true
#define FOLLOWED_BY(of) .payload = (&layout_##of)

/* clang-format on */

#endif
