"""Which rules apply to the reader of a file, and which lines a parser's dump must have."""

from perfcompat import programs
from perfcompat.corpus.files import CorpusFile
from perfcompat.programs import Line
from perfcompat.results.rules import RULES, Rule


def duties(file: CorpusFile, release: str = "") -> list[Rule]:
    """The rules that apply. Without `release`, the reader is taken to be as new as the file."""
    is_newer = file.info.class_ in ("valid", "future") and file.info.is_newer_than(release)
    is_old = file.info.class_ == "valid" and not is_newer
    binds: dict[Rule, bool] = {
        "no-crash": True,
        "no-silent-loss": True,
        "reads-old": is_old,
        "skips-unknown": is_newer and "skips-unknown" in file.rules,
        "says-update": is_newer and "says-update" in file.rules,
        "no-false-alarm": is_old and not file.expects_warning,
    }
    return [rule for rule in RULES if binds[rule]]


def freedoms(file: CorpusFile) -> list[str]:
    """What a reader may do with this file without breaking a rule: warn, refuse, or both."""
    rules = duties(file)
    may = [] if "no-false-alarm" in rules else ["warn"]
    if "reads-old" not in rules and "skips-unknown" not in rules:
        may.append("refuse")
    return may


def answer_lines(file: CorpusFile) -> list[Line]:
    """The text form of the file, with the key `optional` in each line that a reader may lose.

    The value is true if the loss does not count, and "with-notice" if the reader has to report it.
    """
    is_broken = file.info.class_ in ("malformed", "damaged")
    may_refuse = "refuse" in freedoms(file)
    known_types = {record["number"] for record in programs.layouts()["records"]}
    lines = file.truth.text_form()
    for line in lines:
        is_hidden = "inside" in line and line["inside"] not in known_types
        if line.get("name") != "SAMPLE" and (is_broken or line.get("layout") is False):
            line["optional"] = True
        elif may_refuse or is_hidden:
            line["optional"] = "with-notice"
    return lines
