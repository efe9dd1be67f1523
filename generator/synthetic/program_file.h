/*
 * For --symfs: the profiled program as an ELF file, so that a reader can check its build id and
 * name its functions.
 */
#ifndef GENERATOR_SYNTHETIC_PROGRAM_FILE_H
#define GENERATOR_SYNTHETIC_PROGRAM_FILE_H

#include "generator/synthetic/profile.h"

/* Writes the file at the program's path under `root`. */
bool program_file_write(const struct program *program, const char *root, struct error *error);

#endif
