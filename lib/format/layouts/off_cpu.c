/* Recognises the off-CPU event, and takes its samples' values out of their raw data. */
#include "format/layouts/off_cpu.h"

bool off_cpu_is_event(const struct attr *attr, const char *name)
{
	return attr->type == EVENT_SOFTWARE && attr->config == SOFTWARE_BPF_OUTPUT &&
	       attr->bits.sample_type & BIT(FIELD_RAW) && name && strcmp(name, "offcpu-time") == 0;
}

bool off_cpu_read(const struct sample *sample, struct off_cpu *off_cpu)
{
	struct cursor raw = wire_from(sample->fields[FIELD_RAW], sample_raw, rest);

	off_cpu->pid = cursor_u32(&raw);
	off_cpu->tid = cursor_u32(&raw);
	off_cpu->period = cursor_u64(&raw);
	struct cursor chain = raw;

	cursor_skip_array(&raw, cursor_u64(&raw), sizeof(uint64_t));
	off_cpu->callchain = cursor_take(&chain, chain.left - raw.left);
	/* The count and PERF_CONTEXT_USER come before the innermost frame. */
	off_cpu->ip = cursor_u64_at(off_cpu->callchain, 2 * sizeof(uint64_t));
	off_cpu->cgroup = cursor_u64(&raw);
	return !raw.overrun;
}

bool off_cpu_fits(const struct sample_layout *layout, struct cursor body)
{
	struct sample sample;
	struct off_cpu off_cpu;

	return sample_split(layout, body, &sample) && off_cpu_read(&sample, &off_cpu);
}

bool off_cpu_is_in_fields(const struct sample_layout *layout, struct cursor body)
{
	struct sample sample;
	struct off_cpu off_cpu;

	if (!sample_split(layout, body, &sample) || !off_cpu_read(&sample, &off_cpu))
		return false;
	struct sample_identity identity = sample_identity_of(&sample);
	struct cursor chain = sample.fields[FIELD_CALLCHAIN];

	if (identity.pid != off_cpu.pid || identity.tid != off_cpu.tid ||
	    sample_word(&sample, FIELD_PERIOD) != off_cpu.period ||
	    sample_word(&sample, FIELD_IP) != off_cpu.ip)
		return false;
	if (sample_has(layout, FIELD_CGROUP) &&
	    sample_word(&sample, FIELD_CGROUP) != off_cpu.cgroup)
		return false;
	/* A chain that has no more than PERF_CONTEXT_USER and the ip says nothing further. */
	if (!sample_has(layout, FIELD_CALLCHAIN))
		return off_cpu.callchain.left <= 3 * sizeof(uint64_t);
	return chain.left == off_cpu.callchain.left &&
	       memcmp(chain.at, off_cpu.callchain.at, chain.left) == 0;
}
