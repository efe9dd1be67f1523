/*
 * perfcompat-structs prints the layout of each struct perf_record_* in a perf's debug information,
 * as JSON. With it, `perfcompat diff` can write a patch's new record in the other byte order.
 *
 * It is a program of its own so that the checker, which a run starts thousands of times, need not
 * load libdw.
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "support/json_stream.h"
#include "support/program.h"
#include "support/scoped.h"

/* perf has about 50 such structs, and nests them 4 deep. */
enum { MOST_STRUCTS = 1024, MOST_DEPTH = 8 };

static const char prefix[] = "perf_record_";

struct listing {
	struct json_stream json;
	/* Nearly every source file of perf describes the same structs again. */
	const char *printed[MOST_STRUCTS];
	size_t printed_count;
};

static void print_type(struct json_stream *json, Dwarf_Die *type, unsigned int depth);

/* Finds the type of a member or of an array's elements, behind its typedefs and qualifiers. */
static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr(die, DW_AT_type, &attribute), type) &&
	       dwarf_peel_type(type, type) == 0;
}

// NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it.
static void print_members(struct json_stream *json, Dwarf_Die *parent, unsigned int depth)
{
	Dwarf_Die member;

	json_stream_open_array(json, "members");
	for (int end = dwarf_child(parent, &member); !end;
	     end = dwarf_siblingof(&member, &member)) {
		Dwarf_Attribute attribute;
		Dwarf_Word offset = 0;
		Dwarf_Die type;

		if (dwarf_tag(&member) != DW_TAG_member || !type_of(&member, &type))
			continue;
		json_stream_open_object(json, NULL);
		json_stream_printable(json, "name", dwarf_diename(&member));
		if (dwarf_hasattr(&member, DW_AT_bit_size)) {
			json_stream_string(json, "kind", "bit-field");
		} else {
			dwarf_formudata(dwarf_attr(&member, DW_AT_data_member_location, &attribute),
					&offset);
			json_stream_unsigned(json, "offset", offset);
			print_type(json, &type, depth + 1);
		}
		json_stream_close(json);
	}
	json_stream_close(json);
}

static const char *kind_of(Dwarf_Die *type)
{
	switch (dwarf_tag(type)) {
	case DW_TAG_base_type:
		return dwarf_diename(type) && strcmp(dwarf_diename(type), "char") == 0 ? "char"
										       : "number";
	case DW_TAG_enumeration_type:
		return "number";
	case DW_TAG_structure_type:
		return "struct";
	case DW_TAG_union_type:
		return "union";
	case DW_TAG_array_type:
		return "array";
	default:
		return "pointer";
	}
}

/* Adds the type's keys to the open object. A flexible array has the size zero. */
// NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it.
static void print_type(struct json_stream *json, Dwarf_Die *type, unsigned int depth)
{
	Dwarf_Word size;
	Dwarf_Die element;

	json_stream_string(json, "kind", depth < MOST_DEPTH ? kind_of(type) : "nested type");
	json_stream_unsigned(json, "size", dwarf_aggregate_size(type, &size) == 0 ? size : 0);
	if (depth >= MOST_DEPTH)
		return;
	if (dwarf_tag(type) == DW_TAG_structure_type)
		print_members(json, type, depth);
	if (dwarf_tag(type) == DW_TAG_array_type && type_of(type, &element)) {
		json_stream_open_object(json, "element");
		print_type(json, &element, depth + 1);
		json_stream_close(json);
	}
}

static void print_if_new_record(struct listing *listing, Dwarf_Die *die)
{
	if (dwarf_tag(die) != DW_TAG_structure_type || dwarf_hasattr(die, DW_AT_declaration))
		return;
	const char *name = dwarf_diename(die);

	if (!name || strncmp(name, prefix, strlen(prefix)) != 0 ||
	    listing->printed_count == MOST_STRUCTS)
		return;
	for (size_t i = 0; i < listing->printed_count; i++)
		if (strcmp(name, listing->printed[i]) == 0)
			return;
	listing->printed[listing->printed_count++] = name;
	json_stream_open_object(&listing->json, NULL);
	json_stream_printable(&listing->json, "name", name);
	print_type(&listing->json, die, 0);
	json_stream_close(&listing->json);
}

/* A program without debug information, such as a stripped perf or a script, has no structs. */
static bool print_structs(const char *path, struct error *error)
{
	static struct listing listing;
	SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return fail_errno(error, "cannot open %s", path);
	Dwarf *dwarf = dwarf_begin(fd, DWARF_C_READ);
	Dwarf_Die top, die;

	listing.json.out = stdout;
	json_stream_begin_document(&listing.json);
	json_stream_open_array(&listing.json, "structs");
	for (Dwarf_CU *unit = NULL;
	     dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &top, NULL) == 0;)
		for (int end = dwarf_child(&top, &die); !end; end = dwarf_siblingof(&die, &die))
			print_if_new_record(&listing, &die);
	json_stream_close(&listing.json);
	json_stream_end_document(&listing.json);
	dwarf_end(dwarf);
	return true;
}

int main(int argc, char **argv)
{
	struct progress progress = program_start();
	struct error error;
	bool ok = argc == 3 && strcmp(argv[1], "--json") == 0
			  ? print_structs(argv[2], &error)
			  : fail(&error, "usage: perfcompat-structs --json PERF");

	return program_finish("perfcompat-structs", &progress, EXIT_NOTHING_TO_REPORT,
			      ok ? NULL : &error);
}
