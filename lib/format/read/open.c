/*
 * Finds the files of a recording, and determines its mode and byte order from its first 16 bytes.
 * In perf, this is the work of perf_data__open() and of the start of perf_session__read_header().
 */
#include "format/read/open.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/read/consistency.h"
#include "format/read/header.h"
#include "format/read/limits.h"
#include "format/read/salvage.h"
#include "format/read/sniff.h"
#include "format/read/transfer.h"
#include "support/scoped.h"
#include "support/sink.h"

/* Enough to see past a screenful of text or a tar header. */
enum { SNIFF_SIZE = 16 << 10 };

static bool add_part(struct recording *recording, const char *directory, const char *name,
		     struct error *error)
{
	char *path;

	if (!array_grow(&recording->parts, recording->part_count, sizeof(*recording->parts)) ||
	    asprintf(&path, "%s%s%s", directory, *directory ? "/" : "", name) < 0)
		return fail_memory(error);
	const char *slash = strrchr(path, '/');

	recording->parts[recording->part_count++] =
		(struct part){ .path = path, .name = slash ? slash + 1 : path };
	return true;
}

static int compare_parts(const void *left, const void *right)
{
	return strverscmp(((const struct part *)left)->name, ((const struct part *)right)->name);
}

/* Adds the data.N files. Like perf_data__open_dir(), it takes any regular file named data.*. */
static bool list_directory(struct recording *recording, const char *path, struct error *error)
{
	SCOPED_DIR directory = opendir(path);

	if (!directory)
		return fail_errno(error, "cannot list %s", path);
	for (struct dirent *entry; (entry = readdir(directory));) {
		struct stat status;

		if (strncmp(entry->d_name, "data.", strlen("data.")) != 0 ||
		    fstatat(dirfd(directory), entry->d_name, &status, 0) != 0 ||
		    !S_ISREG(status.st_mode))
			continue;
		if (recording->part_count > LIMIT_DIRECTORY_FILES) {
			recording_reject(recording, CAUSE_OVER_LIMIT, 0,
					 "more than %d files in the directory",
					 LIMIT_DIRECTORY_FILES);
			break;
		}
		if (!add_part(recording, path, entry->d_name, error))
			return false;
		recording->parts[recording->part_count - 1].size = status.st_size;
	}
	qsort(recording->parts + 1, recording->part_count - 1, sizeof(*recording->parts),
	      compare_parts);
	if (recording->has_records)
		consistency_check_file_names(recording);
	return true;
}

static bool open_input(struct recording *recording, bool is_stdin, struct error *error)
{
	struct input *input = &recording->input;
	struct stat status;

	input->name = is_stdin ? "standard input" : recording->parts[0].path;
	input->fd = is_stdin ? dup(STDIN_FILENO) : open(input->name, O_RDONLY | O_CLOEXEC);
	if (input->fd < 0 || fstat(input->fd, &status) != 0)
		return fail_errno(error, "cannot open %s", input->name);
	recording->through_pipe = is_stdin || !S_ISREG(status.st_mode);
	recording->permissions = S_ISREG(status.st_mode) ? status.st_mode & 0777 : 0600;
	input->size = recording->through_pipe ? UINT64_MAX : (uint64_t)status.st_size;
	recording->parts[0].size = recording->through_pipe ? 0 : input->size;
	if (!window_init(&recording->head, false, 0, error))
		return false;
	return window_fill(&recording->head, input, PIPE_HEADER_SIZE, SNIFF_SIZE, error);
}

/* Replaces a pipe by an unnamed temporary file with the same bytes. */
static bool spool(struct recording *recording, struct error *error)
{
	struct window *head = &recording->head;
	SCOPED(sink_close) struct sink copy = { .fd = -1 };

	if (!sink_open_temporary(&copy, recording->input.progress, error))
		return false;
	while (head->unread.left) {
		if (!sink_put(&copy, cursor_take(&head->unread, head->unread.left), error))
			return false;
		if (!window_fill(head, &recording->input, 1, UINT64_MAX, error))
			return false;
	}
	if (!sink_flush(&copy, error))
		return false;
	close(recording->input.fd);
	recording->input.fd = dup(copy.fd);
	recording->input.size = copy.size;
	recording->parts[0].size = copy.size;
	head->end = 0;
	return window_fill(head, &recording->input, SNIFF_SIZE, SNIFF_SIZE, error);
}

/* A pipe that never gets beyond text or zeros may have no end, and is not worth copying. */
static bool is_uniform(struct cursor start)
{
	return sniff_text_length(start) == start.left || cursor_is_zeros(start);
}

static bool read_without_magic(struct recording *recording, struct error *error)
{
	struct window *head = &recording->head;

	if (!window_fill(head, &recording->input, SNIFF_SIZE, SNIFF_SIZE, error))
		return false;
	if (sniff_may_lack_header(head->unread)) {
		if (recording->through_pipe && !is_uniform(head->unread) &&
		    !spool(recording, error))
			return false;
		if (!input_is_pipe(&recording->input) && !salvage_without_magic(recording, error))
			return false;
	}
	if (!recording->findings.worst)
		sniff_foreign_file(head->unread, &recording->findings);
	return true;
}

/* Tells the byte order as check_magic_endian() does. Returns false if there is no magic. */
static bool read_magic(struct recording *recording)
{
	struct cursor start = recording->head.unread;
	uint64_t magic = wire_get(start, perf_pipe_file_header, magic);
	uint64_t size = wire_get(start, perf_pipe_file_header, size);

	recording->has_old_magic = cursor_starts_with(start, OLD_MAGIC, strlen(OLD_MAGIC));
	if (recording->has_old_magic)
		recording->big_endian = __builtin_bswap64(size) < size;
	else if (magic == __builtin_bswap64(MAGIC))
		recording->big_endian = true;
	else if (magic != MAGIC)
		return false;
	recording->head.unread.big_endian = recording->big_endian;
	return true;
}

static bool read_start(struct recording *recording, bool rereadable, struct error *error)
{
	struct window *head = &recording->head;

	if (!read_magic(recording))
		return read_without_magic(recording, error);
	/* Only the header's size tells perf_pipe_file_header from perf_file_header. */
	if (wire_get(head->unread, perf_pipe_file_header, size) == PIPE_HEADER_SIZE)
		recording->mode = MODE_PIPE;
	/* File mode has its features after the data, so it cannot be read without seeking. */
	bool needs_to_seek =
		rereadable || recording->mode != MODE_PIPE || transfer_is_suspected(head->unread);

	if (recording->through_pipe && needs_to_seek && !spool(recording, error))
		return false;
	if (!input_is_pipe(&recording->input) && !transfer_examine(recording, error))
		return false;
	if (findings_have(&recording->findings, CAUSE_REENCODED))
		return true;
	return header_read(recording, error);
}

static bool open_file(struct recording *recording, const char *path, bool rereadable,
		      struct error *error)
{
	recording->mode = MODE_FILE;
	if (!add_part(recording, "", path, error) ||
	    !open_input(recording, strcmp(path, "-") == 0, error))
		return false;
	return read_start(recording, rereadable, error);
}

/* Any other failure of stat() is left for open() to report as an error. */
static bool is_no_regular_file(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return errno == ENOENT;
	return !S_ISREG(status.st_mode);
}

/* perf's has_kcore_dir() too goes by the start of the name. */
bool recording_is_kcore_dir(const char *name)
{
	return strncmp(name, "kcore_dir", strlen("kcore_dir")) == 0;
}

static bool holds_kcore_dir(const char *path)
{
	SCOPED_DIR directory = opendir(path);

	for (const struct dirent *entry; directory && (entry = readdir(directory));)
		if (recording_is_kcore_dir(entry->d_name))
			return true;
	return false;
}

static bool open_directory(struct recording *recording, const char *path, bool rereadable,
			   struct error *error)
{
	recording->mode = MODE_DIR;
	if (!add_part(recording, path, "data", error))
		return false;
	if (is_no_regular_file(recording->parts[0].path)) {
		findings_add_bare(&recording->findings, CAUSE_NO_DATA_FILE, (struct place){ 0 });
		return true;
	}
	recording->has_kcore = holds_kcore_dir(path);
	if (!open_input(recording, false, error) || !read_start(recording, rereadable, error))
		return false;
	if (recording->mode != MODE_DIR || !recording->has_records)
		return true;
	/*
	 * HEADER_DIR_FORMAT says that the other files count. A damaged header may have lost that
	 * feature, so then they are read anyway.
	 */
	if (!recording->facts.directory_version && recording->findings.state == STATE_INTACT)
		return true;
	return list_directory(recording, path, error);
}

static bool open_path(struct recording *recording, const char *path, bool rereadable,
		      struct error *error)
{
	struct stat status;

	if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return open_directory(recording, path, rereadable, error);
	return open_file(recording, path, rereadable, error);
}

bool recording_open(const char *path, bool rereadable, struct progress *progress,
		    struct recording **recording, struct error *error)
{
	struct recording *opened = recording_new(progress);

	*recording = NULL;
	if (!opened)
		return fail_memory(error);
	if (!open_path(opened, path, rereadable, error)) {
		recording_close(opened);
		return false;
	}
	if (opened->has_records && opened->facts.directory_version && opened->part_count == 1)
		findings_add_bare(&opened->findings, CAUSE_DIRECTORY_PART, (struct place){ 0 });
	*recording = opened;
	return true;
}
