/* Numbers the aggregations as each release does, and finds the releases that fit a recording. */
#include "format/history/aggregation.h"

#include <stdio.h>
#include <string.h>

const char *const aggregation_names[] = { "CPU",  "machine", "socket", "die",  "cluster", "cache",
					  "core", "thread",  "unset",  "node", "unknown" };

static bool has_aggregation(const struct release *release, enum aggregation aggregation)
{
	switch (aggregation) {
	case AGGREGATION_DIE:
		return release_has(release, ROW_AGGR_DIE);
	case AGGREGATION_CLUSTER:
		return release_has(release, ROW_AGGR_CLUSTER);
	case AGGREGATION_CACHE:
		return release_has(release, ROW_AGGR_CACHE);
	case AGGREGATION_NODE:
		return release_has(release, ROW_AGGR_NODE);
	default:
		return aggregation != AGGREGATION_UNKNOWN;
	}
}

enum aggregation aggregation_read_by(const struct release *release, uint64_t number)
{
	for (enum aggregation aggregation = 0; aggregation < AGGREGATION_UNKNOWN; aggregation++) {
		uint64_t own;

		if (aggregation_number_for(release, aggregation, &own) && own == number)
			return aggregation;
	}
	return AGGREGATION_UNKNOWN;
}

bool aggregation_number_for(const struct release *release, enum aggregation aggregation,
			    uint64_t *number)
{
	*number = 0;
	for (enum aggregation earlier = 0; earlier < aggregation; earlier++)
		if (has_aggregation(release, earlier))
			++*number;
	return has_aggregation(release, aggregation);
}

/* HEADER_VERSION goes on after the series, as in 6.12.117 or 6.8.rc3.g1a2b3c. */
static bool parse_version(const char *version, struct release *release)
{
	char series[16];
	struct error no_version;

	if (sscanf(version, "%15[0-9.]", series) != 1)
		return false;
	char *second_dot = strchr(series, '.') ? strchr(strchr(series, '.') + 1, '.') : NULL;

	if (second_dot)
		*second_dot = '\0';
	return release_parse(series, release, &no_version);
}

static bool could_have_written(const struct release *release, const struct writer_evidence *writer)
{
	return release_knows_record(release, RECORD_STAT_CONFIG) &&
	       release->attr_size == writer->attr_size &&
	       release_has(release, ROW_STAT_CONFIG_LEVEL) == writer->has_aggr_level;
}

enum aggregation aggregation_meant_by(const struct writer_evidence *writer, uint64_t number)
{
	struct release release;
	struct error impossible;
	enum aggregation meant = AGGREGATION_UNKNOWN;

	/* The numbers up to that of the socket have never moved. */
	if (number <= AGGREGATION_SOCKET)
		return (enum aggregation)number;
	if (parse_version(writer->version, &release))
		return aggregation_read_by(&release, number);
	for (const char *const *series = history_series; *series; series++) {
		if (!release_parse(*series, &release, &impossible) ||
		    !could_have_written(&release, writer))
			continue;
		enum aggregation own = aggregation_read_by(&release, number);

		/* No release writes a number that stands for nothing. */
		if (own == AGGREGATION_UNSET || own == AGGREGATION_UNKNOWN)
			continue;
		if (meant != AGGREGATION_UNKNOWN && own != meant)
			return AGGREGATION_UNKNOWN;
		meant = own;
	}
	return meant;
}
