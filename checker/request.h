/* What the command line asks of perfcompat-check. */
#ifndef CHECKER_REQUEST_H
#define CHECKER_REQUEST_H

#include "checker/models/model.h"
#include "checker/output/columns.h"
#include "format/text/dump.h"

struct request {
	const char *path, *symfs, *samples_to;
	bool json, trace, dump, values, history, layouts, help, version;
	bool every_command;
	/* An option was given that applies only to a recording, not to a jitdump. */
	bool wants_replay;
	enum dump_offsets offsets;
	struct columns columns;
	/* One for each --as; with --every-command, that many for each command. */
	struct model *models;
	size_t model_count, release_count;
};

/* Fills in a zeroed request, which must be freed even if this fails. */
bool request_parse(struct request *request, int argc, char **argv, struct error *error);
void request_free(struct request *request);
void request_print_usage(void);

#endif
