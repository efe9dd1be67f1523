"""The places that real readers are fetched from, and the cache that keeps them.

To add one, write a module with a subclass of `Source`, and name it in the table below. A reader's
TOML file chooses it with the key `source` of its [fetch] table. debian.py is the example.

A reader whose name says everything, such as git:HEAD, needs no source and no TOML file. See
PREFIXES in readers/registry.py.
"""

from perfcompat.readers.sources.conda import CondaPackage
from perfcompat.readers.sources.crate import DebianCrate
from perfcompat.readers.sources.debian import DebianPackage
from perfcompat.readers.sources.debian_release import DebianRelease
from perfcompat.readers.sources.source import Source

SOURCES: dict[str, type[Source]] = {
    "debian": DebianPackage,
    "debian-release": DebianRelease,
    "debian-crate": DebianCrate,
    "conda-forge": CondaPackage,
}
DEFAULT_SOURCE = "debian"
