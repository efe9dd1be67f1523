/*
 * The ways in which an output differs from its source, for the user to read. All zeros is an
 * empty log. An entry for which there is no memory is left out.
 */
#ifndef GENERATOR_ENCODE_CHANGE_LOG_H
#define GENERATOR_ENCODE_CHANGE_LOG_H

#include "support/error.h"
#include "support/json_stream.h"
#include "support/map.h"

enum { CHANGE_TEXT_SIZE = 320 };

struct change {
	char text[CHANGE_TEXT_SIZE];
	/* The number of records that it affected; zero for a change to the recording as a whole. */
	uint64_t count;
	/* Samples or other values were lost or altered. */
	bool lossy;
};

struct change_log {
	struct change *list;
	size_t count;
	struct map index_by_key;
};

void change_log_free(struct change_log *log);
/* Adds a change to the recording as a whole. Returns it, or NULL when out of memory. */
struct change *change_log_add(struct change_log *log, const char *format, ...) PRINTF_LIKE(2);
/*
 * Counts one changed record. The first call with a `key` gives the text for all that share it.
 * Returns their entry, or NULL when out of memory.
 */
struct change *change_log_count(struct change_log *log, uint64_t key, const char *format, ...)
	PRINTF_LIKE(3);
/*
 * Marks a change that one of the two functions above returned as a loss of `what`, such as
 * "samples". Refuses to continue unless `is_allowed`, which is --allow-loss.
 */
bool change_accept_loss(struct change *change, const char *what, bool is_allowed,
			struct error *error);

void change_log_print(const struct change_log *log, FILE *out);
/* Adds the array "changes" to the object that is open. */
void change_log_add_to_json(const struct change_log *log, struct json_stream *json);

#endif
