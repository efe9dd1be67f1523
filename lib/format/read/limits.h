/*
 * The most that a file may ask of the reader, so that a crafted one cannot exhaust memory. Each
 * limit is at or above what real recordings need. A compressed record inside another one, which
 * no perf writes, also counts as over the limit. `perfcompat-check --help` repeats the numbers.
 */
#ifndef FORMAT_READ_LIMITS_H
#define FORMAT_READ_LIMITS_H

enum {
	/* Recording every tracepoint gives a few thousand events. perf 7.3 has the same limit. */
	LIMIT_EVENTS = 1 << 16,
	/* A recording has one id for each event on each CPU or thread. */
	LIMIT_IDS = 1 << 22,
	/* The largest perf_event_attr so far has 176 bytes. */
	LIMIT_ATTR_SIZE = 4096,
	/*
	 * For one feature that is parsed, and for all features together when re-encoding. Real
	 * ones take kilobytes, or megabytes with BPF.
	 */
	LIMIT_SECTION_SIZE = 64 << 20,
	/* perf record --threads writes one file for each CPU. */
	LIMIT_DIRECTORY_FILES = 1 << 14,
	/* 128 MiB, which zstd's highest level, 22, uses. perf's default level uses 0.5 MiB. */
	LIMIT_ZSTD_WINDOW_LOG = 27,
	/* Exceeding this one is not a flaw: further unknown types are just counted together. */
	LIMIT_NAMED_TYPES = 1024,
};

#endif
