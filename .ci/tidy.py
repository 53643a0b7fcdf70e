#!/usr/bin/env python3
"""tidy.py BUILD: runs clang-tidy on every source file, through the units that BUILD compiles."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# This check looks only at the file that it is given, and not at those that a unit includes.
MAIN_FILE_CHECK = "misc-unused-using-decls"
USING_DECLARATION = re.compile(r"^\s*using [\w:]+::\w+;", re.MULTILINE)
LIBGCC = subprocess.check_output(["g++", "-print-libgcc-file-name"], text=True)
SYSTEM_FLAGS = [
    "--target=x86_64-linux-gnu",
    "--sysroot=/",
    f"--gcc-install-dir={Path(LIBGCC).parent}",
    "-w",
]


@dataclass
class Job:
    file: Path
    sources: list[Path]
    flags: list[str]
    options: list[str]


def flags_of(command: str) -> list[str]:
    """For Clang, with the system's own C++ library, and with a precompiled header that it can read."""
    command = re.sub(r" (-Winvalid-pch|-fpch-preprocess|-x c\+\+-header|-O\w|-o \S+|-c \S+)", "", command)
    command = re.sub(r"-include (\S+cmake_pch.hxx)", r"-include-pch \1.tidy", command)
    return [*shlex.split(command)[1:], *SYSTEM_FLAGS]


def precompile(entry: dict[str, str]) -> None:
    header = entry["file"].removesuffix(".cxx")
    flags = flags_of(re.sub(r"-include \S+", "", entry["command"]))
    command = ["clang++-22", *flags, "-fpch-instantiate-templates", "-x", "c++-header", header]
    subprocess.run([*command, "-o", header + ".tidy"], check=True)


def list_jobs(build: Path, sources: set[Path]) -> list[Job]:
    jobs = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file, flags = Path(entry["file"]), flags_of(entry["command"])
        if file.name == "cmake_pch.hxx.cxx":
            precompile(entry)
        elif file in sources:
            jobs.append(Job(file, [file], flags, []))
        elif file.parent.name == "Unity":
            members = [Path(name) for name in re.findall(r'#include "(.+)"', file.read_text())]
            ours = [member for member in members if member in sources]
            if ours:
                jobs.append(Job(file, ours, flags, []))
            jobs += [
                Job(member, [member], flags, [f"--checks=-*,{MAIN_FILE_CHECK}"])
                for member in ours
                if USING_DECLARATION.search(member.read_text())
            ]
    # The longest first, so that no core is left waiting at the end.
    return sorted(jobs, key=lambda job: -sum(source.stat().st_size for source in job.sources))


def passes(job: Job, build: Path) -> bool:
    """A job that has passed is not run again until its flags, the rules, or a file that it reads has changed."""
    record = build / "tidy" / hashlib.sha256(repr(job).encode()).hexdigest()
    stamp, headers = record.with_suffix(".passed"), record.with_suffix(".headers")
    if stamp.exists():
        read = [ROOT / ".clang-tidy", job.file, *map(Path, headers.read_text().splitlines())]
        if all(file.exists() and file.stat().st_mtime < stamp.stat().st_mtime for file in read):
            return True
    stamp.unlink(missing_ok=True)
    headers.write_text("")
    listing = ["-Xclang", "-header-include-file", "-Xclang", str(headers)]
    rules = [f"--config-file={ROOT / '.clang-tidy'}", "--experimental-custom-checks", *job.options]
    command = ["clang-tidy", "--quiet", *rules, str(job.file)]
    done = subprocess.run([*command, "--", *job.flags, *listing], capture_output=True, text=True, check=False)
    if done.returncode == 0:
        stamp.touch()
    else:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main(build: Path) -> int:
    listed = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.cpp"]
    sources = {ROOT / name for name in subprocess.check_output(listed, cwd=ROOT, text=True).splitlines()}
    jobs = list_jobs(build, sources)
    (build / "tidy").mkdir(exist_ok=True)
    for source in sorted(sources - {source for job in jobs for source in job.sources}):
        print(f"Not checked, as this build leaves it out: {source.relative_to(ROOT)}")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda job: passes(job, build), jobs))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
