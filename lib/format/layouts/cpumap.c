#include "format/layouts/cpumap.h"

enum { ENCODING_LIST, ENCODING_MASK, ENCODING_RANGE };

bool cpumap_fits(struct cursor bytes)
{
	uint16_t encoding = cursor_u16(&bytes), count = cursor_u16(&bytes);

	if (encoding == ENCODING_LIST) {
		cursor_skip_array(&bytes, count, 2);
	} else if (encoding == ENCODING_MASK) {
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

static bool takes_all_for_lists(struct cursor bytes, const struct release *release)
{
	return bytes.big_endian && !release_has(release, ROW_CPU_MAP_SWAP);
}

bool cpumap_is_known(struct cursor bytes, const struct release *release)
{
	uint16_t encoding = cursor_u16_at(bytes, 0);

	if (takes_all_for_lists(bytes, release))
		return encoding == ENCODING_LIST;
	switch (encoding) {
	case ENCODING_LIST:
		return true;
	case ENCODING_MASK:
		return cursor_u16_at(bytes, 4) == 8 || release_has(release, ROW_CPU_MAP_MASK32);
	case ENCODING_RANGE:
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

static void read_mask(struct cursor bytes, bool knows_narrow_words, struct cpumap *map)
{
	uint64_t count = cursor_u16(&bytes), width = cursor_u16(&bytes);
	bool narrow = width == 4 && knows_narrow_words;
	unsigned int word_bits = narrow ? 32 : 64;

	/* 64-bit words are preceded by padding. */
	cursor_skip(&bytes, narrow ? 0 : 4);
	for (uint64_t base = 0; base < count * width * 8 && bytes.left; base += word_bits) {
		uint64_t word = narrow ? cursor_u32(&bytes) : cursor_u64(&bytes);

		for (; word; word &= word - 1)
			add(map, base + __builtin_ctzll(word));
	}
}

void cpumap_read(struct cursor bytes, const struct release *release, struct cpumap *map)
{
	uint16_t encoding = cursor_u16(&bytes);

	*map = (struct cpumap){ 0 };
	if (encoding == ENCODING_LIST || takes_all_for_lists(bytes, release)) {
		for (uint16_t count = cursor_u16(&bytes); count && bytes.left; count--)
			add(map, cursor_u16(&bytes));
	} else if (encoding == ENCODING_RANGE && release_has(release, ROW_CPU_MAP_RANGE)) {
		unsigned int last = cursor_u16_at(bytes, 4);

		for (unsigned int cpu = cursor_u16_at(bytes, 2); cpu <= last; cpu++)
			add(map, cpu);
		if (cursor_u8(&bytes))
			add(map, CPU_ANY);
	} else {
		read_mask(bytes, release_has(release, ROW_CPU_MAP_MASK32), map);
	}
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

	buffer_u16(out, ENCODING_LIST);
	buffer_u16(out, 0);
	if (cpumap_has(map, CPU_ANY))
		buffer_u16(out, CPU_ANY);
	for (unsigned int cpu = 0; cpu < CPU_ANY; cpu++)
		if (cpumap_has(map, cpu))
			buffer_u16(out, cpu);
	buffer_set_number(out, start + 2, 2, (out->size - start - 4) / 2);
}
