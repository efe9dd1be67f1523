#include "format/read/recording.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/read/header.h"
#include "format/read/limits.h"
#include "format/read/sniff.h"
#include "support/sink.h"

const char *const mode_names[] = { "file", "pipe", "dir", NULL };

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

static bool list_directory(struct recording *recording, const char *path, struct error *error)
{
	DIR *directory = opendir(path);
	bool ok = directory || fail_errno(error, "cannot list %s", path);

	for (struct dirent *entry; ok && (entry = readdir(directory));) {
		struct stat status;

		if (strncmp(entry->d_name, "data.", 5) != 0 ||
		    fstatat(dirfd(directory), entry->d_name, &status, 0) != 0 ||
		    !S_ISREG(status.st_mode))
			continue;
		if (recording->part_count > LIMIT_DIRECTORY_FILES) {
			findings_add(&recording->findings, CAUSE_OVER_LIMIT, (struct place){ 0 },
				     "more than %d files in the directory", LIMIT_DIRECTORY_FILES);
			recording->has_records = false;
			break;
		}
		ok = add_part(recording, path, entry->d_name, error);
		if (ok)
			recording->parts[recording->part_count - 1].size = status.st_size;
	}
	if (directory)
		closedir(directory);
	qsort(recording->parts + 1, recording->part_count - 1, sizeof(*recording->parts),
	      compare_parts);
	return ok;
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
	return window_init(&recording->head, false, 0, error) &&
	       window_fill(&recording->head, input, PIPE_HEADER_SIZE, SNIFF_SIZE, error);
}

/* Replaces a pipe by an unnamed temporary file with the same bytes. */
static bool spool(struct recording *recording, struct error *error)
{
	struct window *head = &recording->head;
	struct sink copy;

	if (!sink_open_temporary(&copy, recording->input.progress, error))
		return false;
	bool ok = true;

	while (ok && head->unread.left)
		ok = sink_put(&copy, cursor_take(&head->unread, head->unread.left), error) &&
		     window_fill(head, &recording->input, 1, UINT64_MAX, error);
	ok = ok && sink_flush(&copy, error);
	if (ok) {
		close(recording->input.fd);
		recording->input.fd = dup(copy.fd);
		recording->input.size = recording->parts[0].size = copy.size;
	}
	sink_close(&copy);
	return ok;
}

static bool read_start(struct recording *recording, bool rereadable, struct error *error)
{
	struct window *head = &recording->head;
	uint64_t magic = cursor_u64_at(head->unread, 0);

	if (magic != MAGIC && magic != __builtin_bswap64(MAGIC)) {
		if (!window_fill(head, &recording->input, SNIFF_SIZE, SNIFF_SIZE, error))
			return false;
		sniff_foreign_file(head->unread, &recording->findings);
		return true;
	}
	recording->big_endian = head->unread.big_endian = magic != MAGIC;
	bool pipe_mode = cursor_u64_at(head->unread, 8) == PIPE_HEADER_SIZE;

	if (recording->through_pipe && (rereadable || !pipe_mode) && !spool(recording, error))
		return false;
	if (!pipe_mode)
		return header_read(recording, error);
	recording->mode = MODE_PIPE;
	recording->data = (struct section){ PIPE_HEADER_SIZE, UINT64_MAX - PIPE_HEADER_SIZE };
	recording->has_records = true;
	return true;
}

static bool load(struct recording *recording, const char *path, bool rereadable,
		 struct error *error)
{
	bool is_stdin = strcmp(path, "-") == 0;
	struct stat status;
	bool is_directory = !is_stdin && stat(path, &status) == 0 && S_ISDIR(status.st_mode);

	if (!add_part(recording, is_directory ? path : "", is_directory ? "data" : path, error))
		return false;
	recording->mode = is_directory ? MODE_DIR : MODE_FILE;
	if (is_directory && (stat(recording->parts[0].path, &status) == 0 ? !S_ISREG(status.st_mode)
									  : errno == ENOENT)) {
		findings_add(&recording->findings, CAUSE_NO_DATA_FILE, (struct place){ 0 }, "%s",
			     "");
		return true;
	}
	char kcore[PATH_MAX];

	snprintf(kcore, sizeof(kcore), "%s/kcore_dir", path);
	recording->has_kcore = is_directory && access(kcore, F_OK) == 0;
	if (!open_input(recording, is_stdin, error) || !read_start(recording, rereadable, error))
		return false;

	/* A damaged header has lost the feature that says whether the other files count. */
	bool has_parts =
		recording->facts.directory_version || recording->findings.state != STATE_INTACT;

	if (recording->mode == MODE_DIR && recording->has_records && has_parts &&
	    !list_directory(recording, path, error))
		return false;
	if (recording->has_records && recording->facts.directory_version &&
	    recording->part_count == 1)
		findings_add(&recording->findings, CAUSE_DIRECTORY_PART, (struct place){ 0 }, "%s",
			     "");
	return true;
}

bool recording_open(const char *path, bool rereadable, struct progress *progress,
		    struct recording **recording, struct error *error)
{
	*recording = calloc(1, sizeof(**recording));
	if (!*recording)
		return fail_memory(error);
	(*recording)->input = (struct input){ .fd = -1, .progress = progress };
	if (load(*recording, path, rereadable, error))
		return true;
	recording_close(*recording);
	*recording = NULL;
	return false;
}

void recording_close(struct recording *recording)
{
	if (!recording)
		return;
	for (size_t i = 0; i < recording->part_count; i++)
		free(recording->parts[i].path);
	free(recording->parts);
	if (recording->input.fd >= 0)
		close(recording->input.fd);
	window_free(&recording->head);
	events_free(&recording->events);
	free(recording);
}

uint64_t recording_size(const struct recording *recording)
{
	uint64_t size = 0;

	for (size_t i = 0; i < recording->part_count; i++)
		size += recording->parts[i].size;
	return size;
}

bool recording_load_feature(struct recording *recording, const struct feature *feature,
			    struct buffer *out, struct error *error)
{
	out->big_endian = recording->big_endian;
	out->size = 0;
	if (feature->section.size <= LIMIT_SECTION_SIZE)
		return input_load(&recording->input, feature->section.offset, feature->section.size,
				  out, error);
	findings_add(&recording->findings, CAUSE_OVER_LIMIT,
		     (struct place){ 0, feature->section.offset },
		     "feature %" PRIu64 " has %" PRIu64 " bytes; the limit is %d", feature->id,
		     feature->section.size, LIMIT_SECTION_SIZE);
	recording->has_records = false;
	return true;
}

bool recording_add_event(struct recording *recording, struct cursor attr, struct cursor ids,
			 struct place place, struct error *error)
{
	struct events *events = &recording->events;

	if (events->count < LIMIT_EVENTS && attr.left <= LIMIT_ATTR_SIZE &&
	    events->id_count + ids.left / 8 <= LIMIT_IDS)
		return events_add(events, attr, ids) || fail_memory(error);
	findings_add(&recording->findings, CAUSE_OVER_LIMIT, place,
		     "more than %d events, %d ids or %d bytes in an attr", LIMIT_EVENTS, LIMIT_IDS,
		     LIMIT_ATTR_SIZE);
	recording->has_records = false;
	return true;
}

void recording_note_feature(struct recording *recording, const struct feature *feature,
			    struct place place)
{
	if (feature->id < FEATURE_BITS)
		recording->facts.seen[feature->id] = true;
	if (feature->health == HEALTH_BROKEN)
		findings_add(&recording->findings, CAUSE_BAD_FEATURE, place,
			     "%s, %" PRIu64 " bytes", feature_name(feature->id),
			     feature->section.size);
}
