#!/usr/bin/env python3
"""growth_bench.py CAIRN: the time and peak memory of jobs at ten times the frames, pixels, groups, steps and strokes."""

import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from night_frames import write_fits
from whole_job_bench import Run, in_own_process, run

BUDGET = "100M"
METHODS = {
    "Robust stack of stars": "--align stars --method robust --normalize local --weight noise",
    "Drizzle": "--align stars --method sigma --drizzle 2 --drop 1",
    "Local alignment": "--align local --keep-best 25",
    "Nightscape": "--align nightscape --method robust",
    "Comet": "--align comet --method robust --comet 300,200,340,220",
    "Star trails": "--method trails",
    "Exposure fusion": "--method fuse",
}
STEPS = ("sharpen:1,0.2", "exposure:0.01", "open:2", "denoise:0.1")


@dataclass(frozen=True)
class Job:
    options: str
    frames: int = 12
    width: int = 800
    height: int = 600
    targets: int = 1


def write_frames(folder: Path, job: Job) -> None:
    """A sky that drifts over a fixed ground."""
    random = np.random.default_rng(1)
    size = (job.height, job.width)
    stars = np.zeros(size, np.float32)
    y, x = np.mgrid[-5:6, -5:6]
    for top, left in random.integers(0, np.subtract(size, 11), (job.height * job.width // 1500, 2)):
        stars[top : top + 11, left : left + 11] += 500 * 40 ** random.random() * np.exp(-(x * x + y * y) / 4)
    noise = random.standard_normal(size, np.float32) * 30
    folder.mkdir()
    for number in range(job.frames * job.targets):
        target, step = divmod(number, job.frames)
        sky = 3000 + np.roll(stars, (step // 4, step // 2), (0, 1))
        sky[-job.height // 5 :] = 500
        taken = np.datetime64("2025-03-01T20:00:00") + 20 * number
        write_fits(
            folder / f"{number:04}.fit",
            sky + np.roll(noise, random.integers(0, size), (0, 1)),
            {"DATE-OBS": f"'{taken}'", "OBJECT": f"'Field {target}'"},
        )


class Bench:
    def __init__(self, cairn: str, folder: Path) -> None:
        self.cairn, self.folder = cairn, folder

    def measure(self, job: Job) -> Run:
        frames = self.folder / f"{job.frames}-{job.width}-{job.targets}"
        if not frames.exists():
            in_own_process(write_frames, frames, job)
        out = "out/" if job.targets > 1 else "out.tif"
        fixed = ["-o", out, "--overwrite", "--quiet", "--device=cpu", f"--memory={BUDGET}"]
        return run([self.cairn, "stack", frames.name, *fixed, *job.options.split()], self.folder, 2)

    def row(self, name: str, job: Job, *tenfold: Job) -> None:
        first = self.measure(job)
        cells = [f"{first.seconds:.2f} s, {first.peak_megabytes:.0f} MB"]
        for larger in map(self.measure, tenfold):
            cells.append(f"{larger.seconds / first.seconds:.1f} ×, {larger.peak_megabytes:.0f} MB")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def strokes(count: int) -> str:
    places = np.random.default_rng(2).integers(0, 600, (count, 4))
    painted = (f"--retouch {n % 12:04}.fit:30:{','.join(map(str, path))}" for n, path in enumerate(places))
    return "--align stars " + " ".join(painted)


def main(cairn: str) -> None:
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        bench = Bench(cairn, Path(folder))
        print("| Job | 12 × 0.5 MP | 10 times the frames | 10 times the pixels |\n|---|--:|--:|--:|")
        for name, options in METHODS.items():
            job = Job(options)
            bench.row(name, job, replace(job, frames=120), replace(job, width=2530, height=1897))
        print("\n| Job | As named | 10 times as many |\n|---|--:|--:|")
        bench.row("3 groups", *(Job("--auto", frames=6, targets=count) for count in (3, 30)))
        bench.row("4 steps", *(Job(" ".join(f"--then {step}" for step in STEPS * n)) for n in (1, 10)))
        bench.row("50 strokes", Job(strokes(50)), Job(strokes(500)))


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()))
