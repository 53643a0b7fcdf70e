"""Runs a cairn program on the pinned jobs, for the recorder and the tests alike."""

import json
import os
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

HERE = Path(__file__).resolve().parent
# cairn replay has no options for these.
SIDE_RESULTS = ("--rejection-map", "--depth-map", "--save-aligned")

Result = TypeVar("Result")
UNDER_WINE = "/wine/" in os.environ.get("CAIRN_PROGRAM", "")


def each(work: Callable[[Any], Result], items: Iterable[Any]) -> list[Result]:
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        return list(pool.map(work, items))


def recorded(name: str) -> Any:
    return json.loads((HERE / name).read_text(encoding="utf-8"))


@dataclass
class Rig:
    cairn: Path
    probe: Path
    folder: Path

    def attempt(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.cairn, *words], cwd=self.folder, capture_output=True, encoding="utf-8", check=False
        )

    def output_of(self, program: Path, *words: str) -> str:
        done = Rig(program, self.probe, self.folder).attempt(*words)
        # After this warning a replay estimates afresh, and would prove nothing of the findings.
        if done.returncode != 0 or "has changed since" in done.stderr:
            raise AssertionError(f"{' '.join(words)} ended with {done.returncode}: {done.stderr}")
        return done.stdout

    def run(self, *words: str) -> str:
        return self.output_of(self.cairn, *words)

    def digests(self, files: list[str]) -> list[str]:
        return self.output_of(self.probe, "digest", *files).splitlines()

    def place(self, job: str, out: str) -> list[str]:
        """The job's words, with a folder of its own for "out"."""
        (self.folder / out).mkdir()
        return job.replace(" out/", f" {out}/").split()

    def replay(self, recipe: str, words: list[str]) -> None:
        """Makes from the recipe what those words make."""
        value = dict(pairwise(words))
        if any(option in value for option in SIDE_RESULTS):
            sides = [value.get(option, "") for option in SIDE_RESULTS]
            self.output_of(self.probe, "replay", recipe, value["-o"], *sides)
        else:
            memory = ["--memory", value["--memory"]] if "--memory" in value else []
            self.run("replay", recipe, "-o", value["-o"], *memory)

    def results(self, outs: list[str]) -> list[dict[str, str]]:
        """For each folder, the digests of its files by name."""
        files = [sorted(path for path in (self.folder / out).rglob("*") if path.is_file()) for out in outs]
        digests = iter(self.digests([str(path) for paths in files for path in paths]))
        return [
            {path.relative_to(self.folder / out).as_posix(): next(digests) for path in paths}
            for out, paths in zip(outs, files)
        ]

    def understanding(self, name: str) -> dict[str, Any]:
        """All that Cairn makes of a stored file."""
        facts: dict[str, Any] = {}
        if not name.endswith(".cairn"):
            facts["pixels"] = self.digests([name])[0]
            facts["info"] = json.loads(self.run("info", name, "--json"))["files"][0]
            notes = self.output_of(self.probe, "notes", name).splitlines()
            facts["notes"] = dict(line.split("=", 1) for line in notes)
        if name.endswith(".cairn") or "recipe" in facts["info"]:
            command = self.run("replay", name, "-o", "x.tif", "--print-command")
            if UNDER_WINE:
                command = command.replace("\\", "/").replace("Z:", "").replace("'", "")
            facts["command"] = command.replace(f"{self.folder.resolve()}/", "").strip()
        return facts
