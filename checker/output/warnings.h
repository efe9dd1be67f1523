/* A model's warnings as sentences, for the table and the JSON alike. */
#ifndef CHECKER_OUTPUT_WARNINGS_H
#define CHECKER_OUTPUT_WARNINGS_H

#include "checker/models/model.h"

typedef void warning_printer(void *context, const char *text);

/* Calls `print` with the text of each warning. */
void warnings_print(const struct model *model, warning_printer *print, void *context);

#endif
