#!/usr/bin/env python3
"""Fails if the product's folders include each other in a circle."""

import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
IO = Path("core/io")
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


def folder_of(file: Path) -> Path:
    """The formats, video and metadata are private parts of core/io."""
    return IO if IO in file.parents else file.parent


def main() -> int:
    uses: defaultdict[Path, set[Path]] = defaultdict(set)
    for part in ("core", "gpu", "ui", "app"):
        for file in (ROOT / part).rglob("*"):
            if file.suffix not in (".cpp", ".hpp", ".cu"):
                continue
            folder = folder_of(file.relative_to(ROOT))
            uses[folder] |= {folder_of(Path(name)) for name in INCLUDE.findall(file.read_text())} - {folder}
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        print("These folders include each other:", " -> ".join(map(str, reversed(error.args[1]))))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
