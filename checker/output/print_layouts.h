/* For --layouts: the description of the format, from which the specification is rendered. */
#ifndef CHECKER_OUTPUT_PRINT_LAYOUTS_H
#define CHECKER_OUTPUT_PRINT_LAYOUTS_H

#include <stdio.h>

void print_layouts_table(FILE *out);
void print_layouts_json(FILE *out);

#endif
