/* An example ("specimen") of every known record and feature, in each layout that it has had. */
#ifndef GENERATOR_SYNTHETIC_CATALOGUE_H
#define GENERATOR_SYNTHETIC_CATALOGUE_H

#include "generator/recipe.h"

/* Spells a JSON object as a C string, with any macros in it expanded. */
#define JSON(...) STRINGIFY(__VA_ARGS__)
#define STRINGIFY(...) #__VA_ARGS__

struct specimen {
	/* A record type or a feature id. */
	uint32_t number;
	/* The first specimen of a number is the one meant when no layout is named. */
	const char *layout;
	/* An object of the text form, or NULL if code builds it. */
	const char *fields;
	/* The history row that brought this layout; ROW_RECORD_MMAP, which is zero, for none. */
	enum row_id row;
	uint16_t misc;
	/* A record type that perf needs to have seen first. */
	uint32_t after;
	/* What a reader should learn from it, as a line of the --samples-to listing. */
	const char *fact;
	/* perf record writes this feature by default. */
	bool usual;
};

bool catalogue_find_record(const struct item_request *request, const struct specimen **found,
			   struct error *error);
/* NULL if there is none. An empty layout picks the first. */
const struct specimen *catalogue_record(uint32_t type, const char *layout);
const struct specimen *catalogue_feature(uint32_t id, const char *layout);
/* Takes a feature's name or number. */
bool catalogue_feature_id(const char *name, uint32_t *id, struct error *error);
void catalogue_print(void);

#endif
