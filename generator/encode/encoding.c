/* Settles an encoding, and turns away the combinations that cannot be written. */
#include "generator/encode/encoder.h"

enum { DEFAULT_DATA_FILES = 3 };

static const char *find_conflict(const struct encoding *encoding, const struct recipe *recipe)
{
	enum mode mode = encoding->container.mode;
	bool needs_header = recipe->damage == DAMAGE_UNFINISHED ||
			    recipe->damage == DAMAGE_CUT_FEATURES ||
			    recipe->damage == DAMAGE_OVERLAP;
	bool needs_compression = recipe->split != UNSET || recipe->damage == DAMAGE_ZSTD;

	for (size_t i = 0; i < recipe->unknown_count; i++)
		needs_compression |= recipe->unknowns[i].inside;
	if (needs_compression && encoding->compression == COMPRESS_NONE)
		return "--split, --damage zstd and --unknown ...,inside need --compress";
	if (mode != MODE_DIR && (recipe->data_files != UNSET || recipe->directory_version != UNSET))
		return "--files and --dir-version need --mode dir";
	if (!encoding->container.data_files && recipe->directory_version != UNSET)
		return "a directory without data.N files states no version";
	if (mode != MODE_PIPE && (recipe->end_marker > 0 || recipe->damage == DAMAGE_TRAILING_TEXT))
		return "--end-marker and --damage trailing-text need --mode pipe";
	if (mode == MODE_PIPE && (recipe->attrs_last || needs_header))
		return "a pipe has no file header, which --attrs-last or this --damage needs";
	if (recipe->attrs_last && needs_header)
		return "--attrs-last does not go with this --damage";
	return NULL;
}

bool encoding_settle(struct encoding *encoding, const struct recipe *recipe,
		     const struct release *release, struct error *error)
{
	struct container *container = &encoding->container;

	if (recipe->mode != UNSET && (enum mode)recipe->mode != container->mode) {
		container->mode = recipe->mode;
		container->data_files = DEFAULT_DATA_FILES;
	}
	if (recipe->data_files != UNSET)
		container->data_files = recipe->data_files;
	if (container->mode != MODE_DIR)
		container->data_files = 0;
	if (recipe->end_marker != UNSET)
		container->end_marker = recipe->end_marker;
	if (container->mode != MODE_PIPE)
		container->end_marker = 0;
	container->attrs_last = recipe->attrs_last;
	container->unfinished = recipe->damage == DAMAGE_UNFINISHED;
	container->overlap = recipe->damage == DAMAGE_OVERLAP;

	if (recipe->compression != UNSET)
		encoding->compression = recipe->compression;
	if (encoding->compression == COMPRESS_AS_WRITER) {
		if (!release || !release_knows_record(release, RECORD_COMPRESSED))
			return fail(error,
				    "--compress auto needs a --writer that compresses: %s or later",
				    history[ROW_RECORD_COMPRESSED].first);
		encoding->compression = release_knows_record(release, RECORD_COMPRESSED2)
						? COMPRESS_ALIGNED
						: COMPRESS_UNALIGNED;
	}
	if (recipe->split != UNSET)
		encoding->split = recipe->split;

	const char *conflict = find_conflict(encoding, recipe);

	return !conflict || fail(error, "%s", conflict);
}
