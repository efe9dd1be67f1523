/*
 * The workload's description of itself, which perf's recording is checked against. The first word
 * of each line gives its kind. runner/perfcompat/writing/statement.py reads the lines.
 */
#ifndef WORKLOAD_STATEMENT_H
#define WORKLOAD_STATEMENT_H

#include <stdbool.h>
#include <stdio.h>

#include "workload/tasks.h"

/* "map PID LINE", for each line of the process's /proc/PID/maps. */
bool state_maps(FILE *out, pid_t pid);
/* "build-id ADDRESS HEX", for each loaded ELF file, with the address of its note. */
void state_build_ids(FILE *out);
/* "task PID TID PPID CPU PAGES PAGE_COUNT FAULTS DEV:INO,... NAME" */
void state_task(FILE *out, const struct task *task);

#endif
