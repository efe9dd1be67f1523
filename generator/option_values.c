/* Each parser copies its text first, since strsep() writes into what it splits. */
#include "generator/option_values.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "format/layouts/record.h"
#include "support/argument.h"

enum { DEFAULT_UNKNOWN_SIZE = 24 };

struct scratch {
	char text[512];
};

static bool copy_text(const char *text, const char *what, char *out, size_t capacity,
		      struct error *error)
{
	if ((size_t)snprintf(out, capacity, "%s", text) >= capacity)
		return fail(error, "%s: '%s...' is too long", what, out);
	return true;
}

static bool parse_unknown_setting(char *setting, struct unknown_request *request,
				  struct error *error)
{
	static const char *const positions[] = { "first", "middle", "last", "spread", NULL };
	const char *name = strsep(&setting, "=");
	const char *value = setting;

	if (strcmp(name, "at") == 0 && value)
		return argument_choice(value, "--unknown at", positions, &request->position, error);
	if (strcmp(name, "count") == 0 && value)
		return argument_number(value, "--unknown count", 1, INT32_MAX, &request->count,
				       error);
	if (strcmp(name, "beyond") == 0 && value)
		return argument_number(value, "--unknown beyond", RECORD_HEADER_SIZE,
				       RECORD_MAX_SIZE, &request->beyond, error);
	if (strcmp(name, "wrap") == 0 && value)
		return argument_number(value, "--unknown wrap", 1, UINT64_MAX, &request->wrap,
				       error);
	if (strcmp(name, "wrap") == 0)
		request->wrap = UINT64_MAX;
	else if (strcmp(name, "inside") == 0 && !value)
		request->inside = true;
	else if (strcmp(name, "distinct") == 0 && !value)
		request->distinct = true;
	else
		return fail(error,
			    "--unknown: expected at=PLACE, count=N, distinct, inside, wrap[=N] or "
			    "beyond=N; got '%s'",
			    name);
	return true;
}

static int first_free_kernel_type(void)
{
	int type = RECORD_MMAP;

	while (record_kind(type))
		type++;
	return type;
}

bool option_parse_unknown(const char *text, struct unknown_request *request, struct error *error)
{
	struct scratch scratch;
	char *rest = scratch.text;
	uint64_t type, size = DEFAULT_UNKNOWN_SIZE;

	if (!copy_text(text, "--unknown", scratch.text, sizeof(scratch.text), error))
		return false;
	char *size_text = strsep(&rest, ",");

	if (!argument_number(strsep(&size_text, ":"), "--unknown TYPE", 1, UINT32_MAX, &type,
			     error))
		return false;
	if (size_text && !argument_number(size_text, "--unknown SIZE", RECORD_HEADER_SIZE,
					  RECORD_MAX_SIZE, &size, error))
		return false;
	*request = (struct unknown_request){
		.type = type, .size = size, .position = AT_MIDDLE, .count = 1
	};
	while (rest)
		if (!parse_unknown_setting(strsep(&rest, ","), request, error))
			return false;

	uint64_t last = request->distinct ? type + request->count - 1 : type;

	for (; type <= last && type < RECORD_TYPE_END; type++)
		if (record_kind(type))
			return fail(error,
				    "--unknown: type %u is %s; the free types are %d to %d, and %d "
				    "and up",
				    (unsigned int)type, record_name(type), first_free_kernel_type(),
				    RECORD_FIRST_USER - 1, RECORD_TYPE_END);
	if (last > UINT32_MAX)
		return fail(error, "--unknown: that many distinct types do not fit in 32 bits");
	if (request->wrap &&
	    (request->count > 1 || request->beyond || request->position == AT_LAST))
		return fail(error,
			    "--unknown: wrap cannot be combined with count, beyond or at=last");
	return true;
}

bool option_parse_item(const char *text, const char *what, struct item_request *request,
		       struct error *error)
{
	struct scratch scratch;
	char *setting = scratch.text;
	uint64_t size = 0;

	if (!copy_text(text, what, scratch.text, sizeof(scratch.text), error))
		return false;
	char *layout = strsep(&setting, ",");
	const char *name = strsep(&layout, ":");

	if (setting && (strncmp(setting, "size=", 5) != 0 || strcmp(what, "--record") != 0))
		return fail(error, "%s: did not expect '%s'; repeat the option to name several",
			    what, setting);
	if (setting && !argument_number(setting + 5, "--record size", RECORD_HEADER_SIZE,
					RECORD_MAX_SIZE, &size, error))
		return false;
	request->size = size;
	if (!copy_text(name, what, request->name, sizeof(request->name), error))
		return false;
	return copy_text(layout ? layout : "", what, request->layout, sizeof(request->layout),
			 error);
}

static bool parse_bit(const char *name, const char *what, struct bit_names names, uint64_t *bit,
		      struct error *error)
{
	char known[512] = "";
	size_t used = 0;

	if (isdigit((unsigned char)*name) || !names.count)
		return argument_number(name, what, 0, 63, bit, error);
	for (size_t i = 0; i < names.count; i++) {
		if (!names.names[i])
			continue;
		if (strcasecmp(name, names.names[i]) == 0) {
			*bit = i;
			return true;
		}
		used += snprintf(known + used, sizeof(known) - used, ", %s", names.names[i]);
	}
	for (char *letter = known; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return fail(error, "%s: expected a bit number%s; got '%s'", what, known, name);
}

bool option_parse_bits(const char *text, const char *what, struct bit_names names,
		       struct bit_changes *changes, struct error *error)
{
	struct scratch scratch;

	if (!copy_text(text, what, scratch.text, sizeof(scratch.text), error))
		return false;
	for (char *rest = scratch.text; rest;) {
		const char *name = strsep(&rest, ",");
		bool clears = *name == '-';
		uint64_t bit;

		if (*name == '-' || *name == '+')
			name++;
		if (!parse_bit(name, what, names, &bit, error))
			return false;
		if (clears)
			changes->clear |= BIT(bit);
		else
			changes->set |= BIT(bit);
	}
	return true;
}

bool option_parse_size(const char *text, const char *what, uint64_t *size, struct error *error)
{
	static const char units[] = "BKMG";
	struct scratch scratch;
	size_t length = strlen(text);
	const char *unit =
		length > 1 ? strchr(units, toupper((unsigned char)text[length - 1])) : NULL;

	if (!copy_text(text, what, scratch.text, sizeof(scratch.text), error))
		return false;
	if (unit)
		scratch.text[length - 1] = '\0';
	unsigned int shift = unit ? 10 * (unit - units) : 0;

	if (!argument_number(scratch.text, what, 1, INT64_MAX >> shift, size, error))
		return fail(error, "%s: expected a size such as 5000, 200K or 1G; got '%s'", what,
			    text);
	*size <<= shift;
	return true;
}
