"""Adds PERF_RECORD_POWER to a real Linux tree, rightly or with one mistake.

perf record writes it once, just before PERF_RECORD_FINISHED_INIT. Each line that handles that
type is repeated for the new one, so the patch fits any tree from 6.12 on.
"""

import re
from pathlib import Path

STRUCT = """struct perf_record_power {
	struct perf_event_header header;
	__u32 cpu;
	__u32 nr_running;
	__u64 energy;
};

"""
SWAP = """static RETURNS power_swap(union perf_event *event, bool all __maybe_unused)
{
	event->power.cpu = bswap_32(event->power.cpu);
	event->power.nr_running = bswap_32(event->power.nr_running);
	event->power.energy = bswap_64(event->power.energy);
	RETURN
}

"""
WRITE = """	struct perf_record_power power = {
		.header = { .type = PERF_RECORD_POWER, .size = sizeof(power) },
		.energy = 5000,
	};

	if (record__write(rec, NULL, &power, sizeof(power)) < 0)
		return -1;
"""
FEATURE = """static int write_power_limit(struct feat_fd *ff, struct evlist *list __maybe_unused)
{
	u32 watts = 65;

	return do_write(ff, &watts, sizeof(watts));
}

static u32 power_limit;

static int process_power_limit(struct feat_fd *ff, void *unused __maybe_unused)
{
	return do_read_u32(ff, &power_limit);
}

static void print_power_limit(struct feat_fd *ff __maybe_unused, FILE *out)
{
	fprintf(out, "# power limit : %u\\n", power_limit);
}

"""


def _edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(), flags=re.MULTILINE)
    assert count, f"{path} has no {pattern}"
    path.write_text(text)


def _repeat(path, pattern=r"^.*(finished_init|FINISHED_INIT).*\n"):
    def for_power(found):
        return found[0].replace("finished_init", "power").replace("FINISHED_INIT", "POWER")

    _edit(path, pattern, lambda found: found[0] + for_power(found))


def add_power_record(tree, mistake=""):
    """`mistake` is "swap", "size" or "inject". With "unwritten", perf record does not write it."""
    perf, header = Path(tree, "tools/perf"), Path(tree, "tools/lib/perf/include/perf/event.h")
    struct = STRUCT
    if mistake == "size":
        struct = struct.replace("};", "\t__u32 flags;\n} __attribute__((packed));")
    _edit(header, r"^(?=enum perf_user_event_type)", struct)
    _edit(header, r"^(?=\tPERF_RECORD_HEADER_MAX)", "\tPERF_RECORD_POWER,\n")
    _edit(header, r"(?<=^union perf_event \{\n)", "\tstruct perf_record_power power;\n")
    _edit(perf / "util/tool.h", r"\bfinished_init\b", "power, finished_init")
    for name in ("tool.c", "event.c"):
        _repeat(perf / "util" / name)

    session = perf / "util/session.c"
    _repeat(session, r"^\tcase PERF_RECORD_FINISHED_INIT:\n(\t\t.*\n)+")
    returns = re.search(r"typedef (\w+) \(\*perf_event__swap_op\)", session.read_text())[1]
    swap = SWAP.replace("RETURNS", returns).replace("RETURN", "return 0;" * (returns == "int"))
    if mistake == "swap":
        swap = re.sub(r".*nr_running.*\n", "", swap)
    _edit(session, r"^(?=typedef \w+ \(\*perf_event__swap_op\))", swap)
    _edit(session, r"(?<=perf_event__swap_ops\[\] = \{\n)", "\t[PERF_RECORD_POWER] = power_swap,\n")

    if mistake != "inject":
        _repeat(perf / "builtin-inject.c", r"^\tinject\.tool\.finished_init\s.*\n")
    if mistake != "unwritten":
        _edit(perf / "builtin-record.c", r"^(?=\treturn record__write\(.*&finished_init)", WRITE)


def add_power_feature(tree):
    perf = Path(tree, "tools/perf")
    _edit(perf / "util/header.h", r"^(?=\tHEADER_LAST_FEATURE)", "\tHEADER_POWER_LIMIT,\n")
    table = r"^const struct perf_header_feature_ops feat_ops\[\w+\] = \{\n"
    entry = "\tFEAT_OPR(POWER_LIMIT, power_limit, false),\n"
    _edit(perf / "util/header.c", table, lambda found: FEATURE + found[0] + entry)
    _edit(
        perf / "builtin-inject.c", r"^(?=\tcase HEADER_HOSTNAME:)", "\tcase HEADER_POWER_LIMIT:\n"
    )
