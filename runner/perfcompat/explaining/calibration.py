"""Finds which release a perf binary behaves like, by running it on test files.

A distribution's "5.14" may have the tools/perf of 6.12, so the version that it prints is only the
first guess. The binary is run on files that the remaining candidate releases read differently.
"""

import functools

from perfcompat import programs
from perfcompat.corpus.cases import load_cases
from perfcompat.corpus.files import CorpusFile
from perfcompat.explaining.trial import delivery_of, model_of
from perfcompat.readers.reading import Reader
from perfcompat.results.terms import PERF_MAIN_COMMAND
from perfcompat.run.engine import Engine
from perfcompat.support.text import series_of, version_key

# If a perf reads these cases as its version predicts, that version is trusted without more tests.
FIRST_CASES = ("writer-", "attr-")
CERTAIN_OUTCOMES = ("complete", "refused", "partial")


def _nearest(candidates: list[str], claimed: str) -> str:
    """Among releases that behave alike, prefers one whose model was checked against real perf."""
    checked = [each for each in candidates if series_of(each) in programs.checked_models()]
    newer = [each for each in checked or candidates if version_key(each) >= version_key(claimed)]
    return newer[0] if newer else (checked or candidates)[-1]


@functools.cache
def model_by_trial(reader: Reader) -> str:
    claimed = model_of(reader)
    if reader.info.kind != "perf":
        return claimed
    built_without = claimed.split(",")[1:]
    candidates = [claimed, *(",".join([s, *built_without]) for s in programs.history()["series"])]
    cases = [case for case in load_cases() if case.probes is None and not case.compare]
    oldest = next(case for case in cases if case.id == "writer-4.4")
    with Engine() as engine:

        def outcome_on(file: CorpusFile) -> str:
            return engine.run_cell(file, reader, delivery_of(file), PERF_MAIN_COMMAND).outcome

        # A perf that fails even on the oldest of files is broken, so tests cannot date it.
        if outcome_on(engine.prepare(oldest, "file")) != "complete":
            return claimed
        for case in sorted(cases, key=lambda case: not case.id.startswith(FIRST_CASES)):
            is_confirmed = claimed in candidates and not case.id.startswith(FIRST_CASES)
            if is_confirmed or len(candidates) == 1:
                break
            file = engine.prepare(case, case.modes[-1])
            verdicts = programs.check(file.path, models=candidates)["readers"]
            outcomes = {verdict["outcome"] for verdict in verdicts}
            if len(outcomes) == 1 or not outcomes <= set(CERTAIN_OUTCOMES):
                continue
            seen = outcome_on(file)
            candidates = [
                each["model"] for each in verdicts if each["outcome"] == seen
            ] or candidates
    return claimed if claimed in candidates else _nearest(candidates, claimed)
