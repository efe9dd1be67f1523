"""Has make build the C programs and the baselines, and puts them into the wheel with the data.

Everything else about the package is stated in pyproject.toml.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py
from wheel.bdist_wheel import bdist_wheel

PROGRAMS = ("perfcompat-gen", "perfcompat-check", "perfcompat-structs", "perfcompat-workload")
DATA = ("fixtures/cases", "fixtures/recordings", "fixtures/scenarios", "matrix", "docs/format")


class BuildWithPrograms(build_py):  # type: ignore[misc]
    def run(self) -> None:
        shutil.rmtree(Path(self.build_lib, "perfcompat"), ignore_errors=True)
        super().run()
        jobs = f"-j{len(os.sched_getaffinity(0))}"
        make = ["make", jobs, "BUILD=build", f"PYTHON={shlex.quote(sys.executable)}"]
        subprocess.run([*make, "baselines", *(f"build/{p}" for p in PROGRAMS)], check=True)
        bundled = Path(self.build_lib, "perfcompat", "bundled")
        for directory in DATA:
            shutil.copytree(
                directory,
                bundled / directory,
                ignore=shutil.ignore_patterns("__pycache__", ".written"),
            )
        for name in ("reencodings.toml", "needs.toml"):
            shutil.copy(f"fixtures/{name}", bundled / "fixtures")
        (bundled / "build").mkdir()
        for program in PROGRAMS:
            shutil.copy(Path("build", program), bundled / "build")


class WithMachineCode(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


class WheelForAnyPython(bdist_wheel):  # type: ignore[misc]
    """The programs tie the wheel to an architecture, but not to one version of Python."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    version=re.findall(r"^VERSION := (\S+)", Path("Makefile").read_text(), re.MULTILINE)[0],
    distclass=WithMachineCode,
    cmdclass={"build_py": BuildWithPrograms, "bdist_wheel": WheelForAnyPython},
)
