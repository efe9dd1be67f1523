/* Simulates passing a recording through a terminal, for --damage terminal. */
#ifndef FORMAT_WRITE_TERMINAL_H
#define FORMAT_WRITE_TERMINAL_H

#include "support/sink.h"

/* Copies the temporary file of `from`, with a carriage return before each line feed. */
bool terminal_copy(struct sink *from, struct sink *to, struct error *error);

#endif
