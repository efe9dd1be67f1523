/* Turns the arguments of perfcompat-gen into a recipe. */
#ifndef GENERATOR_COMMAND_LINE_H
#define GENERATOR_COMMAND_LINE_H

#include "generator/recipe.h"

/* The recipe must be freed even if this fails. */
bool command_line_parse(int argc, char **argv, struct recipe *recipe, struct error *error);
void command_line_print_usage(void);

#endif
