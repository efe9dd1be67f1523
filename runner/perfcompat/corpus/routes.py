"""Routes: the different ways in which the content of one recording can reach a perf command.

A perf must print the same output for each route. To save time, the built-in scenarios run only
`perf script` on all routes. The main command of another subcommand gets the simple routes that suit
its input, and the commands that test its options get at most the pipe.
"""

import re
from dataclasses import dataclass

# The recording that a scenario's setup makes, and the copies that a route makes of it.
RECORDING, ENCODED, INJECTED = "perf.data", "encoded.data", "injected.data"
# Separates the name of a command from the name of its route, as in script@pipe.
BY_ROUTE = "@"
_PIPE, _DIR, _ZSTD, _BIG = "--mode pipe", "--mode dir", "--compress unaligned", "--endian big"


@dataclass(frozen=True)
class Route:
    # It completes "when the recording comes ...".
    about: str
    # The options with which perfcompat-gen re-encodes the recording first.
    encoding: str = ""
    # The perf inject command that the recording then goes through, with $FILE as its input.
    inject: str = ""
    # The command reads the result from its standard input.
    is_piped: bool = False

    @property
    def needs(self) -> tuple[str, ...]:
        return ("zstd",) if _ZSTD in self.encoding else ()

    @property
    def encoding_script(self) -> str:
        assemble = f"perfcompat-gen --assemble - {self.encoding} -o {ENCODED}"
        return f"perfcompat-check --dump {RECORDING} | {assemble}" if self.encoding else ""

    def applied_to(self, script: str) -> str:
        """Puts the route's result in place of $FILE. The encoding script must have run before."""
        given = ENCODED if self.encoding else RECORDING
        name = INJECTED if self.inject else given
        if self.is_piped:
            # The pipe goes to the one command that reads $FILE.
            start = r"(^|&& |; |\(|\{ |! )(?=(?:(?!&&|; |\(|\{ |! ).)*\$FILE)"
            script = re.sub(start, rf"\1cat {name} | ", script, count=1)
        script = script.replace("$FILE", "-" if self.is_piped else name)
        return " && ".join(filter(None, [self.inject.replace("$FILE", given), script]))


def _injected(source: str, encoding: str, target: str, *, from_pipe: bool = False) -> Route:
    read = "cat $FILE | perf inject -i -" if from_pipe else "perf inject -i $FILE"
    write = f"-o - > {INJECTED}" if target == "pipe" else f"-o {INJECTED}"
    about = f"through perf inject, from {source} to a {target}"
    return Route(about, encoding, f"{read} {write}", is_piped=target == "pipe")


DIRECT = Route("as a file")

# Each of these changes only one thing, so that a bug in one route cannot hide a bug in another.
SIMPLE_ROUTES = {
    "pipe": Route("through a pipe", _PIPE, is_piped=True),
    "saved-pipe": Route("as pipe data in a file", _PIPE),
    "dir": Route("as a directory", _DIR),
    "zstd": Route("compressed", _ZSTD),
    "big": Route("in big-endian byte order", _BIG),
    "file-to-file": _injected("a file", "", "file"),
    "file-to-pipe": _injected("a file", "", "pipe"),
    "pipe-to-file": _injected("a pipe", _PIPE, "file", from_pipe=True),
    "pipe-to-pipe": _injected("a pipe", _PIPE, "pipe", from_pipe=True),
}
ROUTES = SIMPLE_ROUTES | {
    "zstd-pipe": Route("compressed, through a pipe", f"{_PIPE} {_ZSTD}", is_piped=True),
    "zstd-dir": Route("as a compressed directory", f"{_DIR} {_ZSTD}"),
    "zstd-big": Route("compressed and big-endian", f"{_ZSTD} {_BIG}"),
    "big-pipe": Route("big-endian, through a pipe", f"{_PIPE} {_BIG}", is_piped=True),
    "big-dir": Route("as a big-endian directory", f"{_DIR} {_BIG}"),
    **{
        f"{name}-to-{target}": _injected(source, options, target)
        for name, source, options in (
            ("saved-pipe", "pipe data in a file", _PIPE),
            ("dir", "a directory", _DIR),
            ("zstd", "a compressed file", _ZSTD),
            ("big", "a big-endian file", _BIG),
        )
        for target in ("file", "pipe")
    },
}
# The words that a command's `routes` can give in place of a list.
ROUTE_SETS = {"none": (), "pipe": ("pipe",), "simple": tuple(SIMPLE_ROUTES), "all": tuple(ROUTES)}


def route_of(command: str) -> Route:
    """`command` is the command name of a cell, such as script@pipe."""
    return ROUTES.get(command.partition(BY_ROUTE)[2], DIRECT)
