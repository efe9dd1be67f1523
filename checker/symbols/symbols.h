/*
 * For --symfs: follows a recording's mappings, checks build ids, and names the function at an
 * address.
 */
#ifndef CHECKER_SYMBOLS_SYMBOLS_H
#define CHECKER_SYMBOLS_SYMBOLS_H

#include "checker/symbols/elf_file.h"
#include "format/read/recording.h"

/* A file that the recording names. */
struct binary {
	char *path;
	struct build_id expected;
	/* The first process that mapped it, and the samples that lie in it. */
	uint32_t pid;
	uint64_t samples;
	bool loaded;
	struct elf_file elf;
};

struct hot_function {
	const struct binary *binary;
	const struct function *function;
};

struct symbols {
	const char *root;
	struct binary **binaries;
	size_t binary_count;
	/* Search trees: binaries by path, and mapped ranges by process and address. */
	void *by_path, *ranges;
	/* The parent of each process, from PERF_RECORD_FORK. */
	struct map parents;
	/*
	 * Samples that came before their mapping. That happens because perf record empties the
	 * ring buffers one CPU at a time.
	 */
	struct early_sample {
		uint32_t pid;
		uint64_t address;
	} * early;
	size_t early_count;
	uint64_t unresolved, kernel_samples;
	/* kptr_restrict hid the kernel's address from perf record. */
	bool kernel_is_hidden;
	/* After `symbols_finish`: the sampled functions, most samples first. */
	struct hot_function *hot;
	size_t hot_count;
	bool out_of_memory;
};

/* Looks for the recording's files under `root`. The symbols must be freed even if this fails. */
bool symbols_open(struct symbols *symbols, const char *root, struct recording *recording,
		  struct error *error);
void symbols_free(struct symbols *symbols);
bool symbols_take(struct symbols *symbols, const struct record *record, struct error *error);
bool symbols_finish(struct symbols *symbols, struct error *error);
/* Returns NULL if no file with the right build id has a function there. */
struct function *symbols_resolve(struct symbols *symbols, uint32_t pid, uint64_t address);
/* The name of that function, or "[unknown]" as perf prints it. */
const char *symbols_name_at(struct symbols *symbols, uint32_t pid, uint64_t address);

enum build_id_check { BUILD_ID_MATCH, BUILD_ID_MISMATCH, BUILD_ID_MISSING, BUILD_ID_UNSTATED };

extern const char *const build_id_check_names[];
enum build_id_check binary_check_build_id(const struct binary *binary);

struct build_id_text {
	char text[2 * BUILD_ID_MAX_SIZE + 1];
};

struct build_id_text build_id_text(const struct build_id *id);

#endif
