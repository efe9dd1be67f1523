/* Puts a stdio stream over an output's draft. */
#include "support/text_output.h"

#include <errno.h>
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
	return true;
}

bool text_output_commit(struct text_output *text, struct error *error)
{
	if (text->file && (fflush(text->file) != 0 || ferror(text->file)))
		return fail_errno(error, "cannot write %s",
				  text->output.path ? text->output.path : text->description);
	return output_commit(&text->output, error);
}

void text_output_end(struct text_output *text)
{
	if (text->file)
		fclose(text->file);
	text->file = NULL;
	output_end(&text->output);
}
