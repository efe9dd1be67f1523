/* A set of CPUs, in the three encodings of CPU_MAP and EVENT_UPDATE. */
#ifndef FORMAT_LAYOUTS_CPUMAP_H
#define FORMAT_LAYOUTS_CPUMAP_H

#include "format/history/history.h"
#include "support/buffer.h"

/* The highest number stands for -1, "any CPU". */
enum { CPU_ANY = 0xffff };

struct cpumap {
	uint64_t words[(CPU_ANY + 1) / 64];
};

bool cpumap_fits(struct cursor bytes);
/* Whether `release` knows the encoding of this map. */
bool cpumap_is_known(struct cursor bytes, const struct release *release);
/* The CPUs that `release` sees, rightly or not. */
void cpumap_read(struct cursor bytes, const struct release *release, struct cpumap *map);
/* The CPU at this position, -1 coming first; -1 too if there are not that many. */
int32_t cpumap_nth(const struct cpumap *map, uint32_t index);
/* As a list, the encoding that every release reads. */
void cpumap_write(const struct cpumap *map, struct buffer *out);

static inline bool cpumap_has(const struct cpumap *map, unsigned int cpu)
{
	return map->words[cpu / 64] & BIT(cpu % 64);
}

#endif
