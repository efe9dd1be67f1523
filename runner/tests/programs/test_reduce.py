"""reduce gives a small file that fails alike and holds nothing private. The readers are fakes."""

import json
import os
import random
import re
import shlex
import sys
import tomllib

import pytest

from described_fields import LAYOUTS, STRUCTS, described_fields, holders, label_of
from perfcompat import programs
from support import (
    CHECK,
    FIXTURES,
    GEN,
    PERFCOMPAT,
    PLAIN,
    RECORDINGS,
    ROOT,
    assemble,
    check,
    dump,
    generate,
    lines_of,
    named,
    run,
)

pytestmark = pytest.mark.usefixtures("without_sanitizers")

# All that reduce keeps. A field joins this list only if it says nothing of the recorded machine.
PUBLIC = {
    *("type", "size", "sample_type", "read_format", "branch_sample_type", "precise_ip", "clockid"),
    *("sample_regs_user", "sample_regs_intr", "aux_action", "sample_simd_regs_enabled", "abi"),
    *("sample_simd_pred_reg_qwords", "sample_simd_vec_reg_qwords", "vector_qwords", "pred_qwords"),
    *("build_id_size", "ksym_type", "flags", "fmt", "long_size", "tag", "feat_id", "version"),
    *("misc", "attr_size", "leader_idx", "nr_members", "comp_ver", "comp_type", "comp_mmap_len"),
    *("schedstat_version", "pmu_type", "header_version", "file_bigendian", "page_size"),
    *("arrays", "func_info_rec_size", "line_info_rec_size"),
}
WITHOUT_SEARCH = (
    "import sys; from perfcompat import cli; from perfcompat.reducing import reduction;"
    "reduction.SEARCH_SECONDS = 0; sys.exit(cli.main())"
)
# These are private, but get no secret, since lists elsewhere in the file have that length.
LENGTHS = (
    *("HEADER_NRCPUS.nr_cpus_avail", "HEADER_NRCPUS.nr_cpus_online"),
    "HEADER_MEM_TOPOLOGY.memory_nodes.bitmap_size",
)
TEXTS = sorted((FIXTURES / "cases").glob("*/*.jsonl"))


def reader(path, condition):
    """A parser that gives up if the shell `condition` holds. The file's dump is in $text."""
    script = (
        f'text=$({PLAIN / CHECK.name} --dump "$0" 2>/dev/null)\n'
        f"if {condition}; then echo cannot go on >&2; exit 3; fi\n"
        f'{PLAIN / CHECK.name} --json "$0" | grep -m 1 \'"samples"\''
    )
    path.write_text(
        f'name = "{path.stem}"\ncommand = {json.dumps(["bash", "-c", script, "$FILE"])}\n'
        "[samples]\ncount = '\"samples\": ?([0-9]+)'\n"
    )
    return path


def reduce(source, *readers, options=(), status=0):
    words = [word for each in readers for word in ("--reader", each)]
    return run(PERFCOMPAT, "reduce", source, *words, *options, "-o", "small", status=status)


def test_the_text_and_the_case_give_the_very_file(tmp_path):
    said = reduce(RECORDINGS / "7.3.z.data", "model:6.1").out
    assert "It reproduces the failure" in said
    assert (tmp_path / "small").stat().st_size < 1000
    assert check("small", "6.1")["readers"][0]["cause"] == "attr-too-large"
    assemble((tmp_path / "small.jsonl").read_text(), "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "small").read_bytes()
    run(PERFCOMPAT, "matrix", "--cases", "small.toml", "--reader", "model:6.1", "--out", "out")
    assert '"refused"' in (tmp_path / "out/results.json").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--damage unfinished", "unfinished"),
        ("--damage cut-record", "cut-record"),
        ("--damage cut-record --mode dir", "cut-record"),
        ("--damage blank-header", "blank-header"),
        ("--damage zstd --compress unaligned", "bad-compression"),
        ("--damage data-size --compress aligned", "compressed-size"),
    ],
)
def test_damage_that_a_dump_would_heal_is_kept(tmp_path, data, arguments, cause):
    generate(f"--samples 3000 {arguments}", data)
    before = check(data, "6.18")["readers"][0]
    reduce(data, "model:6.18")
    after = check("small", "6.18")
    assert (after["readers"][0]["outcome"], after["file"]["cause"]) == (before["outcome"], cause)
    [case] = tomllib.loads((tmp_path / "small.toml").read_text())["case"]
    run(GEN, "--assemble", case["text_file"], *shlex.split(case["args"]), "-o", "again", status=0)
    assert dump("again", status=1) == dump("small", status=1)


def test_the_one_record_that_matters_is_found_among_many(tmp_path, data):
    generate("--samples 30000 --sample-type cpu", data)
    lines = lines_of(dump(data))
    named(lines, "SAMPLE")[23456]["tid"] = -1
    assemble(lines, data)
    reduce(data, reader(tmp_path / "picky.toml", 'grep -q \'SAMPLE.*"tid":-1\' <<< "$text"'))
    assert [line["tid"] for line in named(lines_of(dump("small")), "SAMPLE")] == [-1]


def test_two_readers_differ_as_they_did(data):
    generate("--writer 6.18 --compress aligned", data)
    reduce(data, "model:6.12", "model:6.18")
    old, new = check("small", "6.12", "6.18")["readers"]
    assert (old["cause"], new["outcome"], new["samples"]) == ("unknown-user-type", "complete", 1)


def test_nothing_is_written_of_a_file_that_is_read(tmp_path):
    complaint = reduce(RECORDINGS / "6.1.data", "model:6.12", status=1).err
    assert re.search("nothing was written: .*6.12 can read the recording", complaint)
    assert not list(tmp_path.iterdir())


def test_the_file_behind_standard_input_is_not_written_over(tmp_path):
    recording, original = tmp_path / "mine", (RECORDINGS / "7.3.z.data").read_bytes()
    recording.write_bytes(original)
    with recording.open("rb") as stream:
        done = run(PERFCOMPAT, "reduce", "-", "--reader", "model:6.1", "-o", "mine", stdin=stream)
    assert recording.read_bytes() == original
    assert done.returncode == 2
    assert "would change the input /dev/stdin" in done.err


def test_a_private_value_is_kept_only_when_it_is_needed_and_allowed(tmp_path, data):
    generate("", data)
    picky = reader(tmp_path / "picky.toml", 'grep -q \'"comm":"demo-worker\' <<< "$text"')
    complaint = reduce(data, picky, status=1).err
    assert "add --keep COMM.comm" in complaint
    assert "demo-worker" not in complaint
    assert not list(tmp_path.glob("small*"))
    said = reduce(data, picky, options=["--keep", "COMM.comm", "--keep", "MMAP2.filename"]).out
    assert "except COMM.comm, which you allowed" in said
    assert re.findall(rb"demo[\w-]*", (tmp_path / "small").read_bytes()) == [b"demo-worker"]


@pytest.mark.parametrize("output", ["perf.data", "picky", "-", "missing/small"])
def test_an_input_is_never_written_over(tmp_path, data, output):
    generate("--writer 7.3", data)
    before, picky = data.read_bytes(), reader(tmp_path / "picky.toml", "true")
    run(PERFCOMPAT, "reduce", data, "--reader", picky, "-o", output, status=2)
    assert data.read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["perf.data", "picky.toml"]


def all_fields():
    layouts = [*STRUCTS.values(), *LAYOUTS["features"]]
    return [field for layout in layouts for field in layout["fields"]]


def test_the_public_fields_are_those_that_were_reviewed():
    assert {field["name"] for field in all_fields() if field["public"]} == PUBLIC


class Secrets:
    """Gives each value a secret of its kind. Equal values get the same, so that ids still match."""

    def __init__(self, seed):
        self.dice, self.given = random.Random(seed), {}

    def plant(self, value, bits):
        if isinstance(value, list):
            return [self.plant(each, bits) for each in value]
        if isinstance(value, str) and not value.startswith("0x"):
            # Digits are both text and bytes, and no replacement is made of these.
            secret = "".join(self.dice.choices("3456789", k=len(value)))
        elif isinstance(value, int | str) and bits:
            secret = self.dice.randrange(3 << bits - 3, 1 << bits - 1)
        else:
            return value
        return self.given.setdefault((value, bits if isinstance(secret, int) else 0), secret)

    def spellings(self):
        for secret in self.given.values():
            if isinstance(secret, str) and len(secret) >= 8:
                yield from (secret[:8].encode(), bytes.fromhex(secret[:8]))
            elif isinstance(secret, int) and secret >= 1 << 16:
                size = 4 if secret < 1 << 32 else 8
                yield from (secret.to_bytes(size, order) for order in ("little", "big"))
                yield from (f"{secret}".encode(), f"{secret:x}".encode())


def with_secrets(lines, secrets):
    widths = {}
    for field in all_fields():
        if field["number"] and field["role"] == "value":
            bits = 8 * field["width"] if field["type"].startswith(("u", "s")) else 0
            widths[field["name"]] = min(bits, widths.get(field["name"], 64))
    widths |= {"nr_cpus_avail": 0, "nr_cpus_online": 0, "identifier": 32, "ids": 32}
    for field in described_fields():
        *parents, key = field.path
        own = [line for line in lines if field.label in ("", label_of(line))]
        for holder in holders(own, parents):
            is_text = isinstance(holder.get(key), str) and key not in widths
            if key in holder and field.role != "selector" and (is_text or key not in PUBLIC):
                holder[key] = secrets.plant(holder[key], widths.get(key, 0) // 16 * 16)
    for payload in holders(lines, ["payload"]):
        if "rest" in payload:
            payload["rest"] = secrets.plant(payload["rest"], 0)
    unknown = {"type": 200, "rest": secrets.plant("f" * 64, 0)}
    return [*lines, {"kind": "record", **unknown}]


@pytest.mark.parametrize("text", TEXTS, ids=lambda path: path.stem)
def test_a_secret_in_every_field_and_payload_is_gone(tmp_path, data, text):
    """The search gets no time, so every line is still there, and only the allow-list protects."""
    assemble(text.read_text(), data)
    secrets = Secrets(text.name)
    assemble(with_secrets(programs.dump(data), secrets), data)
    spellings = set(secrets.spellings())

    def found_in(*names):
        paths = [part for name in names for part in [tmp_path / name, *tmp_path.glob(f"{name}/*")]]
        content = b"".join(path.read_bytes() for path in paths if path.is_file())
        content += run(CHECK, "--dump", names[0]).stdout
        return {spelling for spelling in spellings if spelling in content}

    assert len(found_in(data.name)) > 10
    picky = reader(tmp_path / "picky.toml", "true")
    words = ["reduce", data, "--reader", picky, "-o", "small"]
    words += [word for name in LENGTHS for word in ("--keep", name)]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "runner")}
    run(sys.executable, "-c", WITHOUT_SEARCH, *words, env=environment, status=0)
    assert not found_in("small", "small.jsonl", "small.toml")
    kinds = [{label_of(line) for line in programs.dump(path)} for path in (data, "small")]
    assert kinds[0] == kinds[1]
