"""The runner's imports point down only, and never in a circle."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import perfcompat

# Lowest first. A module may import from its own layer and from those before it.
LAYERS = ("support", "comparing", "results", "programs", "converting", "truth", "corpus", "readers")
LAYERS += ("writing", "judging", "run", "explaining", "reducing", "views", "plugin", "cli")

PACKAGE = Path(perfcompat.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imports_of(path):
    """The runner's own modules that a file imports, also from inside a function."""
    names = set()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path}: spell out this relative import"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                names.add(submodule if submodule in MODULES else node.module)
    return names & MODULES.keys()


IMPORTS = {name: imports_of(path) for name, path in MODULES.items() if name != "perfcompat"}


def layer_of(module):
    return LAYERS.index(module.split(".")[1])


def test_no_module_imports_from_a_higher_layer():
    upward = [
        f"{module} imports {imported}"
        for module, own in IMPORTS.items()
        for imported in own
        if layer_of(imported) > layer_of(module)
    ]
    assert upward == []
    assert set(map(layer_of, IMPORTS)) == set(range(len(LAYERS)))


def test_there_is_no_circle_of_imports():
    graphlib.TopologicalSorter(IMPORTS).prepare()


def modules_loaded_by(module):
    script = f"import sys, {module}; print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=PACKAGE.parent, text=True)
    return set(output.split())


def test_the_plugin_needs_nothing_beyond_pytest():
    assert not {"jinja2", "rich", "tomlkit"} & modules_loaded_by("perfcompat.plugin")


def test_convert_loads_little_to_stay_within_its_memory_budget():
    heavy = {"dataclasses", "hashlib", "jinja2", "rich"}
    assert not heavy & modules_loaded_by("perfcompat.cli.convert")
