"""The command line of the corpus's check.py, which joins comparer.py, dump_check.py and this."""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from perfcompat.comparing.comparer import Comparison
from perfcompat.comparing.dump_check import WITH_NOTICE, Dump, Keys, compare_dump

DESCRIPTION = """Compare a parser's dump of a perf.data file with the expected answer, or a
directory of dumps with the whole corpus. A dump is JSON Lines in perfcompat's text form; see
README.md. Only the kinds of line and the keys that the dump has are checked, and its lines may be
in any order. Exit status: 0 if everything is right, 1 if a dump is wrong or missing, 2 if a file
cannot be read."""
CORPUS = Path(__file__).parent
PASS, PASS_IF_TOLD, FAIL = "pass", "pass, if the parser warned about the missing data", "FAIL"


class CorpusError(Exception):
    """A file of the corpus has been changed."""


def _read(path: str | Path) -> str:
    data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    return data.decode(errors="replace")


def _exported(path: str | Path) -> Any:
    try:
        return json.loads(_read(path))
    except ValueError as error:
        raise CorpusError(f"{path} has changed since it was exported: {error}") from error


def _judge(path: str | Path, dump: Dump, plain: Dump) -> tuple[Comparison, str]:
    try:
        answer = [json.loads(line) for line in _read(path).split("\n") if line]
        if not answer:
            raise ValueError("it is empty")
        found = compare_dump(answer, dump, plain)
        if "SAMPLE.rest" in found.mismatches:
            # A sample that the parser has left undecoded is lost, and not wrong.
            dump.lines = [
                own for own in dump.lines if own.label != "SAMPLE" or "rest" not in own.line
            ]
            found = compare_dump(answer, dump, plain)
    except ValueError as error:
        raise CorpusError(f"{path} has changed since it was exported: {error}") from error
    lost_too_much = any(line.get("optional") != WITH_NOTICE for line in found.lost_lines)
    if found.is_wrong or found.has_lost_values or lost_too_much:
        return found, FAIL
    return found, PASS_IF_TOLD if found.lost_lines else PASS


def _judged_lines(judged: dict[str, dict[str, None]]) -> list[str]:
    return [f"checked {label}: {' '.join(own) or 'only counted'}" for label, own in judged.items()]


def _check_one(answer: str, dump: Dump, plain: Dump) -> tuple[list[str], bool]:
    found, verdict = _judge(answer, dump, plain)
    report = [f"{name}: {text}" for name, text in found.mismatches.items()]
    report += _judged_lines(found.judged)
    report.append(f"{verdict}: {found.right} of {found.expected} values are right")
    return report, verdict != FAIL


def _check_directory(dumps: Path, keys: Keys, plain: Dump) -> tuple[list[str], bool]:
    index = _exported(CORPUS / "index.json")
    if not plain.lines and (dumps / "plain.data.dump").exists():
        plain = Dump(_read(dumps / "plain.data.dump"), keys)
    report, verdicts = [], Counter[str]()
    judged: dict[str, dict[str, None]] = {}
    for entry in index["files"]:
        name, path = entry["file"], dumps / f"{entry['file']}.dump"
        if not path.exists():
            verdicts["missing"] += 1
            report.append(f"{name}: missing: there is no {path}")
            continue
        found, verdict = _judge(CORPUS / entry["answer_file"], Dump(_read(path), keys), plain)
        verdicts[verdict] += 1
        for label, names in found.judged.items():
            judged.setdefault(label, {}).update(names)
        if verdict != PASS:
            report.append(f"{name}: {verdict}; see {CORPUS / entry['specification']}")
        if verdict == FAIL:
            report += (f"  {field}: {text}" for field, text in found.mismatches.items())
    summary = (
        f"Of the {verdicts.total()} files of perfcompat {index['perfcompat']}, "
        f"{verdicts[PASS]} pass, "
        f"{verdicts[PASS_IF_TOLD]} pass if the parser warned about the missing data, "
        f"{verdicts[FAIL]} fail and {verdicts['missing']} have no dump."
    )
    if unjudged := [label for label in keys if label not in judged]:
        report.insert(0, f"not checked, since no dump has them: {' '.join(unjudged)}")
    return [*_judged_lines(judged), *report, summary], not (verdicts[FAIL] or verdicts["missing"])


def main() -> int:
    parser = argparse.ArgumentParser(description=DESCRIPTION)
    parser.add_argument(
        "answer", help="a file's NAME.answer.jsonl, or a directory with a NAME.dump for each file"
    )
    parser.add_argument("dump", nargs="?", help="the parser's output (default: standard input)")
    parser.add_argument(
        "--plain",
        metavar="DUMP",
        help="the parser's dump of plain.data; the keys and kinds of line in it are then required "
        "in this dump too",
    )
    arguments = parser.parse_args()
    is_directory = Path(arguments.answer).is_dir()
    if is_directory and arguments.dump:
        parser.error(f"{arguments.answer} is a directory of dumps, so do not name a dump too")
    try:
        keys = _exported(CORPUS / "keys.json")
        plain = Dump(_read(arguments.plain) if arguments.plain else "", keys)
        if is_directory:
            report, is_right = _check_directory(Path(arguments.answer), keys, plain)
        else:
            # Otherwise a mistyped directory would leave the script waiting for standard input.
            Path(arguments.answer).stat()
            dump = Dump(_read(arguments.dump or "-"), keys)
            report, is_right = _check_one(arguments.answer, dump, plain)
    except OSError as error:
        parser.exit(2, f"{parser.prog}: cannot read {error.filename}: {error.strerror}\n")
    except CorpusError as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    for text in report:
        print(text.encode("unicode_escape").decode().replace("\\\\", "\\"))
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
