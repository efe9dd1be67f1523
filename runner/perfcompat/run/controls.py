"""Runs a parser on control files too, to tell what a case caused from what the parser always does.

The runs on control files are not cells. They settle four things:

- Lines that the parser also prints for a plain file, such as a start-up banner, are ignored. They
  do not count as a warning about lost data, as a request to update, or as a false alarm.
- Some cases add a second field only to show that the parser stepped over the first one correctly.
  Such a case has a `control`: the arguments for the same file without the second field. A message
  that the control does not cause is about the second field, and does not count against the case.
- If the reader's pattern finds no sample even in the plain file, the mistake is in the reader's
  TOML file, and the parser has lost nothing.
- The kinds of line and the keys that the parser dumps for the plain file are expected for every
  file.

perf needs none of this, since matrix/perf-lines.toml lists its unrelated messages.
"""

import threading
from dataclasses import replace

from perfcompat.corpus.cases import Case
from perfcompat.corpus.files import CorpusFile, prepare_file
from perfcompat.readers.messages import Messages
from perfcompat.readers.reading import Reader, Reading, Trials
from perfcompat.results.terms import PARSER_COMMAND, Delivery, Mode, mode_of

# Defined here, since the user's own cases may have no "plain", or a different case of that name.
PLAIN = Case("plain", "", "")


def _unnamed(line: str, file: CorpusFile) -> str:
    """The full path is already $FILE, but a reader may print only its last part."""
    return line.replace(file.path.name, "$FILE")


class Controls:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._lock = threading.Lock()
        self._files: dict[tuple[Case, Mode], CorpusFile] = {}
        self._readings: dict[tuple[Case, Reader, Delivery], Reading] = {}

    def _on(self, case: Case, reader: Reader, delivery: Delivery) -> Reading:
        directory, mode = self._trials.work / "controls", mode_of(delivery)
        with self._lock:
            if (case, mode) not in self._files:
                directory.mkdir(exist_ok=True)
                self._files[case, mode] = prepare_file(case, mode, directory)
            if (key := (case, reader, delivery)) not in self._readings:
                file = self._files[case, mode]
                self._readings[key] = self._trials.read(file, reader, delivery, PARSER_COMMAND)
            return self._readings[key]

    def _messages(self, case: Case, reader: Reader, delivery: Delivery) -> Messages | None:
        """None if the reader fails on the control, since its messages are then not routine."""
        reading, file = self._on(case, reader, delivery), self._files[case, mode_of(delivery)]
        said = Messages(_unnamed(line, file) for line in reading.messages)
        return None if reading.ending or reading.sanitizer_report else said

    def apply(
        self, reading: Reading, file: CorpusFile, parser: Reader, delivery: Delivery
    ) -> Reading:
        if reading.dump is not None:
            reading = replace(reading, plain_dump=self._on(PLAIN, parser, "file").dump or "")
        elif not reading.ending and not (reading.samples and reading.samples.count):
            plain = self._on(PLAIN, parser, "file")
            if plain.unmatched and not plain.ending:
                reading = replace(reading, ending="not-run", cause=plain.unmatched)
        if not reading.messages:
            return reading
        # A banner that names the input reads differently when the input is piped.
        if routine := self._messages(PLAIN, parser, "pipe" if delivery == "pipe" else "file"):
            reading = reading.keeping(lambda line: _unnamed(line, file) not in routine)
        if not (file.case and file.case.control and reading.messages):
            return reading
        control = replace(file.case, id=f"{file.id}.control", arguments=file.case.control)
        if (own := self._messages(control, parser, delivery)) is None:
            return reading
        incidental = (line for line in reading.messages if _unnamed(line, file) not in own)
        return replace(reading, incidental=frozenset(incidental))
