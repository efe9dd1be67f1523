/* The assembler's first pass: each line goes to the description or to the spool. */
#ifndef GENERATOR_ASSEMBLE_LINES_H
#define GENERATOR_ASSEMBLE_LINES_H

#include "generator/assemble/assembly.h"

/* Reads the whole text at `path`. An error names the line. */
bool lines_read(struct assembly *assembly, const char *path, struct progress *progress,
		struct error *error);

#endif
