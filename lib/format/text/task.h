/* COMM and FORK, which tell a reader of each thread's name and parent. */
#ifndef FORMAT_TEXT_TASK_H
#define FORMAT_TEXT_TASK_H

#include <stdio.h>

#include "support/cursor.h"

/* Writes what such a record tells as a line of a listing, and nothing for any other type. */
void task_list(uint32_t type, struct cursor body, FILE *out);

#endif
