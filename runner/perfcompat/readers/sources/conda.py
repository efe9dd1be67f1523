"""Readers from conda-forge, which needs neither root nor a particular distribution."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from perfcompat.readers.executable import Executable
from perfcompat.readers.sources.commands import run_command
from perfcompat.readers.sources.source import Request, Source
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.schema import SchemaError

CLIENTS = ("micromamba", "mamba", "conda")


@dataclass(frozen=True)
class CondaPackage(Source):
    # The name of the package, such as `"linux-perf"`.
    package: str
    # The program's path in the conda environment, such as `"bin/perf"`.
    program: str
    # A version such as `"6.3"`, which means the newest 6.3.x. The default is the newest of all.
    version: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]*", self.package):
            raise SchemaError("package", 'expected only a name, such as "linux-perf"')
        if not re.fullmatch(r"[\w.*]*", self.version):
            raise SchemaError("version", 'expected a version such as "6.3"')
        if not self.program or self.program.startswith("/"):
            raise SchemaError("program", 'expected a relative path, such as "bin/perf"')

    def install(self, directory: Path, request: Request) -> None:
        client = next(filter(shutil.which, CLIENTS), None)
        if not client:
            raise PerfcompatError(
                "conda-forge's packages are fetched with micromamba, mamba or conda, and none of "
                "them is installed"
            )
        wanted = f"{self.package}={self.version}" if self.version else self.package
        create = [client, "create", "--yes", "--quiet", "--prefix", str(directory / "root")]
        run_command([*create, "--override-channels", "--channel", "conda-forge", wanted])
        if not self.locate(directory):
            raise PerfcompatError(
                f"the conda-forge package {wanted} does not contain {self.program}"
            )

    def locate(self, directory: Path) -> Executable | None:
        # conda's programs find their libraries relative to themselves, so no loader is needed.
        program = directory / "root" / self.program
        for path in directory.glob(f"root/conda-meta/{self.package}-*.json"):
            installed = json.loads(path.read_bytes())
            if installed["name"] == self.package and program.is_file():
                return Executable(program, (str(program),), str(program), installed["version"])
        return None
