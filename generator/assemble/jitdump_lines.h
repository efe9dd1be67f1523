/* Assembles a text whose header line says that it is a jitdump. */
#ifndef GENERATOR_ASSEMBLE_JITDUMP_LINES_H
#define GENERATOR_ASSEMBLE_JITDUMP_LINES_H

#include "generator/assemble/assembly.h"
#include "support/json_input.h"

/* Whether the first line of a text is the header of a format other than perf.data. */
bool jitdump_lines_begin(const struct json_value *first);
/* Reads from the line that `input` holds to the end, into the spool. An error names the line. */
bool jitdump_lines_read(struct assembly *assembly, struct json_input *input, struct error *error);
/* Copies the spool to the output. */
bool jitdump_lines_write(struct assembly *assembly, struct progress *progress, struct error *error);

#endif
