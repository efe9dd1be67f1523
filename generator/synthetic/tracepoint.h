/* The tracepoint raw_syscalls:sys_exit, described as tracefs describes it. */
#ifndef GENERATOR_SYNTHETIC_TRACEPOINT_H
#define GENERATOR_SYNTHETIC_TRACEPOINT_H

#include "support/buffer.h"

enum { TRACEPOINT_ID = 21 };

/* The fields of the tracing data, in the text form. */
extern const char tracepoint_formats[];
/* A sample's RAW field, with its length. */
void tracepoint_put_raw(struct buffer *out, uint32_t tid, uint64_t call, uint64_t result);

#endif
