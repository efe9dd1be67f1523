"""Lets another program take this process's place."""

import os
import signal
from collections.abc import Mapping, Sequence
from typing import NoReturn

from perfcompat.support import cleanup


def hand_over(
    path: str | os.PathLike[str], argv: Sequence[str], environment: Mapping[str, str]
) -> NoReturn:
    # The watchdog would take the exec for this process's death, and kill the program.
    cleanup.finish()
    # Python ignores these two, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(path, list(argv), environment)
