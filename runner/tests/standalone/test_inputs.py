"""Inputs that can be read only once."""

import os
import subprocess
import threading

from perfcompat.support.inputs import rereadable


def test_a_file_or_directory_is_used_as_it_is(tmp_path):
    (tmp_path / "file").write_bytes(b"kept")
    for path in (tmp_path / "file", tmp_path, tmp_path / "absent"):
        with rereadable(path) as usable:
            assert usable == path
    assert (tmp_path / "file").read_bytes() == b"kept"


def test_a_fifo_can_be_read_twice_and_its_copy_is_removed(tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    threading.Thread(target=fifo.write_bytes, args=[b"once"]).start()
    with rereadable(fifo) as usable:
        assert usable.read_bytes() == usable.read_bytes() == b"once"
    assert not usable.parent.exists()


def test_a_child_can_read_what_a_descriptor_of_the_parent_holds(tmp_path):
    (tmp_path / "file").write_bytes(b"content")
    with (tmp_path / "file").open() as file, rereadable(f"/dev/fd/{file.fileno()}") as usable:
        assert subprocess.check_output(["cat", usable]) == b"content"
