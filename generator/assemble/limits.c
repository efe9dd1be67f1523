/* Adds up the sizes of the attrs and the features, and reports the line that exceeds a limit. */
#include "generator/assemble/limits.h"

#include <stdlib.h>

#include "format/read/limits.h"

enum { MOST_ATTR_BYTES = 32 << 20, MOST_FEATURE_BYTES = 2 * LIMIT_SECTION_SIZE };

bool limits_admit_event(const struct events *events, struct cursor attr, struct cursor ids,
			size_t *largest_attr, const struct text_value *line, struct error *error)
{
	if (events->count == LIMIT_EVENTS || attr.left > LIMIT_ATTR_SIZE)
		return fail_at(line, error,
			       "expected at most %d events, and at most %d bytes in an attr",
			       LIMIT_EVENTS, LIMIT_ATTR_SIZE);
	if (events->id_count + ids.left / 8 > LIMIT_IDS)
		return fail_at(line, error, "expected at most %d ids in all attrs together",
			       LIMIT_IDS);
	if (attr.left > *largest_attr)
		*largest_attr = attr.left;
	/* In a file, every attr is as large as the largest. */
	if ((events->count + 1) * *largest_attr > MOST_ATTR_BYTES)
		return fail_at(line, error,
			       "with this line there are %zu attrs of up to %zu bytes each; "
			       "expected at most %d MiB in total",
			       events->count + 1, *largest_attr, MOST_ATTR_BYTES >> 20);
	return true;
}

bool limits_keep_feature(struct description *description, unsigned int id, struct buffer *content,
			 const struct text_value *line, struct error *error)
{
	uint64_t total = content->size;

	for (unsigned int other = 0; other < FEATURE_BITS; other++)
		if (other != id)
			total += description->features[other].size;
	if (total > MOST_FEATURE_BYTES)
		return fail_at(line, error, "expected at most %d MiB in all features together",
			       MOST_FEATURE_BYTES >> 20);
	/* The buffer can be far larger than its content, after a `size` has cut that. */
	uint8_t *bytes = realloc(content->bytes, content->size + 1);

	if (!bytes)
		return fail_memory(error);
	struct buffer *feature = description_set_feature(description, id);

	buffer_free(feature);
	*feature = (struct buffer){ bytes, content->size, content->size + 1, content->big_endian };
	*content = (struct buffer){ .big_endian = content->big_endian };
	return true;
}
