/*
 * The most that a file may ask of the reader, so that a crafted one cannot exhaust memory.
 * docs/checker.md gives the reasons for the numbers.
 */
#ifndef FORMAT_READ_LIMITS_H
#define FORMAT_READ_LIMITS_H

enum {
	LIMIT_EVENTS = 1 << 16,
	LIMIT_IDS = 1 << 22,
	LIMIT_ATTR_SIZE = 4096,
	LIMIT_SECTION_SIZE = 64 << 20,
	LIMIT_DIRECTORY_FILES = 1 << 14,
	/* 128 MiB, which is what zstd's highest level uses. */
	LIMIT_ZSTD_WINDOW_LOG = 27,
	/* Passing this one is no flaw: further unknown types are only counted together. */
	LIMIT_NAMED_TYPES = 1024,
};

#endif
