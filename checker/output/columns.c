/* Prints the columns of a sample. fprintf() would take several times as long as perf does. */
#include "checker/output/columns.h"

#include "format/layouts/sample_parts.h"

#define NSEC_PER_SEC 1000000000

/* The columns that are no field of a PERF_RECORD_SAMPLE. */
enum { COLUMN_INSIDE = FIELD_COUNT, COLUMN_EVENT, COLUMN_MEMBER, COLUMN_FUNCTION, COLUMN_STACK };

static const char *const derived_names[] = { "inside", "event", "member", "function", "stack" };

static const unsigned int printable_fields[] = {
	FIELD_TID,
	FIELD_CPU,
	FIELD_TIME,
	FIELD_PERIOD,
	FIELD_ADDR,
	FIELD_WEIGHT,
	FIELD_IP,
	FIELD_REGS_INTR,
	FIELD_REGS_USER,
	FIELD_BRANCH_STACK,
	FIELD_PHYS_ADDR,
	FIELD_DATA_PAGE_SIZE,
	FIELD_CODE_PAGE_SIZE,
	COLUMN_INSIDE,
	COLUMN_EVENT,
	COLUMN_MEMBER,
	COLUMN_FUNCTION,
	COLUMN_STACK,
};

static bool add_column(struct columns *columns, const char *name, size_t length)
{
	for (size_t i = 0; i < COUNT_OF(printable_fields) && columns->count < COLUMNS_MAX; i++) {
		unsigned int field = printable_fields[i];
		const char *own = field < FIELD_COUNT ? sample_field_name(field)
						      : derived_names[field - FIELD_COUNT];

		if (strlen(own) == length && strncmp(own, name, length) == 0) {
			columns->fields[columns->count++] = field;
			return true;
		}
	}
	return false;
}

bool columns_parse(const char *names, struct columns *columns, struct error *error)
{
	columns->count = 0;
	for (const char *name = names;; name++) {
		size_t length = strcspn(name, ",");

		if (!add_column(columns, name, length))
			return fail(
				error,
				"--columns: expected at most %d names such as tid, time and ip; "
				"got '%.*s'",
				COLUMNS_MAX, (int)length, name);
		name += length;
		if (!*name)
			return true;
	}
}

static inline void put_digits(uint64_t value, unsigned int base, int least, FILE *out)
{
	char digits[20];
	int count = 0;

	for (; value || count < least; value /= base)
		digits[count++] = "0123456789abcdef"[value % base];
	while (count)
		putc_unlocked(digits[--count], out);
}

static void put_decimal(uint64_t value, int least, FILE *out)
{
	put_digits(value, 10, least, out);
}

static void put_hex(uint64_t value, FILE *out)
{
	put_digits(value, 16, 1, out);
}

/* As printf's %0*d. */
static void put_signed(int32_t value, int width, FILE *out)
{
	if (value >= 0)
		put_decimal(value, width, out);
	else
		fprintf(out, "%0*d", width, value);
}

/* perf prints a page size in the largest of B, K, M and G of which it holds at least two. */
static uint64_t in_whole_units(uint64_t size)
{
	for (int shift = 30; shift; shift -= 10)
		if (size >> shift >= 2)
			return size >> shift << shift;
	return size;
}

/* Each member of a list ends with a comma. */
static void put_member(uint64_t value, FILE *out)
{
	put_hex(value, out);
	putc_unlocked(',', out);
}

static void put_registers(const struct delivered_sample *sample, enum sample_field field, FILE *out)
{
	struct cursor registers =
		sample_register_parts(sample->layout, sample->fields, field).registers;

	while (registers.left)
		put_member(cursor_u64(&registers), out);
}

static void put_branches(const struct delivered_sample *sample, FILE *out)
{
	struct cursor entries = sample_branch_parts(sample->layout, sample->fields).entries;

	while (entries.left) {
		struct cursor entry = cursor_take(&entries, WIRE_SIZE(perf_branch_entry));

		put_member(wire_get(entry, perf_branch_entry, from), out);
		put_member(wire_get(entry, perf_branch_entry, to), out);
	}
}

/* White space in a name would split the column. */
static void put_function(const struct columns *columns, uint32_t pid, uint64_t address, FILE *out)
{
	for (const char *name = symbols_name_at(columns->symbols, pid, address); *name; name++)
		putc_unlocked((unsigned char)*name <= ' ' ? '_' : *name, out);
}

static void put_frames(const struct columns *columns, uint32_t pid, struct cursor frames, FILE *out)
{
	while (frames.left) {
		uint64_t address = cursor_u64(&frames);

		if (address < (uint64_t)CONTEXT_MAX) {
			put_function(columns, pid, address, out);
			putc_unlocked(',', out);
		}
	}
}

static bool has_value(const struct columns *columns, const struct delivered_sample *sample,
		      unsigned int field)
{
	if (field == COLUMN_FUNCTION || field == COLUMN_STACK)
		return columns->symbols &&
		       (field == COLUMN_FUNCTION || sample_has(sample->layout, FIELD_CALLCHAIN));
	if (field >= FIELD_COUNT || sample_has(sample->layout, field))
		return true;
	if (field == FIELD_WEIGHT)
		return sample_has(sample->layout, FIELD_WEIGHT_STRUCT);
	return field == FIELD_PERIOD && sample->has_period;
}

static void put_value(const struct columns *columns, const struct delivered_sample *sample,
		      unsigned int field, FILE *out)
{
	switch (field) {
	case COLUMN_EVENT:
		put_decimal(events_index_of(columns->events, sample->event), 1, out);
		break;
	case COLUMN_MEMBER:
		put_decimal(sample->member, 1, out);
		break;
	case COLUMN_FUNCTION:
		put_function(columns, sample->identity.pid, sample->ip, out);
		break;
	case COLUMN_STACK:
		put_frames(columns, sample->identity.pid, sample->frames, out);
		put_frames(columns, sample->identity.pid, sample->deferred_frames, out);
		break;
	case COLUMN_INSIDE:
		put_decimal(sample->wrapper, 1, out);
		break;
	case FIELD_TID:
		put_signed((int32_t)sample->identity.tid, 1, out);
		break;
	case FIELD_CPU:
		put_signed((int32_t)sample->identity.cpu, 3, out);
		break;
	case FIELD_TIME:
		put_decimal(sample_word(sample->fields, field) / NSEC_PER_SEC, 1, out);
		putc_unlocked('.', out);
		put_decimal(sample_word(sample->fields, field) % NSEC_PER_SEC, 9, out);
		break;
	case FIELD_PERIOD:
		put_decimal(sample->period, 1, out);
		break;
	case FIELD_WEIGHT:
		put_decimal(sample_weight(sample->fields), 1, out);
		break;
	case FIELD_IP:
		put_hex(sample->ip, out);
		break;
	case FIELD_REGS_INTR:
	case FIELD_REGS_USER:
		put_registers(sample, field, out);
		break;
	case FIELD_BRANCH_STACK:
		put_branches(sample, out);
		break;
	case FIELD_DATA_PAGE_SIZE:
	case FIELD_CODE_PAGE_SIZE:
		put_decimal(in_whole_units(sample_word(sample->fields, field)), 1, out);
		break;
	default:
		put_hex(sample_word(sample->fields, field), out);
	}
}

void columns_print(const struct columns *columns, const struct delivered_sample *sample, FILE *out)
{
	for (size_t i = 0; i < columns->count; i++) {
		if (has_value(columns, sample, columns->fields[i]))
			put_value(columns, sample, columns->fields[i], out);
		else
			putc_unlocked('-', out);
		putc_unlocked(i + 1 < columns->count ? ' ' : '\n', out);
	}
}
