/* Takes out the carriage returns that a terminal has put before each line feed. */
#ifndef FORMAT_READ_RETURNS_H
#define FORMAT_READ_RETURNS_H

#include "support/window.h"

/* Each terminal on the way adds one, as when adb shell runs inside ssh -t. */
enum { MOST_RETURNS = 3 };

/* Replaces `input` by an unnamed copy that lacks `count` carriage returns before each line feed. */
bool returns_remove(struct input *input, unsigned int count, struct error *error);

#endif
