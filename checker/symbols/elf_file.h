/* The build id and the functions of one ELF file. */
#ifndef CHECKER_SYMBOLS_ELF_FILE_H
#define CHECKER_SYMBOLS_ELF_FILE_H

#include "format/layouts/mapping.h"

/* Placed by file offset, which is what a mapping gives. */
struct function {
	uint64_t offset, size;
	char *name;
	uint64_t samples;
};

struct elf_file {
	bool found;
	struct build_id build_id;
	struct function *functions;
	size_t function_count;
};

/* A file that is missing or not ELF is left not `found`. False when out of memory. */
bool elf_file_load(struct elf_file *file, const char *path);
void elf_file_free(struct elf_file *file);
struct function *elf_file_function_at(const struct elf_file *file, uint64_t offset);

#endif
