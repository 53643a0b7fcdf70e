#!/usr/bin/env python3
"""Times whole jobs, file to file, beside an earlier release and beside Siril. Prints Markdown."""

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from night_frames import Night

STAGES = ("recognise", "calibrate", "start", "screen", "align", "read", "level", "stack", "save")
SIRIL_SCRIPT = """requires 1.4.0
cd lights
link light -out=../work
cd ../work
calibrate light -dark=../dark -flat=../flat -cc=dark -cfa -equalize_cfa -debayer
register pp_light
stack r_pp_light rej w 3 3 -norm=addscale -out=../siril
"""


@dataclass
class Run:
    seconds: float
    peak_megabytes: float


def run(command: list[str], folder: Path, cores: int, scratch: bool = True) -> Run:
    """On so many cores. Without `scratch`, the job fails if it wants any."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    environment = os.environ | ({} if scratch else {"TMPDIR": "/dev/null/none"})
    start = time.perf_counter()
    process = subprocess.Popen(
        ["taskset", "-c", allowed, *command], cwd=folder, env=environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(status, command)
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024)


def in_own_process(work: Callable[..., None], *arguments: object) -> None:
    """For work that takes much memory, since a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1) as worker:
        worker.submit(work, *arguments).result()


@dataclass
class Bench:
    cairn: str
    release: str | None
    siril: str | None
    runs: int
    folder: Path

    def row(
        self,
        name: str,
        job: str,
        cores: int,
        released: bool = False,
        result: str = "out.fits",
        scratch: bool = False,
    ) -> None:
        program = self.release if released else self.cairn
        if program is None:
            return print(f"| {name} | skipped: no release was named | | |")
        command = [
            program,
            "stack",
            *job.split(),
            "-o",
            result,
            "--overwrite",
            "--quiet",
            "--report",
            "report.json",
        ]
        runs = [
            run([*command, "--threads", str(cores)], self.folder, cores, released or scratch)
            for _ in range(1 if released else self.runs)
        ]
        seconds = json.loads((self.folder / "report.json").read_text())["seconds"]
        seconds["stack"] -= seconds.get("level", 0)
        stages = ", ".join(
            f"{stage} {seconds[stage]:.2f}" for stage in STAGES if seconds.get(stage, 0) >= 0.005
        )
        median = statistics.median(one.seconds for one in runs)
        print(
            f"| {name} | {median:.2f} | {max(one.peak_megabytes for one in runs):.0f} | {stages} |",
            flush=True,
        )

    def night(self, devices: bool) -> None:
        cores = len(os.sched_getaffinity(0))
        Night(self.folder, 60, 6248, 4176).write(cores)
        job = "lights --dark dark.fit --flat flat.fit --auto --device"
        self.row(f"Night, CPU, {cores} threads", f"{job} cpu", cores, result="cpu.fits")
        samples = np.fromfile(self.folder / "cpu.fits", np.uint8)[-6248 * 4176 * 12 :]
        others = [(f"CPU, {cores} threads, in 950 MB", "cpu --memory 950M", cores)]
        if devices:
            others += [("GPU, 4 threads", "cuda", 4), (f"GPU, {cores} threads", "cuda", cores)]
            others += [
                ("GPU, 4 threads, 2 GB each", "cuda --gpu-memory 2G --memory 2G", 4),
                ("CPU, 4 threads", "cpu", 4),
                ("device auto, 4 threads", "auto", 4),
            ]
        for name, options, threads in others:
            self.row(f"Night, {name}", f"{job} {options}", threads)
            if not np.array_equal(np.fromfile(self.folder / "out.fits", np.uint8)[-samples.size :], samples):
                raise SystemExit(f"{name} gave other samples")
        self.row(f"The release, CPU, {cores} threads", f"{job} cpu", cores, released=True)
        if devices:
            self.row("The release, GPU, 4 threads", f"{job} cuda", 4, released=True)

    def beside_siril(self) -> None:
        Night(self.folder, 20, 4000, 3000).write(2)
        job = "lights --dark dark.fit --flat flat.fit --auto --device cpu"
        self.row("20 frames of 12 MP, 2 cores", job, 2)
        self.row("The release", job, 2, released=True)
        if self.siril is None:
            return print("| Siril | skipped: none was named | | |")
        (self.folder / "night.ssf").write_text(SIRIL_SCRIPT)
        theirs = run(
            [*shlex.split(self.siril), "-d", str(self.folder), "-s", str(self.folder / "night.ssf")],
            self.folder,
            2,
        )
        print(f"| Siril | {theirs.seconds:.2f} | {theirs.peak_megabytes:.0f} | |", flush=True)

    def focus_in_little_memory(self) -> None:
        from other_frames import write_bracket

        in_own_process(write_bracket, self.folder / "small", 8, 2000, 1500)
        for align in ("none", "features"):
            for memory in ("1G", "150M"):
                job = f"small --method focus --align {align} --memory {memory} --device cpu"
                self.row(
                    f"Focus, 8 × 3 MP, --align {align}, {memory}", job, 2, result="out.tif", scratch=True
                )

    def video_and_focus(self) -> None:
        # The night needs only NumPy, so that it runs on a machine without OpenCV.
        from other_frames import write_bracket, write_video

        in_own_process(write_video, self.folder / "video.ser", 2000)
        in_own_process(write_bracket, self.folder / "bracket", 10, 6000, 4000)
        for name, job in (
            ("Video", "video.ser --align shift --keep-best 25 --device cpu"),
            ("Focus bracket", "bracket --method focus --align features --crop common --device cpu"),
        ):
            self.row(f"{name}, 2 cores", job, 2, result="out.tif")
            self.row("The release", job, 2, released=True, result="out.tif")


def run_part(part: str, asked: argparse.Namespace) -> None:
    folder = Path(tempfile.mkdtemp(prefix="cairn-bench-", dir="/var/tmp"))
    release = str(asked.release.resolve()) if asked.release else None
    bench = Bench(str(asked.cairn.resolve()), release, asked.siril, asked.runs, folder)
    try:
        if part.startswith("night"):
            bench.night(part == "night-on-gpu")
        elif part == "siril":
            bench.beside_siril()
        else:
            bench.video_and_focus()
            bench.focus_in_little_memory()
    finally:
        shutil.rmtree(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cairn", type=Path)
    parser.add_argument("parts", nargs="+", choices=("night", "night-on-gpu", "siril", "others"))
    parser.add_argument("--release", type=Path, help="an earlier cairn")
    parser.add_argument("--siril", help="the command that starts siril-cli 1.4")
    parser.add_argument("--runs", type=int, default=3)
    asked = parser.parse_args()
    print("| Job | s | Peak, MB | By stage, s |\n|---|--:|--:|---|", flush=True)
    for part in asked.parts:
        in_own_process(run_part, part, asked)


if __name__ == "__main__":
    main()
