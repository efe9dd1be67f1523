/* A hash table from one 64-bit number to another. All zeros is an empty map. */
#ifndef SUPPORT_MAP_H
#define SUPPORT_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_entry {
	uint64_t key, value;
};

struct map {
	/* In order of insertion, so that reports do not depend on the hash. */
	struct map_entry *entries;
	size_t count;
	uint32_t *slots;
	size_t slot_count;
};

void map_free(struct map *map);
uint64_t *map_find(const struct map *map, uint64_t key);
/* The value for `key`, created as zero if new; NULL when out of memory. */
uint64_t *map_insert(struct map *map, uint64_t key);

/* Scatters the bits of a number (the SplitMix64 finaliser). */
static inline uint64_t scramble(uint64_t value)
{
	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

#endif
