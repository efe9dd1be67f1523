/* What the user asks of the converter, apart from the encoding. */
#ifndef GENERATOR_CONVERT_OPTIONS_H
#define GENERATOR_CONVERT_OPTIONS_H

#include "format/history/history.h"

struct convert_options {
	/* The recording to convert: a path, or "-" for standard input. */
	const char *from;
	/* The release that must be able to read the result. */
	bool has_target;
	struct release target;
	/* A recording or a tracefs with the formats of the tracepoints, or NULL. */
	const char *formats_from;
	/* Go on even if samples are lost or altered. */
	bool allow_loss;
};

#endif
