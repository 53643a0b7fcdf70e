"""A folder of generated frames, and the command line run in it under fault_shim.cpp."""

import itertools
import math
import os
import random
import resource
import shutil
import signal
import struct
import subprocess
import tempfile
import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

CAIRN = os.environ["CAIRN_PROGRAM"]
SHIM = os.environ["CAIRN_FAULT_SHIM"]
SANITIZED = bool(os.environ.get("CAIRN_SANITIZE"))
WIDTH, HEIGHT = 96, 80
OLD = b"an earlier result"
INTERRUPTED = 130


def fits(width: int, height: int, samples: bytes, texts: dict[str, str] | None = None) -> bytes:
    cards = {"SIMPLE": "T", "BITPIX": 16, "NAXIS": 2, "NAXIS1": width, "NAXIS2": height}
    header = "".join(f"{key:8}= {value:>20}".ljust(80) for key, value in cards.items())
    header += "".join(f"{key:8}= '{text}'".ljust(80) for key, text in (texts or {}).items()) + "END"
    return header.ljust(2880).encode() + samples + bytes(-len(samples) % 2880)


def sky(shift: int, band: str = "L") -> bytes:
    """The same stars in each, moved by whole pixels, under noise of its own."""
    noise, places = random.Random(shift), random.Random(99)
    pixels = [1000 + noise.gauss(0, 12) for _ in range(WIDTH * HEIGHT)]
    for _ in range(16):
        x, y = places.uniform(6, WIDTH - 16) + shift, places.uniform(6, HEIGHT - 6)
        peak = places.uniform(3000, 12000)
        for row, column in itertools.product(range(int(y) - 4, int(y) + 6), range(int(x) - 4, int(x) + 6)):
            pixels[row * WIDTH + column] += peak * math.exp(-((column - x) ** 2 + (row - y) ** 2) / 3)
    texts = {"DATE-OBS": f"2025-03-01T22:0{shift}:00", "OBJECT": "M 1", "FILTER": band}
    return fits(WIDTH, HEIGHT, struct.pack(f">{len(pixels)}h", *map(int, pixels)), texts)


def send(request: int, process: int) -> None:
    os.kill(process, request)


@dataclass
class Outcome:
    code: int
    messages: str
    struck: bool


class FaultCase(unittest.TestCase):
    """`frames` holds 0 to 2 as .fits, .tif, .png, .jpg and .bmp; `out` and `scratch` start empty."""

    originals: Path
    preloaded: tuple[str, ...] = ()

    @classmethod
    def setUpClass(cls) -> None:
        cls.originals = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for number in range(3):
            first = cls.originals / f"{number}.fits"
            first.write_bytes(sky(number))
            for extension in ("tif", "png", "jpg", "bmp"):
                subprocess.run(
                    [CAIRN, "grey", first, "-o", first.with_suffix("." + extension), "--quiet"],
                    check=True,
                    capture_output=True,
                )

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out"
        (self.folder / "scratch").mkdir()
        self.restore()

    def restore(self, old: tuple[str, ...] = ()) -> None:
        """Brings back the frames, and leaves only earlier results of these names in `out`."""
        shutil.copytree(self.originals, self.folder / "frames", dirs_exist_ok=True)
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()
        for name in old:
            (self.out / name).write_bytes(OLD)

    def results(self) -> dict[str, bytes]:
        """All files in `out`, hidden ones too."""
        self.assertEqual(os.listdir(self.folder / "scratch"), [])
        return {
            str(file.relative_to(self.out)): file.read_bytes()
            for file in self.out.rglob("*")
            if file.is_file()
        }

    @contextmanager
    def started(
        self, words: str, fault: str, address_space: int = resource.RLIM_INFINITY
    ) -> Iterator[tuple["subprocess.Popen[str]", bool]]:
        """The job, once the fault has struck or the job has ended, and whether it struck."""
        hear, tell = os.pipe()
        settings = {
            "TMPDIR": str(self.folder / "scratch"),
            "LD_PRELOAD": " ".join((SHIM, *self.preloaded)),
            "CAIRN_FAULT": fault,
            "CAIRN_FAULT_TOLD": str(tell),
        }
        command = [CAIRN, *words.split(), "--device", "cpu", "--overwrite", "--quiet"]
        if address_space != resource.RLIM_INFINITY:
            command = ["prlimit", f"--as={address_space}", *command]
        with subprocess.Popen(
            command,
            cwd=self.folder,
            env=os.environ | settings,
            pass_fds=[tell],
            stderr=subprocess.PIPE,
            text=True,
        ) as job:
            os.close(tell)
            try:
                yield job, os.read(hear, 1) != b""
            finally:
                job.kill()
        os.close(hear)

    def run_job(
        self,
        words: str,
        fault: str = "",
        act: Callable[[int], object] | None = None,
        address_space: int = resource.RLIM_INFINITY,
    ) -> Outcome:
        """`act` gets the process's id while it is paused."""
        with self.started(words, fault, address_space) as (job, struck):
            if struck and act:
                os.waitid(os.P_PID, job.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                act(job.pid)
                os.kill(job.pid, signal.SIGCONT)
            messages = job.communicate(timeout=60)[1]
        self.assertNotRegex(messages, "Unexpected|Sanitizer|runtime error", f"{words} under {fault}")
        return Outcome(job.returncode, messages, struck)

    def undisturbed(self, words: str) -> dict[str, bytes]:
        self.restore()
        outcome = self.run_job(words)
        self.assertEqual(outcome.code, 0, outcome.messages)
        return self.results()

    def sweep(
        self,
        words: str,
        kind: str,
        act: Callable[[int], object] | None = None,
        step: int = 1,
        old: tuple[str, ...] = (),
        thinned: bool = SANITIZED,
    ) -> Iterator[Outcome]:
        """Runs the job with the fault at one call after another, until the job has no such call."""
        # A BMP takes a call for each row, and a sanitized program takes several times as long to start.
        step = max(step, 5 if thinned else 1) * (7 if ".bmp" in words and kind != "memory" else 1)
        if "CAIRN_TEST_EVERY_CALL" in os.environ:
            step = 1
        for done, number in enumerate(itertools.count(1, step)):
            self.restore(old)
            outcome = self.run_job(words, f"{kind} {number}", act)
            if not outcome.struck:
                self.assertGreater(done, 0, f"{words} makes no call of the kind {kind}")
                print(f"{done:4} x {kind:6} {words}")
                return
            outcome.messages += f"({words}, with {kind} {number})"
            yield outcome


class WholeOrAbsent(FaultCase):
    def check(
        self, outcome: Outcome, wanted: dict[str, bytes], code: int, words: str, old: tuple[str, ...] = ()
    ) -> None:
        """Either all is as wanted, or the job failed with these words and each file is whole, new or old."""
        found = self.results()
        if outcome.code == 0:
            self.assertTrue(found == wanted, "The result differs. " + outcome.messages)
            return
        self.assertEqual(outcome.code, code, outcome.messages)
        self.assertRegex(outcome.messages, "error: .*(" + words + ")")
        self.assertLessEqual(set(old), set(found), outcome.messages)
        for name, content in found.items():
            self.assertTrue(
                content == wanted.get(name) or (name in old and content == OLD),
                f"{name} is not whole. {outcome.messages}",
            )
        saved = sum(content == wanted.get(name) for name, content in found.items())
        if code == INTERRUPTED and saved > 0:
            self.assertIn(f"Only the first {saved} of", outcome.messages)

    def check_sweep(
        self,
        job: str,
        kind: str,
        code: int,
        words: str,
        act: Callable[[int], object] | None = None,
        step: int = 1,
        replaces: bool = True,
    ) -> None:
        wanted = self.undisturbed(job)
        old = tuple(name for name in wanted if replaces and "/" not in name)
        codes = set()
        for outcome in self.sweep(job, kind, act, step, old):
            self.check(outcome, wanted, code, words, old)
            codes.add(outcome.code)
        self.assertIn(code, codes, f"{job} never failed")

    def check_tampering(self, job: str, name: str, tamper: Callable[[Path], object], step: int) -> None:
        frame = self.folder / "frames" / name
        job += " --no-recipe"
        before = self.undisturbed(job)
        self.restore()
        tamper(frame)
        after = self.results() if self.run_job(job).code == 0 else None
        self.assertNotEqual(before, after)
        named = 0
        for outcome in self.sweep(job, "pause", lambda _process: tamper(frame), step):
            if outcome.code == 0 and self.results() == after:
                continue
            self.check(outcome, before, 1, name)
            named += outcome.code
        self.assertGreater(named, 0)
