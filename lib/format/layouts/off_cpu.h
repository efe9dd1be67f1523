/*
 * The samples of `perf record --off-cpu`. A BPF program writes them when a thread wakes up, so
 * their ordinary fields describe where that program ran. The thread, period and call chain of the
 * wait itself are in PERF_SAMPLE_RAW.
 */
#ifndef FORMAT_LAYOUTS_OFF_CPU_H
#define FORMAT_LAYOUTS_OFF_CPU_H

#include "format/layouts/sample.h"

/* PERF_COUNT_SW_BPF_OUTPUT. */
enum { SOFTWARE_BPF_OUTPUT = 10 };

struct off_cpu {
	uint32_t pid, tid;
	uint64_t period, ip, cgroup;
	/* A struct ip_callchain: the count, and then the frames. */
	struct cursor callchain;
};

/* As evsel__is_offcpu_event() decides it. `name` may be NULL. */
bool off_cpu_is_event(const struct attr *attr, const char *name);
/* Reads what __set_offcpu_sample() reads. Returns false if the raw data is too short. */
bool off_cpu_read(const struct sample *sample, struct off_cpu *off_cpu);
/* Whether the body of a sample has that much raw data. */
bool off_cpu_fits(const struct sample_layout *layout, struct cursor body);
/* Whether the ordinary fields repeat the raw data, so that a reader of either is right. */
bool off_cpu_is_in_fields(const struct sample_layout *layout, struct cursor body);

#endif
