/* The defaults of the encoding options, and the words for their values. */
#include "generator/encode/options.h"

#include <stdlib.h>

const char *const compression_names[] = { "none", "unaligned", "aligned", "auto", NULL };
const char *const split_names[] = { "none", "record", "block", "frame", NULL };
const char *const endian_names[] = { "little", "big", NULL };
const char *const damage_names[] = {
	"none",		"unfinished",	 "cut-record", "cut-header",   "cut-boundary",
	"cut-features", "trailing-text", "zstd",       "blank-header", "leading-text",
	"cut-attrs",	"cut-block",	 "terminal",   "overlap",      "odd-ids",
	"data-size",	"sample-size",	 "sample-id",  "sample-cpu",   NULL,
};

struct encoding_options encoding_options_default(void)
{
	return (struct encoding_options){
		.mode = UNSET,
		.compression = UNSET,
		.split = UNSET,
		.endian = UNSET,
		.data_files = UNSET,
		.directory_version = UNSET,
		.end_marker = UNSET,
		.level = 1,
	};
}

void encoding_options_free(struct encoding_options *options)
{
	free(options->unknowns);
}
