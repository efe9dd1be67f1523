/*
 * Recognises what people mistake for a recording: an archive of one, the output of perf script, or
 * a pipe that was captured together with standard error.
 */
#include "format/read/sniff.h"

#include <regex.h>

#include "format/layouts/offsets.h"

static const struct signature {
	size_t offset, size;
	const char *bytes;
	enum cause cause;
} signatures[] = {
	{ 0, 2, "\x1f\x8b", CAUSE_GZIP },
	{ 0, 6,
	  "\xfd"
	  "7zXZ\0",
	  CAUSE_XZ },
	{ 0, 4, "\x28\xb5\x2f\xfd", CAUSE_ZSTD },
	{ 0, 3, "BZh", CAUSE_BZIP2 },
	{ 0, 4, "PK\3\4", CAUSE_ZIP },
	{ 257, 5, "ustar", CAUSE_TAR },
	{ 0, 8, "PERFFILE", CAUSE_ANCIENT_MAGIC },
};

static const char *const magics[] = { "PERFILE2", "2ELIFREP" };

size_t sniff_text_length(struct cursor bytes)
{
	size_t length = 0;

	for (; bytes.left; length++) {
		uint8_t byte = cursor_u8(&bytes);

		if (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r' && byte != '\033')
			break;
	}
	return length;
}

bool sniff_header_is_text(struct cursor bytes)
{
	return sniff_text_length(cursor_take(&bytes, RECORD_HEADER_SIZE)) == RECORD_HEADER_SIZE;
}

/* Looks for a thread id, perhaps a CPU, and seconds with a colon: " 4200 [001] 1000.000250:". */
static bool looks_like_script(struct cursor text)
{
	char lines[8192] = "";
	regex_t pattern;

	cursor_copy(&text, text.left < sizeof(lines) ? text.left : sizeof(lines) - 1, lines);
	if (regcomp(&pattern, "[0-9]+ +(\\[[0-9]+\\] +)?[0-9]+\\.[0-9]{6,9}: ",
		    REG_EXTENDED | REG_NOSUB) != 0)
		return false;
	bool found = regexec(&pattern, lines, 0, NULL, 0) == 0;

	regfree(&pattern);
	return found;
}

static enum cause identify(struct cursor start, uint64_t *offset)
{
	size_t text_length = sniff_text_length(start);

	if (!start.left)
		return CAUSE_EMPTY_FILE;
	for (size_t i = 0; i < COUNT_OF(signatures); i++)
		if (cursor_starts_with(cursor_from(start, signatures[i].offset),
				       signatures[i].bytes, signatures[i].size))
			return signatures[i].cause;
	for (size_t i = 0; i < COUNT_OF(magics); i++) {
		size_t found = cursor_find(start, magics[i], 8);

		if (start.left < 8 && cursor_starts_with(start, magics[i], start.left))
			return CAUSE_CUT_FILE_HEADER;
		if (found < text_length && text_length < start.left) {
			*offset = found;
			return CAUSE_TEXT_BEFORE_HEADER;
		}
	}
	if (text_length < start.left)
		return CAUSE_BAD_MAGIC;
	return looks_like_script(start) ? CAUSE_SCRIPT_TEXT : CAUSE_TEXT;
}

void sniff_foreign_file(struct cursor start, struct findings *findings)
{
	struct place place = { 0 };
	enum cause cause = identify(start, &place.offset);

	findings_add_bare(findings, cause, place);
}
