"""The reader's modules, each an x.c with its x.h, do not depend on each other in a circle."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

READER = Path(__file__).parents[3] / "lib" / "format" / "read"


def test_there_is_no_circle_of_includes_in_the_reader():
    """A call needs a prototype, so a circle of calls is also one of includes."""
    includes = defaultdict(set)
    for path in READER.glob("*.[ch]"):
        included = re.findall(r'^#include "(?:format/read/)?(\w+)\.h"', path.read_text(), re.M)
        includes[path.stem] |= set(included) - {path.stem}
    assert "stream" in includes["header"]
    graphlib.TopologicalSorter(includes).prepare()
