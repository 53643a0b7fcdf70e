"""Scores and times local alignment, drizzle and the other composed results on generated frames. Prints Markdown.

Usage: methods_bench.py CAIRN [moon] [lens] [nightscape] [burst] [drizzle] [comet] [trails] [bracket] [watch] [video]
       [long_watch]

CAIRN_SIRIL is the command that starts siril-cli 1.4.
"""

import os
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parent.parent / "methods"))

import truths
from stack_bench import Command, read_float_fits, seconds, write_fits
from truths import Array


def say(work: str, figures: str) -> None:
    print(f"| {work} | {figures} |", flush=True)


def write_video(path: Path, frames: Iterable[Array], count: int, size: tuple[int, int]) -> Path:
    with path.open("wb") as video:
        video.write(b"LUCAM-RECORDER" + struct.pack("<7i", 0, 0, 0, size[1], size[0], 16, count) + bytes(136))
        video.writelines(frame.astype("<u2").tobytes() for frame in frames)
    return path


class Bench:
    def __init__(self, cairn: Path, folder: Path) -> None:
        self.cairn, self.folder, self.frames = cairn, folder, folder / "in"
        self.frames.mkdir()

    def write(self, frames: Iterable[Array]) -> None:
        for index, frame in enumerate(frames):
            write_fits(self.frames / f"f_{index:05}.fit", frame.astype(np.float32))

    def command(self, source: Path, *words: str, out: str = "out.fits") -> Command:
        return [self.cairn, "stack", source, "-o", self.folder / out, "--overwrite", *words]

    def stack_on(
        self, reference: int, size: tuple[int, int], *words: str, runs: int = 1
    ) -> tuple[Array, float]:
        fixed = [f"--reference={self.frames}/f_{reference:05}.fit", "--crop=none", "--device=cpu"]
        took = seconds(self.command(self.frames, *fixed, *words), runs)
        return read_float_fits(self.folder / "out.fits", size[0] * size[1]).reshape(size), took

    def moon(self) -> None:
        from astropy.io import fits

        truth = truths.moon((480, 640))
        self.write(truths.through_air(truth, 200))
        for words in (["--align=shift", "--keep-best=10"], ["--align=local", "--keep-best=10"], ["--auto"]):
            took = seconds(self.command(self.frames, "--device=cpu", *words), 1)
            score = truths.psnr_once_matched(fits.getdata(self.folder / "out.fits"), truth)
            say("Moon, " + " ".join(words), f"{score:.1f} dB, {took:.2f} s")
        for box, share in ((24, 5), (24, 10), (32, 10), (48, 10)):
            peer = ["PlanetarySystemStacker", str(self.frames), "--out_format=fits", f"-a{box}", f"-s{share}"]
            took = seconds([*peer], 1)
            score = truths.psnr_once_matched(fits.getdata(self.folder / "in_pss.fits"), truth)
            say(f"Moon, PlanetarySystemStacker, boxes of {box}, {share} %", f"{score:.1f} dB, {took:.2f} s")

    def video(self) -> None:
        kinds = list(truths.through_air(truths.moon((480, 640)), 50))
        frames = (np.roll(kinds[index % 50], divmod(index // 50, 10), (0, 1)) for index in range(5000))
        video = write_video(self.folder / "moon.ser", frames, 5000, (480, 640))
        for device in ("cpu", "auto"):
            took = seconds(self.command(video, "--align=local", "--keep-best=10", f"--device={device}"), 1)
            say(f"5,000 frames, --device {device}", f"{took:.1f} s")

    def lens(self) -> None:
        sky = truths.wide_lens((4000, 6000))
        self.write(sky.frames)
        result, took = self.stack_on(4, (4000, 6000), "--align=stars")
        say("Wide lens", f"corner stars keep {truths.corner_peaks_kept(result, sky):.1%}, {took:.1f} s")

    def nightscape(self) -> None:
        made = truths.nightscape((1000, 1500), step=0.1)
        self.write(made.frames)
        result, took = self.stack_on(6, (1000, 1500), "--align=nightscape", "--method=sigma")
        for name, part in (
            ("ground", made.ground),
            ("branches", made.branches),
            ("sky", ~made.ground & ~made.branches),
        ):
            say(
                f"Nightscape, {name}",
                f"{truths.spread((result - made.truth)[part]) / 120:.2f} of a frame's error, {took:.1f} s",
            )

    def burst(self) -> None:
        made = truths.burst((768, 1024))
        self.write(made.frames)
        for method in ("features", "local"):
            result, took = self.stack_on(0, (768, 1024), f"--align={method}")
            near, far = (truths.spread((result - made.truth)[part]) / 1200 for part in (made.near, made.far))
            say(
                f"Burst, {method}",
                f"worst block {truths.worst_block(result, made):.2f}, near {near:.2f}, far {far:.2f}, {took:.1f} s",
            )

    def drizzle(self) -> None:
        sky, _ = truths.dithered((1500, 2000), 30)
        self.write(sky.frames)
        places = 2 * sky.places[::7] + 0.5 + 0.5j

        def score(name: str, fine: Array, took: float) -> None:
            level = np.median(fine)
            flux = (
                np.array([(truths.around(fine, place, 8) - level).sum() / 4 for place in places])
                * 1000
                / level
            )
            kept = np.median(flux / (2 * np.pi * 0.55**2 * sky.peaks[::7]))
            say(
                f"Drizzle, {name}",
                f"stars {truths.star_width(fine, places, 6) / 2:.3f} px, flux {kept:.1%}, {took:.2f} s",
            )

        words = ["--align=stars", "--method=sigma", "--drizzle=2", "--drop=0.6"]
        score("Cairn", *self.stack_on(0, (3000, 4000), *words, runs=3))
        colour = self.command(
            self.frames, f"--reference={self.frames}/f_00000.fit", "--crop=none", *words[:-1]
        )
        took = seconds([*colour, "--debayer=RGGB", "--drop=1"], 1)
        green = read_float_fits(self.folder / "out.fits", 36_000_000).reshape(3, 3000, 4000)[1]
        score("Cairn, as a colour sensor's", green, took)
        if "CAIRN_SIRIL" not in os.environ:
            return
        script = self.folder / "drizzle.ssf"
        script.write_text(
            "requires 1.4.0\nsetfindstar -radius=5 -relax=on\nregister f_ -drizzle -scale=2 -pixfrac=0.6 -kernel=square\n"
            "stack r_f_ rej s 3 3 -nonorm -out=../siril\n"
        )
        took = seconds([os.environ["CAIRN_SIRIL"], "-d", self.frames, "-s", script], 1)
        score("Siril", read_float_fits(self.folder / "siril.fit", 12_000_000).reshape(3000, 4000), took)

    def comet(self) -> None:
        from astropy.io import fits

        sky, truth = truths.comet((600, 800))
        for index, frame in enumerate(sky.frames):
            header = fits.Header({"DATE-OBS": f"2025-03-01T22:{index:02}:00"})
            fits.writeto(self.frames / f"f_{index:05}.fit", frame, header)
        stars = sky.places[truths.inside(sky.places, (600, 800), 12)]
        for method in ("stars", "comet"):
            result, _ = self.stack_on(7, (600, 800), f"--align={method}", "--method=sigma")
            kept = np.median((truths.peaks_at(result, stars) - 2000) / (truths.peaks_at(truth, stars) - 2000))
            say(
                f"Comet, --align {method}",
                f"head {(result[300, 400] - 2000) / (truth[300, 400] - 2000):.1%}, stars {kept:.1%}",
            )

    def trails(self) -> None:
        size, count, step = (1000, 1500), 11, 0.4
        made = truths.nightscape(size, count, step, gap=0.4)
        whole, broken = (
            np.max(truths.nightscape(size, count, step, 0, gap).frames, 0) - 4000.0 for gap in (0.15, 0.4)
        )
        made.frames[4][60:62] += 9000
        made.frames[7][made.ground] += 5000
        self.write(made.frames)
        result, took = self.stack_on(5, size, "--method=trails")
        sky = np.zeros(size, bool)
        sky[80:420, 20:-20] = True
        stars, gaps = sky & (broken > 1500), sky & (whole > 1500) & (broken < whole / 2)
        light = result - 4000
        say(
            "Trails",
            f"gaps filled to {np.median(light[gaps] / whole[gaps]):.0%}, "
            f"{np.mean(light[stars] > 0.7 * broken[stars]):.1%} of the trails kept, "
            f"{np.median((light - broken)[60:62]) / 9000:.1%} of an aircraft left, "
            f"the flashed ground at {truths.spread((result - made.truth)[made.ground]) / 120:.2f}, {took:.1f} s",
        )

    def bracket(self) -> None:
        from astropy.io import fits
        from PIL import Image

        frames, radiance = truths.bracket((3000, 4000))
        (self.folder / "jpeg").mkdir()
        for index, (frame, exposure) in enumerate(zip(frames, (0.125, 1, 8), strict=True)):
            fits.writeto(
                self.frames / f"{index}.fit", np.moveaxis(frame, -1, 0), fits.Header({"EXPTIME": exposure})
            )
            coded = (255 * (frame / 65535) ** (1 / 2.2)).round().astype(np.uint8)
            Image.fromarray(coded).save(self.folder / f"jpeg/{index}.jpg", quality=95)
        took = seconds(self.command(self.frames, "--method=hdr", f"--reference={self.frames}/1.fit"), 1)
        ratio = fits.getdata(self.folder / "out.fits")[1] / radiance[..., 1]
        error = np.percentile(abs(ratio[:1400, 2300:] / np.median(ratio[1600:1800]) - 1), 99)
        say("hdr", f"99 % of the highlights within {error:.1%}, {took:.2f} s")
        peer: Command = [
            "enfuse",
            "--compression=none",
            "-o",
            self.folder / "out.tif",
            *sorted(self.folder.glob("jpeg/*")),
        ]
        for name, command in (
            ("fuse", self.command(self.folder / "jpeg", "--method=fuse", "--depth=8", out="out.tif")),
            ("enfuse", peer),
        ):
            took = seconds(command)
            wall = np.asarray(Image.open(self.folder / "out.tif"))[200:1300, :, 1]
            halo = wall[:, 2100:2190].mean() / wall[:, 1100:1400].mean() - 1
            say(name, f"the wall beside the window is off by {halo:.1%}, {took:.2f} s")

    def long_watch(self) -> None:
        self.watch((1000, 1500), 500)

    def watch(self, size: tuple[int, int] = (4176, 6248), count: int = 30) -> None:
        random = np.random.default_rng(1)
        places, peaks = truths.scatter(random, size, 3000), 500 * 40 ** random.random(3000)
        sky = truths.noisy(random, 1000 + truths.draw_stars(size, places, peaks), 30)
        waits = []
        command = self.command(self.frames, "--watch", "--align=stars", "--method=sigma", "--normalize=flux")
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as watcher:
            for index in range(count):
                write_fits(
                    self.frames / f"f_{index:05}.fit",
                    np.roll(sky, (index % 30, 2 * (index % 30) + index // 30), (0, 1)).astype(np.float32),
                )
                start = time.perf_counter()
                next(line for line in watcher.stderr or () if line.startswith(("Saved", "Added")))
                waits.append(time.perf_counter() - start)
            watcher.send_signal(signal.SIGINT)
        say(
            f"Watch, {size[0] * size[1] / 1e6:.1f} MP",
            f"frames 8 to 12 {np.median(waits[7:12]):.2f} s, {count - 4} to {count} {np.median(waits[-5:]):.2f} s, "
            f"longest {max(waits):.2f} s",
        )


def main() -> None:
    print("| Work | Figures |\n|---|---|")
    for name in sys.argv[2:] or [
        "moon",
        "lens",
        "nightscape",
        "burst",
        "drizzle",
        "comet",
        "trails",
        "bracket",
        "watch",
    ]:
        with tempfile.TemporaryDirectory() as folder:
            getattr(Bench(Path(shutil.which(sys.argv[1]) or sys.argv[1]).resolve(), Path(folder)), name)()


if __name__ == "__main__":
    main()
