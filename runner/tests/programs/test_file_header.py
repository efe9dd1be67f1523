"""The file headers of other writers: their bytes, what is read in them, and the way back."""

import struct

import pytest

from commands import convert
from support import GEN, assemble, check, dump, generate, lines_of, patch, run, verdict

SAMPLE = {"kind": "record", "name": "SAMPLE", "ip": 1, "tid": 2, "time": 3}
ATTR = {"kind": "attr", "type": 1, "size": 112, "sample_type": "IP|TID|TIME", "ids": [7, 9]}
HOSTNAME = {"kind": "feature", "name": "HOSTNAME", "hostname": "h"}
E_MACHINE = {"kind": "feature", "name": "E_MACHINE", "e_machine": 20}
STALE = {"attr_size": 136, "stale_attr_size": True}


def header(**keys):
    return {"kind": "header", **keys}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"endian": "big", "long_size": 4}, (1 << 3, 1 << 1)),
        ({"endian": "big"}, (1 << 1, 1 << 3)),
    ],
)
def test_the_feature_bitmap_is_in_the_writers_longs(data, keys, words):
    assemble([header(**keys), ATTR, HOSTNAME, E_MACHINE, SAMPLE], data)
    assert struct.unpack_from(">II", data.read_bytes(), 72) == words


def test_a_stale_attr_size_leaves_the_ids_at_the_end_of_the_entry(data):
    assemble([header(**STALE), ATTR, SAMPLE], data)
    entry = data.read_bytes()[struct.unpack_from("<Q", data.read_bytes(), 24)[0] :]
    assert struct.unpack_from("<I", entry, 4) == (112,)
    assert struct.unpack_from("<QQQ", entry, 112) == (0, 104, 16)
    assert verdict(data, "reference") == ("complete", "other", 1, None)
    assert check(data)["file"]["cause"] == "stale-attr-size"


@pytest.mark.parametrize(
    ("keys", "features", "status"),
    [
        ({"endian": "big", "long_size": 4}, [HOSTNAME, E_MACHINE], 0),
        ({"header_size": 72}, [], 0),
        ({"header_size": 120}, [HOSTNAME], 0),
        (STALE, [HOSTNAME], 1),
    ],
)
def test_a_header_comes_back_byte_for_byte(tmp_path, data, keys, features, status):
    assemble([header(**keys), ATTR, *features, SAMPLE], data)
    text = dump(data, status=status)
    assert lines_of(text)[0] == header(schema=1, mode="file", endian="little") | keys
    assemble(text, tmp_path / "copy.data")
    assert (tmp_path / "copy.data").read_bytes() == data.read_bytes()


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"long_size": 2}, "long_size: expected 4 or 8"),
        ({"header_size": 80}, "header_size: expected 72, or at least 104"),
        ({"header_size": 72}, "has no feature bitmap"),
        ({"stale_attr_size": True}, 'only together with "attr_size"'),
    ],
)
def test_a_header_that_cannot_be_is_turned_away(data, keys, complaint):
    assert complaint in assemble([header(**keys), HOSTNAME, SAMPLE], data, status=2).err


def test_a_larger_header_is_newer_only_if_the_sections_leave_it_room(data):
    assemble([header(header_size=120), ATTR, SAMPLE], data)
    assert verdict(data, "reference")[:3] == ("complete", "update", 1)
    patch(data, 8, "<Q", 4096)
    assert check(data)["file"]["cause"] == "bad-header"


@pytest.mark.parametrize(
    ("keys", "change"),
    [({"header_size": 120}, "dropped the last 16 bytes"), (STALE, "that attr.size gives")],
)
def test_convert_mends_the_header_and_says_so(data, keys, change):
    assemble([header(**keys), ATTR, SAMPLE], data)
    assert change in convert(data, "7.3").out
    assert lines_of(dump("out.data"))[1]["ids"] == ATTR["ids"]


def test_leading_text_changes_only_the_start_of_the_data(tmp_path, data):
    generate("", tmp_path / "plain.data")
    assert generate("--damage leading-text", data)["class"] == "damaged"
    plain, damaged = (tmp_path / "plain.data").read_bytes(), data.read_bytes()
    (start,) = struct.unpack_from("<Q", plain, 40)
    end = damaged.index(b"\n", start) + 1
    assert damaged[start:end].decode().rstrip().isprintable()
    assert damaged[:start] + damaged[end:] == plain[:start] + plain[end:]


def test_a_blank_header_has_only_its_magic_and_size(data):
    assert generate("--damage blank-header", data)["class"] == "damaged"
    assert data.read_bytes()[:104] == b"PERFILE2" + struct.pack("<Q", 104) + bytes(88)


@pytest.mark.parametrize("damage", ["blank-header", "leading-text"])
def test_a_pipe_cannot_have_that_damage(data, damage):
    assert "pipe" in run(GEN, "--mode", "pipe", "--damage", damage, "-o", data, status=2).err


@pytest.mark.parametrize(
    ("arch", "socket_id", "outcome"),
    [
        ("x86_64", 2, "complete"),
        ("x86_64", 3, "refused"),
        ("x86_64", -1, "complete"),
        ("x86_64", -2, "refused"),
        ("s390x", 3, "complete"),
        ("aarch64", 3, "complete"),
    ],
)
def test_an_old_perf_checks_the_socket_ids_of_most_architectures(data, arch, socket_id, outcome):
    features = [
        {"name": "ARCH", "arch": arch},
        {"name": "NRCPUS", "nr_cpus_avail": 2, "nr_cpus_online": 2},
        {"name": "CPU_TOPOLOGY", "cpu": [{"socket_id": 0}, {"socket_id": socket_id}]},
    ]
    assemble([*({"kind": "feature"} | each for each in features), SAMPLE], data, "--mode", "pipe")
    assert (verdict(data, "6.12")[0], verdict(data, "7.3")[0]) == (outcome, "complete")
