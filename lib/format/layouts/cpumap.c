#include "format/layouts/cpumap.h"

bool cpumap_fits(struct cursor bytes)
{
	uint16_t encoding = cursor_u16(&bytes), count = cursor_u16(&bytes);

	if (encoding == CPUMAP_LIST) {
		cursor_skip_array(&bytes, count, 2);
	} else if (encoding == CPUMAP_MASK) {
		uint16_t width = cursor_u16(&bytes);

		if (width != 4 && width != 8)
			return false;
		cursor_skip(&bytes, width - 4);
		cursor_skip_array(&bytes, count, width);
	} else {
		cursor_skip(&bytes, 4);
	}
	return !bytes.overrun;
}

bool cpumap_is_known(struct cursor bytes, const struct release *release)
{
	uint16_t encoding = cursor_u16_at(bytes, 0);

	if (bytes.big_endian && !release_has(release, ROW_CPU_MAP_SWAP))
		return encoding == CPUMAP_LIST;
	switch (encoding) {
	case CPUMAP_LIST:
		return true;
	case CPUMAP_MASK:
		return cursor_u16_at(bytes, 4) == 8 || release_has(release, ROW_CPU_MAP_MASK32);
	case CPUMAP_RANGE:
		return release_has(release, ROW_CPU_MAP_RANGE);
	default:
		return false;
	}
}

static void add(struct cpumap *map, uint64_t cpu)
{
	if (cpu <= CPU_ANY)
		map->words[cpu / 64] |= BIT(cpu % 64);
}

void cpumap_add_word(struct cpumap *map, uint64_t first, uint64_t word)
{
	for (; word; word &= word - 1)
		add(map, first + __builtin_ctzll(word));
}

void cpumap_add_list(struct cpumap *map, struct cursor data)
{
	for (uint16_t count = cursor_u16(&data); count && data.left; count--)
		add(map, cursor_u16(&data));
}

void cpumap_add_mask(struct cpumap *map, struct cursor data)
{
	uint64_t count = cursor_u16(&data), width = cursor_u16(&data);
	bool narrow = width == 4;
	unsigned int word_bits = narrow ? 32 : 64;

	/* 64-bit words are preceded by padding. */
	cursor_skip(&data, narrow ? 0 : 4);
	for (uint64_t first = 0; first < count * width * 8 && data.left; first += word_bits)
		cpumap_add_word(map, first, narrow ? cursor_u32(&data) : cursor_u64(&data));
}

static void add_range(struct cpumap *map, struct cursor data)
{
	unsigned int last = cursor_u16_at(data, 4);

	for (unsigned int cpu = cursor_u16_at(data, 2); cpu <= last; cpu++)
		add(map, cpu);
	if (cursor_u8(&data))
		add(map, CPU_ANY);
}

void cpumap_read(struct cursor bytes, struct cpumap *map)
{
	uint16_t encoding = cursor_u16(&bytes);

	*map = (struct cpumap){ 0 };
	if (encoding == CPUMAP_LIST)
		cpumap_add_list(map, bytes);
	else if (encoding == CPUMAP_RANGE)
		add_range(map, bytes);
	else
		cpumap_add_mask(map, bytes);
}

int32_t cpumap_nth(const struct cpumap *map, uint32_t index)
{
	if (cpumap_has(map, CPU_ANY) && !index--)
		return -1;
	for (int32_t cpu = 0; cpu < CPU_ANY; cpu++)
		if (cpumap_has(map, cpu) && !index--)
			return cpu;
	return -1;
}

void cpumap_write(const struct cpumap *map, struct buffer *out)
{
	size_t start = out->size;

	buffer_u16(out, CPUMAP_LIST);
	buffer_u16(out, 0);
	if (cpumap_has(map, CPU_ANY))
		buffer_u16(out, CPU_ANY);
	for (unsigned int cpu = 0; cpu < CPU_ANY; cpu++)
		if (cpumap_has(map, cpu))
			buffer_u16(out, cpu);
	buffer_set_number(out, start + 2, 2, (out->size - start - 4) / 2);
}
