/* The operations on a conversion that belong to none of its steps. */
#include "generator/convert/conversion.h"

#include <stdlib.h>

void conversion_free(struct conversion *job)
{
	description_free(&job->description);
	free(job->rewritten_events);
	buffer_free(&job->scratch);
	buffer_free(&job->build_ids);
	map_free(&job->build_ids_seen);
	recording_close(job->source);
}

bool conversion_accept_loss(struct conversion *job, const char *loss, struct error *error)
{
	if (!job->options->allow_loss)
		return refuse(
			error,
			"samples would be lost or altered: %s. Pass --allow-loss to accept that",
			loss);
	struct change *change = change_log_add(job->changes, "%s", loss);

	if (!change)
		return fail_memory(error);
	change->lossy = true;
	return true;
}
