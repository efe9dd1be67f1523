/* Puts a stdio stream and a JSON stream over an output's draft. */
#include "support/text_output.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

bool text_output_begin(struct text_output *text, const char *path, const char *description,
		       struct error *error)
{
	int fd;

	text->description = description;
	if (!output_begin_file(&text->output, path, output_default_permissions(), &fd, error))
		return false;
	text->file = fdopen(fd, "w");
	if (!text->file) {
		close(fd);
		return fail_memory(error);
	}
	text->json = calloc(1, sizeof(*text->json));
	if (!text->json)
		return fail_memory(error);
	text->json->out = text->file;
	return true;
}

bool text_output_commit(struct text_output *text, struct error *error)
{
	if (text->json) {
		json_stream_flush(text->json);
		if (text->json->write_error)
			errno = text->json->write_error;
		if (text->json->write_error || ferror(text->file))
			return fail_errno(error, "cannot write %s",
					  text->output.path ? text->output.path
							    : text->description);
	}
	return output_commit(&text->output, error);
}

void text_output_end(struct text_output *text)
{
	if (text->file)
		fclose(text->file);
	text->file = NULL;
	free(text->json);
	text->json = NULL;
	output_end(&text->output);
}
