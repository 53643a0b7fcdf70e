#!/usr/bin/python3 -B
"""record.py RELEASE BUILD: records what the released programs in the folder RELEASE make. See README.md."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any

from inputs import write_inputs, write_stored_inputs
from jobs import FRESH, REPLAYED, STORED
from rig import HERE, Rig

RELEASE = "cairn 0.1.0 "
# The window's preferences hold whole paths. Its test puts a folder of its own in place of this one.
NEUTRAL_HOME = Path("/tmp/cairn-released")


def write_table(name: str, table: dict[str, Any]) -> None:
    """A line for each entry, so that a difference names its job."""
    rows = (f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in table.items())
    (HERE / name).write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")


def record_jobs(rig: Rig) -> None:
    write_inputs(rig.folder)
    outs = [f"fresh-{number}" for number in range(len(FRESH))]
    for job, out in zip(FRESH, outs):
        rig.run(*rig.place(job, out))
    write_table("fresh.json", dict(zip(FRESH, rig.results(outs))))

    outs = [f"replayed-{number}" for number in range(len(REPLAYED))]
    recipes = [f"{number:02}.cairn" for number in range(len(REPLAYED))]
    shutil.rmtree(HERE / "recipes", ignore_errors=True)
    (HERE / "recipes").mkdir()
    for job, out, recipe in zip(REPLAYED, outs, recipes):
        rig.run(*rig.place(job, out), "--save-recipe", recipe)
        shutil.copy(rig.folder / recipe, HERE / "recipes")
    rows = [{"recipe": recipe, "files": files} for recipe, files in zip(recipes, rig.results(outs))]
    write_table("replayed.json", dict(zip(REPLAYED, rows)))


def record_stored(rig: Rig) -> None:
    write_stored_inputs(rig.folder)
    table = {}
    for job in STORED:
        words = job.split()
        rig.run(*words)
        value = dict(pairwise(words))
        image = value["-o"]
        table[image] = rig.understanding(image)
        if recipe := value.get("--save-recipe"):
            table[recipe] = rig.understanding(recipe) | {"makes": image}
    write_table("stored.json", table)
    shutil.rmtree(HERE / "stored", ignore_errors=True)
    shutil.copytree(rig.folder, HERE / "stored")


def record_window(program: Path, driver: Path) -> None:
    home = shutil.copytree(HERE / "stored", NEUTRAL_HOME)
    try:
        (home / "results").mkdir()
        settings = {"HOME": str(home), "LD_PRELOAD": str(driver), "PATH": os.defpath, "LANG": "C.UTF-8"}
        settings["QT_QPA_PLATFORM"] = "offscreen"
        if subprocess.run([program], cwd=home, env=settings, timeout=40, check=False).returncode != 130:
            sys.exit("The window did not come to the driver's last step.")
        (HERE / "window").mkdir(exist_ok=True)
        for name in (".config/cairn/window.json", ".local/state/cairn/recovery/0.cairn"):
            shutil.copy(home / name, HERE / "window")
    finally:
        shutil.rmtree(home)


def main() -> None:
    release, build = (Path(name).resolve() for name in sys.argv[1:])
    cairn, probe = release / "cairn", build / "tests/bin/released_probe"
    if not Rig(cairn, probe, HERE).run("--version").startswith(RELEASE):
        sys.exit(f"{cairn} is not {RELEASE.strip()}.")
    for record in (record_jobs, record_stored):
        with tempfile.TemporaryDirectory() as folder:
            record(Rig(cairn, probe, Path(folder)))
    record_window(release / "cairn-gui", build / "tests/released/released_window_driver.so")


if __name__ == "__main__":
    main()
