/*
 * Combines the options with the source's defaults, and rejects the combinations that cannot be
 * written.
 */
#include "generator/encode/encoding.h"

static bool damages_file_header(enum damage damage)
{
	return damage == DAMAGE_UNFINISHED || damage == DAMAGE_CUT_FEATURES ||
	       damage == DAMAGE_OVERLAP || damage == DAMAGE_BLANK_HEADER ||
	       damage == DAMAGE_CUT_ATTRS || damage == DAMAGE_ODD_IDS;
}

/* Returns the message for the first contradiction, or NULL. */
static const char *find_conflict(const struct encoding *encoding,
				 const struct encoding_options *options)
{
	enum mode mode = encoding->container.mode;
	bool needs_header = damages_file_header(options->damage);
	bool needs_compression = options->split != UNSET || options->damage == DAMAGE_ZSTD;

	for (size_t i = 0; i < options->unknown_count; i++)
		if (options->unknowns[i].inside)
			needs_compression = true;
	if (needs_compression && encoding->compression == COMPRESS_NONE)
		return "--split, --damage zstd and --unknown ...,inside need --compress";
	if (options->damage == DAMAGE_CUT_BLOCK &&
	    (encoding->compression == COMPRESS_NONE || encoding->split != SPLIT_BETWEEN_RECORDS))
		return "--damage cut-block needs --compress, and --split none";
	if (options->damage == DAMAGE_DATA_SIZE && encoding->compression != COMPRESS_ALIGNED)
		return "--damage data-size needs --compress aligned";
	if (mode == MODE_DIR && options->damage == DAMAGE_TERMINAL)
		return "--damage terminal cannot be used with --mode dir, since a directory cannot "
		       "pass through a terminal";
	if (mode != MODE_DIR &&
	    (options->data_files != UNSET || options->directory_version != UNSET))
		return "--files and --dir-version need --mode dir";
	if (!encoding->container.data_files && options->directory_version != UNSET)
		return "--dir-version needs a directory with data.N files";
	if (mode != MODE_PIPE &&
	    (options->end_marker > 0 || options->damage == DAMAGE_TRAILING_TEXT))
		return "--end-marker and --damage trailing-text need --mode pipe";
	if (mode == MODE_PIPE && options->damage == DAMAGE_LEADING_TEXT)
		return "--damage leading-text needs a file, since a pipe cannot be overwritten";
	if (mode == MODE_PIPE && (options->attrs_last || needs_header))
		return "--attrs-last and the kinds of --damage that change the file header cannot "
		       "be used with a pipe, which has no such header";
	if (options->attrs_last && needs_header)
		return "--attrs-last cannot be used with this kind of --damage";
	return NULL;
}

void encoding_choose_container(struct container *container, const struct encoding_options *options)
{
	if (options->mode != UNSET && (enum mode)options->mode != container->mode) {
		container->mode = options->mode;
		container->data_files = DEFAULT_DATA_FILES;
		container->has_file_per_ring_buffer = true;
	}
	if (options->data_files != UNSET) {
		container->data_files = options->data_files;
		container->has_file_per_ring_buffer = false;
	}
	if (container->mode != MODE_DIR)
		container->data_files = 0;
}

bool encoding_settle(struct encoding *encoding, const struct encoding_options *options,
		     const struct release *release, struct error *error)
{
	struct container *container = &encoding->container;

	encoding_choose_container(container, options);
	if (options->end_marker != UNSET)
		container->end_marker = options->end_marker;
	if (container->mode != MODE_PIPE)
		container->end_marker = 0;
	container->blank_header = options->damage == DAMAGE_BLANK_HEADER;
	container->unfinished = options->damage == DAMAGE_UNFINISHED || container->blank_header;
	container->overwritten = options->damage == DAMAGE_LEADING_TEXT;
	container->overlap = options->damage == DAMAGE_OVERLAP;
	container->cut_attrs = options->damage == DAMAGE_CUT_ATTRS;
	container->odd_ids = options->damage == DAMAGE_ODD_IDS;
	container->through_terminal = options->damage == DAMAGE_TERMINAL;
	/* A source's own choice gives way to whatever cannot go with it. */
	if (container->mode == MODE_PIPE || damages_file_header(options->damage))
		container->attrs_last = false;
	if (options->attrs_last)
		container->attrs_last = true;

	if (options->compression != UNSET)
		encoding->compression = options->compression;
	if (encoding->compression == COMPRESS_AS_WRITER) {
		if (!release || !release_knows_record(release, RECORD_COMPRESSED))
			return fail(error,
				    "--compress auto needs a --writer that compresses: %s or later",
				    history[ROW_RECORD_COMPRESSED].first);
		encoding->compression = release_knows_record(release, RECORD_COMPRESSED2)
						? COMPRESS_ALIGNED
						: COMPRESS_UNALIGNED;
	}
	if (options->split != UNSET)
		encoding->split = options->split;

	const char *conflict = find_conflict(encoding, options);

	if (conflict)
		return fail(error, "%s", conflict);
	return true;
}
