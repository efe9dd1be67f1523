/* The build id and the functions of one ELF file. */
#ifndef CHECKER_SYMBOLS_ELF_FILE_H
#define CHECKER_SYMBOLS_ELF_FILE_H

#include "format/layouts/mapping.h"

/* A function is placed by its offset in the file, since that is what a mapping's pgoff leads to. */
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

/*
 * A file that is missing or is not ELF is left with `found` unset. Returns false when out of
 * memory.
 */
bool elf_file_load(struct elf_file *file, const char *path);
void elf_file_free(struct elf_file *file);
/* Returns NULL if no function covers this offset. */
struct function *elf_file_function_at(const struct elf_file *file, uint64_t offset);

#endif
