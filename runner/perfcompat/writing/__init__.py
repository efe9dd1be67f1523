"""Checks what `perf record` and `perf stat record` write, against facts known without perf.

kinds.py lists the recordings, checks/ checks each of them against its run, and traits.py reduces
each to what can be compared with another build's. A "flaw" is a failed check. Saved results list
every flaw under `flaws`, and its values under `details` unless they could describe the machine.

What is not checked:

- AUX tracing, branch stacks, hardware events and BPF programs are not recorded.
- Other ways of recording, such as --overwrite, --switch-output and --kcore, are only scenarios,
  which check the samples, the attrs and the maps of CPUs and threads, but not each field.
- Nothing checks `printk_formats` and `saved_cmdlines` in the tracing data.
- CLN_SIZE, CPU_DOMAIN_INFO and TIME_CONV are only compared between the two builds, and so are CPUID
  and CPUDESC except on x86-64. The offsets in TIME_CONV are ignored.
- A time must only lie in the interval in which perf ran, and a count within its bounds, so a small
  error passes.
"""
