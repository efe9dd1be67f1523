/* Open addressing over an array of slots, each of which points into a dense array of entries. */
#include "support/map.h"

#include <stdlib.h>

#include "support/buffer.h"

void map_free(struct map *map)
{
	free(map->entries);
	free(map->slots);
	*map = (struct map){ 0 };
}

/* Keys often come in sequence, so runs of this many share a cache line of slots. */
enum { RUN = 16 };

/*
 * Finds the key's slot, or the free one where it belongs. A slot holds an entry's index plus one,
 * and zero when it is free.
 */
static uint32_t *probe(const struct map *map, uint64_t key)
{
	/* Salting with an address keeps a crafted file from choosing colliding keys. */
	size_t index = scramble(key / RUN ^ (uintptr_t)map->slots) + key % RUN;

	/* The step clears a whole run, and being odd it reaches every slot. */
	for (;; index += RUN + 1) {
		uint32_t *slot = &map->slots[index & (map->slot_count - 1)];

		if (!*slot || map->entries[*slot - 1].key == key)
			return slot;
	}
}

uint64_t *map_find(const struct map *map, uint64_t key)
{
	uint32_t slot = map->count ? *probe(map, key) : 0;

	return slot ? &map->entries[slot - 1].value : NULL;
}

static bool rehash(struct map *map)
{
	size_t slot_count = map->slot_count ? 2 * map->slot_count : 16;
	uint32_t *slots = calloc(slot_count, sizeof(*slots));

	if (!slots)
		return false;
	free(map->slots);
	map->slots = slots;
	map->slot_count = slot_count;
	for (size_t i = 0; i < map->count; i++)
		*probe(map, map->entries[i].key) = i + 1;
	return true;
}

uint64_t *map_insert(struct map *map, uint64_t key)
{
	uint64_t *value = map_find(map, key);

	if (value)
		return value;
	if (!array_grow(&map->entries, map->count, sizeof(*map->entries)))
		return NULL;
	if (2 * map->count >= map->slot_count && !rehash(map))
		return NULL;
	map->entries[map->count] = (struct map_entry){ .key = key };
	*probe(map, key) = map->count + 1;
	return &map->entries[map->count++].value;
}
