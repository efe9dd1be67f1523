"""Runs perfcompat's commands, for the tests with real readers and for those without."""

import json
import os
import re
import tempfile
from pathlib import Path

from support import PERFCOMPAT, PLAIN, RECORDINGS, run

DIFF_CASES = ("--case", "plain", "--case", "unknown-user", "--case", "compress-aligned")

ATTRS_LAST = RECORDINGS / "7.3.overwrite.pipe.data"


def convert(source, model, *options, status=0, **more):
    return run(
        PERFCOMPAT,
        "convert",
        source,
        "--for",
        model,
        "-o",
        "out.data",
        *options,
        status=status,
        **more,
    )


def diff(*arguments, status):
    text = run(PLAIN / PERFCOMPAT.name, "diff", *arguments, status=status).out
    assert max(map(len, text.splitlines())) <= 72
    assert text.isascii()
    return text


def unwrapped(text):
    """Joins the lines of each heading and of each item below it."""
    text = re.sub(r"(?m)^(\S.{50,})\n  (?=[a-z0-9(][^>]*$)(?!.* -> )", r"\1 ", text)
    return re.sub(r"\n    (?=\S)", " ", text)


def titles(text):
    return re.findall(
        r"^(?:Regression|Accepted|Change|Improvement): .*", unwrapped(text), re.MULTILINE
    )


def reproducer(text):
    """The command that a report gives for its first finding."""
    return re.search(r"Reproduce:\n((?:.*\\\n)*.*)", text)[1]


def explain(*arguments, status, own_perf=None, **variables):
    """`own_perf` is the perf on PATH. Without one, the machine's own is hidden."""
    with tempfile.TemporaryDirectory() as directory:
        wrapper = Path(directory, "perf")
        wrapper.write_text(f'#!/bin/sh\nexec {own_perf or "false"} "$@"\n')
        wrapper.chmod(0o755)
        environment = os.environ | variables | {"PATH": f"{directory}:{os.environ['PATH']}"}
        done = run(PERFCOMPAT, "explain", *arguments, status=status, env=environment)
    return " ".join(done.out.replace("\nFix: ", " Fix: ").split())


def apply_fix(text, programs=PERFCOMPAT.parent):
    command = text.partition("Fix: ")[2]
    assert command, text
    environment = {"PATH": f"{programs}:{os.environ['PATH']}", "PERFCOMPAT_BIN": str(programs)}
    run("bash", "-c", command, status=0, env=os.environ | environment)


def matrix(*arguments, **options):
    done = run(PERFCOMPAT, "matrix", "--out", "out", *arguments, status=0, **options)
    return done.out, json.loads(Path("out/results.json").read_text())


def outcomes(results, reader, command="script"):
    return {
        (c["case"], c["delivery"]): (c["outcome"], c["notice"])
        for c in results["cells"]
        if (c["reader"], c["command"]) == (reader, command)
    }
