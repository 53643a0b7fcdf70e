#!/usr/bin/env python3
"""cancel_bench.py CAIRN [OPTION...]: interrupts jobs on 24 MP frames at moments spread over their length."""

import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile
from astropy.io import fits

WIDTH, HEIGHT, FRAMES, MOMENTS = 6000, 4000, 3, 4
JOBS = {
    "Mean of 16-bit RGB, stretched, to JPEG": "stack rgb -o out/r.jpg --stretch",
    "Winsor through the scratch file, to PNG": "stack jpeg -o out/r.png --method winsor --memory 200M",
    "Mosaics calibrated, aligned and stacked": "stack mosaic -o out/r.fits --dark dark.fits --align stars --method robust",
    "Focus merge": "stack rgb -o out/r.tif --method focus",
    "Automatic choices": "stack jpeg -o out/r.tif --auto",
    "Opening at radius 300": "morph open rgb/0.tif -o out/r.tif --radius 300",
    "Cairn's own finish": "stack mosaic -o out/r.jpg --auto --finish",
    "Threshold, holes and reconstruction": "edit mosaic/0.fits -o out/r.tif --debayer none --then open-rec:5"
    " --then threshold:otsu --then fill-holes --then min-size:9",
    "Three groups, to a folder": "stack mosaic -o out/ --split file --debayer none",
    "Drizzle": "stack mosaic -o out/r.fits --align stars --method sigma --drizzle 1.5",
    "Local alignment, retouched": "stack jpeg -o out/r.tif --align local --retouch 1.jpg:900:99,99,5000,3000",
    "Nightscape": "stack mosaic -o out/r.tif --align nightscape",
    "Comet": "stack mosaic -o out/r.tif --align comet --comet 900,900,990,950",
    "Star trails": "stack jpeg -o out/r.tif --method trails",
    "Exposure fusion": "stack jpeg -o out/r.tif --method fuse",
}


def make_frames(cairn: str, folder: Path) -> None:
    random = np.random.default_rng(1)
    stars = np.zeros((HEIGHT, WIDTH), np.uint16)
    y, x = np.mgrid[-6:7, -6:7]
    for top, left in random.integers(0, (HEIGHT - 13, WIDTH - 13), (1500, 2)):
        stars[top : top + 13, left : left + 13] = random.uniform(4000, 40000) * np.exp(-(x * x + y * y) / 8)
    for name in ("rgb", "jpeg", "mosaic", "out"):
        (folder / name).mkdir()
    header = fits.Header({"BAYERPAT": "RGGB"})
    fits.writeto(folder / "dark.fits", random.integers(500, 520, stars.shape, np.uint16), header)
    for number in range(FRAMES):
        sky = np.roll(stars, 6 * number, axis=1) + random.integers(3000, 3400, stars.shape, np.uint16)
        sky[-HEIGHT // 5 :] //= 4
        header["DATE-OBS"] = f"2025-03-01T22:0{number}:00"
        fits.writeto(folder / f"mosaic/{number}.fits", sky, header)
        tifffile.imwrite(folder / f"rgb/{number}.tif", np.dstack([sky] * 3), photometric="rgb")
        subprocess.run(
            [cairn, "stack", f"rgb/{number}.tif", "-o", f"jpeg/{number}.jpg", "--quiet"],
            cwd=folder,
            check=True,
        )


def seconds_to_end(command: list[str], folder: Path, moment: float | None) -> float | None:
    """From the interrupt, or without one from the start. None if the job finished first."""
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as job:
        if moment is not None:
            time.sleep(moment)
            job.send_signal(signal.SIGINT)
        start = time.perf_counter()
        messages = job.communicate()[1]
        seconds = time.perf_counter() - start
    if job.returncode not in (0, 130) or any((folder / "out").glob(".*")):
        sys.exit(f"{command} went wrong: {messages}")
    return seconds if moment is None or job.returncode == 130 else None


def main(cairn: str, options: list[str]) -> None:
    print("| Job | Whole, s | Longest wait, ms | With `--report`, ms |")
    print("|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_frames(cairn, folder)
        for title, words in JOBS.items():
            command = [cairn, *words.split(), "--overwrite", *options]
            whole = seconds_to_end(command, folder, None) or 0
            row = f"| {title} | {whole:.1f} |"
            moments = [whole * (step + 0.5) / MOMENTS for step in range(MOMENTS)]
            # Without a report a timer ends the process, whatever the work does, so one moment is enough.
            for variant, tried in (
                (command, moments[1:2]),
                ([*command, "--report", "report.json"], moments),
            ):
                ends = [seconds_to_end(variant, folder, moment) for moment in tried]
                waits = [1000 * end for end in ends if end is not None]
                row += f" {max(waits, default=np.nan):.0f} |"
            print(row, flush=True)


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()), sys.argv[2:])
