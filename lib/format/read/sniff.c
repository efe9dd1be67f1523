/*
 * Recognises what people mistake for a recording: an archive or an encoding of one, the output of
 * perf script or of another profiler, or a pipe that was captured together with standard error.
 */
#include "format/read/sniff.h"

#include <regex.h>

#include "format/layouts/offsets.h"
#include "support/utf8.h"

static const struct signature {
	size_t offset, size;
	const char *bytes;
	enum cause cause;
	const char *detail;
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
	/* The three magic numbers, as far as their own bytes decide the encoding. */
	{ 0, 10, "UEVSRklMRT", CAUSE_BASE64 },
	{ 0, 10, "MkVMSUZSRV", CAUSE_BASE64 },
	{ 0, 10, "UEVSRkZJTE", CAUSE_BASE64 },
	{ 0, 10, "SIMPLEPERF", CAUSE_BAD_MAGIC, "it is a report of Android's simpleperf" },
	{ 0, 4, "DTiJ", CAUSE_BAD_MAGIC, "it is a jitdump, which perf inject --jit reads" },
	{ 0, 4, "JiTD", CAUSE_BAD_MAGIC, "it is a jitdump, which perf inject --jit reads" },
	{ 0, 10, TRACING_MAGIC, CAUSE_BAD_MAGIC, "it is a trace.dat of trace-cmd" },
	{ 0, 4, "\177ELF", CAUSE_BAD_MAGIC, "it is an ELF file" },
};

static const char *const magics[] = { "PERFILE2", "2ELIFREP", OLD_MAGIC };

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

size_t sniff_zeros_length(struct cursor bytes)
{
	size_t length = 0;

	while (bytes.left && !cursor_u8(&bytes))
		length++;
	return length;
}

bool sniff_header_is_text(struct cursor bytes)
{
	return sniff_text_length(cursor_take(&bytes, RECORD_HEADER_SIZE)) == RECORD_HEADER_SIZE;
}

bool sniff_is_output(struct cursor bytes)
{
	struct cursor rest = bytes;

	if (!sniff_header_is_text(bytes))
		return false;
	/* The text can begin in the middle of a character. */
	while (bytes.left - rest.left < 3 && cursor_number_at(rest, 0, 1) >> 6 == 2)
		cursor_skip(&rest, 1);
	while (bytes.left - rest.left < RECORD_HEADER_SIZE)
		if (utf8_next(&rest) == UTF8_INVALID)
			return false;
	return true;
}

size_t sniff_find_magic(struct cursor bytes)
{
	size_t first = SIZE_MAX;

	for (size_t i = 0; i < COUNT_OF(magics); i++) {
		size_t found = cursor_find(bytes, magics[i], 8);

		if (found < first)
			first = found;
	}
	return first;
}

/* Whether a magic number comes first, with `stride` bytes for each of its letters. */
static bool spells_magic(struct cursor bytes, size_t stride)
{
	char letters[8];

	for (size_t i = 0; i < sizeof(letters); i++)
		letters[i] = (char)cursor_number_at(bytes, i * stride, 1);
	return sniff_find_magic(cursor_over(letters, sizeof(letters), false)) == 0;
}

/* The encoding of a recording that was saved as Unicode text, or NULL. */
static const char *unicode_encoding(struct cursor start)
{
	/* A byte order mark may come first, and in big-endian order a letter's zero does. */
	for (size_t skipped = 0; skipped <= 3; skipped++)
		if (spells_magic(cursor_from(start, skipped), 2))
			return "UTF-16";
	if (cursor_starts_with(start, "\xef\xbb\xbf", 3) && spells_magic(cursor_from(start, 3), 1))
		return "UTF-8";
	return NULL;
}

/* The magic ends in the format's version, which has been 2 since perf 3.4. */
static bool has_newer_magic(struct cursor start)
{
	uint8_t version = 0;

	if (cursor_starts_with(start, "PERFILE", 7))
		version = cursor_number_at(start, 7, 1);
	if (cursor_starts_with(cursor_from(start, 1), "ELIFREP", 7))
		version = cursor_number_at(start, 0, 1);
	return version > '2' && version <= '9';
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

static enum cause identify(struct cursor start, uint64_t *offset, const char **detail)
{
	size_t text_length = sniff_text_length(start);

	if (!start.left)
		return CAUSE_EMPTY_FILE;
	for (size_t i = 0; i < COUNT_OF(signatures); i++) {
		if (cursor_starts_with(cursor_from(start, signatures[i].offset),
				       signatures[i].bytes, signatures[i].size)) {
			*detail = signatures[i].detail;
			return signatures[i].cause;
		}
	}
	*detail = unicode_encoding(start);
	if (*detail)
		return CAUSE_UNICODE_TEXT;
	if (has_newer_magic(start))
		return CAUSE_NEWER_MAGIC;
	for (size_t i = 0; i < COUNT_OF(magics); i++)
		if (start.left < 8 && cursor_starts_with(start, magics[i], start.left))
			return CAUSE_CUT_FILE_HEADER;
	if (text_length == start.left)
		return looks_like_script(start) ? CAUSE_SCRIPT_TEXT : CAUSE_TEXT;
	if (sniff_find_magic(start) >= text_length)
		return CAUSE_BAD_MAGIC;
	*offset = sniff_find_magic(start);
	return CAUSE_TEXT_BEFORE_HEADER;
}

bool sniff_may_lack_header(struct cursor start)
{
	uint64_t offset = 0;
	const char *detail = NULL;
	enum cause cause = identify(start, &offset, &detail);

	if (cause == CAUSE_TEXT || cause == CAUSE_SCRIPT_TEXT)
		return true;
	if (cause != CAUSE_BAD_MAGIC || detail || start.left < FILE_HEADER_SIZE)
		return false;
	return sniff_is_output(start) || !wire_get(start, perf_file_header, magic);
}

void sniff_foreign_file(struct cursor start, struct findings *findings)
{
	struct place place = { 0 };
	const char *detail = NULL;
	enum cause cause = identify(start, &place.offset, &detail);

	findings_add(findings, cause, place, "%s", detail ? detail : "");
}
