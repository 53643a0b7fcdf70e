#!/usr/bin/env python3
"""Times whole stacks, file to file, on generated frames. Prints Markdown.

Usage: stack_bench.py CAIRN [peers] [scaling] [cliffs] [devices] [jpeg DECODE_ONLY]
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.float32]
Command = list[str | Path]

FITS_BLOCK = 2880
SIRIL_METHODS = {"mean": "rej none", "median": "med", "sigma": "rej s 3 3", "winsor": "rej w 3 3"}


def write_fits(path: Path, image: Pixels, bitpix: int = 16) -> None:
    cards = {"SIMPLE": "T", "BITPIX": bitpix, "NAXIS": image.ndim}
    cards |= {f"NAXIS{axis + 1}": size for axis, size in enumerate(reversed(image.shape))}
    cards |= {"BZERO": 32768, "BSCALE": 1} if bitpix == 16 else {}
    header = "".join(f"{key:8}= {value:>20}".ljust(80) for key, value in cards.items()) + "END"
    stored = np.floor(image) - 32768 if bitpix == 16 else image / 16 if bitpix == 8 else image
    data = stored.astype({8: "u1", 16: ">i2", -32: ">f4"}[bitpix]).tobytes()
    path.write_bytes(header.ljust(FITS_BLOCK).encode() + data + bytes(-len(data) % FITS_BLOCK))


def read_float_fits(path: Path, count: int) -> Pixels:
    data = path.read_bytes()
    end = next(at for at in range(0, len(data), 80) if data[at : at + 8] == b"END     ")
    return np.frombuffer(data, ">f4", count, (end // FITS_BLOCK + 1) * FITS_BLOCK).astype(np.float32)


def write_frames(folder: Path, count: int, width: int, height: int, bitpix: int = 16) -> Path:
    """Windows on one run of normal noise, in which one sample in a thousand is a bright outlier."""
    random = np.random.default_rng(1)
    pool = random.standard_normal(width * height + 1009 * count, np.float32) * 50 + 1500
    pool[random.integers(0, pool.size, pool.size // 1000)] = 4000
    folder.mkdir()
    for frame in range(count):
        window = pool[1009 * frame :][: width * height]
        write_fits(folder / f"light_{frame + 1:05}.fit", window.reshape(height, width), bitpix)
    return folder


def seconds(command: Command, runs: int = 3) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def version(command: Command) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


class Bench:
    def __init__(self, cairn: Path, folder: Path) -> None:
        self.cairn = cairn
        self.folder = folder

    def stack(self, frames: Path, method: str, *options: str, name: str = "cairn.fits") -> Command:
        device = [] if "--device" in options else ["--device", "cpu"]
        result = self.folder / name
        return [
            self.cairn,
            "stack",
            frames,
            "-o",
            result,
            "--overwrite",
            "--method",
            method,
            *device,
            *options,
        ]

    def peers(self) -> None:
        frames = write_frames(self.folder / "fits", 32, 4000, 3000)
        print("| 32 × 12 MP, 16-bit | Cairn, s | Peer | Peer, s | Times faster | Samples that agree |")
        print("|---|--:|---|--:|--:|--:|")

        def compare(work: str, own: float, peer: str, theirs: float, wanted: Pixels, within: float) -> None:
            agree = np.mean(
                np.abs(read_float_fits(self.folder / "cairn.fits", wanted.size) - wanted) <= within
            )
            print(
                f"| {work} | {own:.2f} | {peer} | {theirs:.2f} | {theirs / own:.1f} | {100 * agree:.2f} % |",
                flush=True,
            )

        for method, words in SIRIL_METHODS.items() if shutil.which("siril-cli") else []:
            script = self.folder / "stack.ssf"
            script.write_text(f"requires 1.0.0\nstack light_ {words} -nonorm -out=../siril\n")
            theirs = seconds(["siril-cli", "-d", frames, "-s", script], 1)
            wanted = read_float_fits(self.folder / "siril.fit", 12_000_000) * 65535
            compare(
                f"FITS, {method}",
                seconds(self.stack(frames, method)),
                version(["siril-cli", "-v"]),
                theirs,
                wanted,
                0.01,
            )
        if not shutil.which("vips"):
            return
        tiffs = self.folder / "tiff"
        tiffs.mkdir()
        for frame in sorted(frames.glob("*.fit")):
            subprocess.run([self.cairn, "grey", frame, "-o", tiffs / f"{frame.stem}.tif", "-q"], check=True)
        names = " ".join(map(str, sorted(tiffs.iterdir())))
        for method, operation in (("median", "bandrank"), ("sum", "sum")):
            theirs = seconds(
                ["vips", operation, names, self.folder / "vips.tif"], 1 if method == "median" else 3
            )
            own = seconds(self.stack(tiffs, method, name="cairn.tif"))
            for name in ("vips", "cairn"):
                convert: Command = [
                    "grey",
                    self.folder / f"{name}.tif",
                    "-o",
                    self.folder / f"{name}.fits",
                    "--depth",
                    "32f",
                ]
                subprocess.run([self.cairn, *convert, "--overwrite", "-q"], check=True, capture_output=True)
            # bandrank takes one of the middle two, which lie a few levels apart.
            wanted = read_float_fits(self.folder / "vips.fits", 12_000_000)
            peer = f"{version(['vips', '--version'])} {operation}"
            compare(f"TIFF, {method}", own, peer, theirs, wanted, 25 if method == "median" else 0)

    def scaling(self) -> None:
        print("| Median within `--memory 64M` | Frames' size, MB | s | Peak, MB |\n|---|--:|--:|--:|")
        for count, width, height, png in (
            (16, 2000, 2000, False),
            (160, 2000, 2000, False),
            (16, 8000, 5000, False),
            (4, 2000, 2000, True),
            (40, 2000, 2000, True),
        ):
            frames = write_frames(self.folder / "frames", count, width, height)
            for frame in list(frames.iterdir()) if png else []:
                subprocess.run([self.cairn, "grey", frame, "-o", frame.with_suffix(".png"), "-q"], check=True)
                frame.unlink()
            peak = self.folder / "peak"
            taken = seconds(
                ["time", "-f", "%M", "-o", peak, *self.stack(frames, "median", "--memory", "64M")]
            )
            work = f"{count} × {width * height / 1e6:.0f} MP, {'PNG' if png else 'FITS'}"
            print(
                f"| {work} | {count * width * height * 2 / 2**20:.0f} | {taken:.2f} | {int(peak.read_text()) / 1024:.0f} |"
            )
            shutil.rmtree(frames)

    def cliffs(self) -> None:
        methods = ("mean", "median", "sigma", "winsor", "robust")
        print(f"| CPU, ns for a sample | {' | '.join(methods)} |\n|---|{'--:|' * len(methods)}")
        for count, bitpix in ((32, 16), (32, 8), (32, -32), (5, 16), (100, 16), (300, 16), (1000, 16)):
            height = min(4000, 64_000 // count)
            frames = write_frames(self.folder / "frames", count, 2000, height, bitpix)
            times = [
                1e9 * seconds(self.stack(frames, method), 1) / (count * 2000 * height) for method in methods
            ]
            kind = "float" if bitpix < 0 else f"{bitpix}-bit"
            print(f"| {count} frames, {kind} | {' | '.join(f'{one:.2f}' for one in times)} |")
            shutil.rmtree(frames)

    def devices(self) -> None:
        print("| Work | Threads | cpu, s | cuda, s | auto, s | Over the faster |\n|---|--:|--:|--:|--:|--:|")
        for count, width, height in ((8, 1000, 1000), (32, 6000, 4000)):
            frames = write_frames(self.folder / "frames", count, width, height)
            for method, threads in (("mean", 16), ("sigma", 16), ("winsor", 16), ("sigma", 2), ("winsor", 2)):
                cpu, cuda, auto = (
                    seconds(self.stack(frames, method, "--device", device, "--threads", str(threads)))
                    for device in ("cpu", "cuda", "auto")
                )
                work = f"{method} of {count} × {width * height / 1e6:.0f} MP"
                print(
                    f"| {work} | {threads} | {cpu:.3f} | {cuda:.3f} | {auto:.3f} | {auto / min(cpu, cuda):.2f} |",
                    flush=True,
                )
            shutil.rmtree(frames)

    def jpeg(self, decode_only: Path) -> None:
        frames = self.folder / "jpeg"
        frames.mkdir()
        y, x = np.mgrid[:4000, :6000].astype(np.float32)
        scene = np.stack([30_000 + 20_000 * np.sin(x / period) * np.cos(y / 97) for period in (23, 61, 401)])
        noise = np.random.default_rng(1).standard_normal(scene.shape, np.float32) * 800
        for frame in range(4):
            write_fits(self.folder / "frame.fits", scene + np.roll(noise, 8 * frame, 2))
            convert: Command = [
                "stack",
                self.folder / "frame.fits",
                "-o",
                frames / f"{frame}.jpg",
                "--quality",
                "90",
                "-q",
            ]
            subprocess.run([self.cairn, *convert], check=True)
        for frame in range(4, 100):
            shutil.copy(frames / f"{frame % 4}.jpg", frames / f"{frame}.jpg")
        decoding = seconds([decode_only, *frames.iterdir()])
        print(f"Decoding 100 JPEGs of 24 MP alone: {decoding:.2f} s\n")
        print("| Method | Device | s | Over decoding | By stage, s |\n|---|---|--:|--:|---|")
        report = self.folder / "report.json"
        for method in ("mean", "median"):
            for device in ("cpu", "cuda"):
                taken = seconds(
                    self.stack(frames, method, "--device", device, "--report", str(report), name="cairn.tif")
                )
                stages = json.loads(report.read_text())["seconds"]
                shown = ", ".join(
                    f"{stage} {one:.2f}" for stage, one in stages.items() if one > 0.02 and stage != "total"
                )
                print(f"| {method} | {device} | {taken:.2f} | {taken / decoding:.2f} | {shown} |", flush=True)


def main() -> None:
    sections = iter(sys.argv[2:] or ["peers", "scaling", "cliffs"])
    for section in sections:
        with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
            bench = Bench(Path(sys.argv[1]).resolve(), Path(folder))
            if section == "jpeg":
                bench.jpeg(Path(next(sections)).resolve())
            else:
                {
                    "peers": bench.peers,
                    "scaling": bench.scaling,
                    "cliffs": bench.cliffs,
                    "devices": bench.devices,
                }[section]()
        print()


if __name__ == "__main__":
    main()
