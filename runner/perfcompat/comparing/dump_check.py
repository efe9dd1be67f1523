"""Reads a parser's dump for the comparer. The two files together are the corpus's check.py."""

import argparse
import json
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from perfcompat.comparing.comparer import Comparison, FlatLine, Line, compare, label_of

DESCRIPTION = """Holds a parser's dump of a perf.data file against the file's answer.
Both are in perfcompat's text form. The dump is judged on the kinds of line and the keys that it
has, and its lines may come in any order. The exit status is 0 if it is right, 1 if it is not, and
2 if a file cannot be read."""

# For each label, the field that each key stands for, or "" if the key is not judged. A key inside
# an object is spelled as in "sample_id.time".
Keys = Mapping[str, Mapping[str, str]]
# The value of `optional` in a line that a parser may lose only if it tells its user.
WITH_NOTICE = "with-notice"
# These records carry other lines, which are judged in their place.
FRAMING = ("ATTR", "FEATURE", "COMPRESSED", "COMPRESSED2")
# The names of the records and features that have no layout.
UNKNOWN = ("unknown", "simpleperf")


def _flattened(line: object, keys: Keys, **unjudged: str) -> FlatLine | None:
    """Gives None for a line that is not judged, and raises ValueError for one that is no line."""
    if not isinstance(line, dict):
        raise ValueError("expected a JSON object")
    kind, name = line.get("kind"), line.get("name")
    if kind not in ("header", "attr", "feature", "record"):
        raise ValueError('expected a "kind" of header, attr, feature or record')
    if kind in ("header", "attr"):
        line = {key: value for key, value in line.items() if key != "name"}
    elif name in UNKNOWN or (kind == "record" and name in FRAMING):
        return None
    # A pipe carries this feature as the payload of a record.
    elif name == "TRACING_DATA" and kind == "record":
        payload = line["payload"] if isinstance(line.get("payload"), dict) else {}
        line = {**payload, "kind": "feature", "name": name, "optional": line.get("optional")}
        unjudged = {"optional": ""}
    elif label_of(line) not in keys or not str(name).isupper() or str(name).startswith("HEADER_"):
        raise ValueError(f'expected the "name" of a {kind}, or "unknown"')
    return FlatLine(line, {**keys[label_of(line)], **unjudged})


class Dump:
    def __init__(self, text: str, keys: Keys) -> None:
        self.keys = keys
        self.lines: list[FlatLine] = []
        # The lines and the keys that the text form does not have, each with what is amiss.
        self.bad_lines: list[str] = []
        self.bad_keys: dict[str, str] = {}
        # For each label, the fields that any of its lines has.
        self.fields: dict[str, set[str]] = {"SAMPLE": set()}
        for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1):
            try:
                if line.strip() and line[0] != "#" and (flat := _flattened(json.loads(line), keys)):
                    self._add(flat)
            except (ValueError, RecursionError) as error:
                problem = "expected JSON" if isinstance(error, json.JSONDecodeError) else error
                self.bad_lines.append(f"line {number}: {problem}, got {line.strip()[:80]!r}")

    def _add(self, line: FlatLine) -> None:
        keys = self.keys[line.label]
        for place in [place for place in line.values if place[0] not in keys]:
            key = place[0].removesuffix(".count")
            inner = [own for own in keys if own.startswith(f"{key}.") and keys[own]]
            if key != place[0] and (inner or key in keys):
                continue
            if line.values.pop(place) or not inner:
                problem = "the text form has no such key"
                if inner:
                    problem = f"expected an object, with keys such as {inner[0]}"
                self.bad_keys.setdefault(f"{line.label}.{key[:60]}", problem)
        self.lines.append(line)
        self.fields.setdefault(line.label, set()).update(name for name, _ in line.values)


def compare_dump(answer: Iterable[Line], dump: Dump, plain: Dump) -> Comparison:
    """Samples are always wanted, and whatever else the parser prints here or for the plain file."""
    labels = dump.fields | plain.fields
    claims = {
        each: {"", *dump.fields.get(each, ()), *plain.fields.get(each, ())} for each in labels
    }
    lines = filter(None, (_flattened(line, dump.keys, optional="") for line in answer))
    found = compare((line for line in lines if line.label in claims), dump.lines, claims)
    found.judged = {"SAMPLE": {}} | found.judged
    found.expected += len(dump.bad_lines)
    amiss = ({"output": dump.bad_lines[0]} if dump.bad_lines else {}) | dump.bad_keys
    found.mismatches = amiss | found.mismatches
    found.is_wrong |= bool(amiss)
    return found


def _read(path: str) -> str:
    data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    return data.decode(errors="replace")


def main() -> int:
    parser = argparse.ArgumentParser(description=DESCRIPTION)
    parser.add_argument("answer", help="a file's NAME.answer.jsonl")
    parser.add_argument("dump", nargs="?", default="-", help="the parser's output (standard input)")
    parser.add_argument(
        "--plain", metavar="DUMP", help="its dump of plain.data; what that has is wanted here too"
    )
    arguments = parser.parse_args()
    source = str(Path(__file__).with_name("keys.json"))
    try:
        keys = json.loads(_read(source))
        plain = _read(arguments.plain) if arguments.plain else ""
        source = arguments.answer
        answer = [json.loads(line) for line in _read(source).split("\n") if line]
        if not answer:
            raise ValueError("it is empty")
        found = compare_dump(answer, Dump(_read(arguments.dump), keys), Dump(plain, keys))
    except OSError as error:
        parser.exit(2, f"{parser.prog}: cannot read {error.filename}: {error.strerror}\n")
    except ValueError as error:
        parser.exit(2, f"{parser.prog}: {source} is not as it was exported: {error}\n")

    lost_too_much = any(line.get("optional") != WITH_NOTICE for line in found.lost_lines)
    fails = found.is_wrong or found.has_lost_values or lost_too_much
    report = [f"{name}: {text}" for name, text in found.mismatches.items()]
    for label, names in found.judged.items():
        report.append(f"judged {label}: {' '.join(names) or 'only counted'}")
    verdict = "FAIL" if fails else "pass"
    if found.lost_lines and not fails:
        verdict = "pass, if the parser told its user of the loss"
    report.append(f"{verdict}: {found.right} of {found.expected} values are right")
    for text in report:
        print(text.encode("unicode_escape").decode().replace("\\\\", "\\"))
    return 1 if fails else 0


if __name__ == "__main__":
    sys.exit(main())
