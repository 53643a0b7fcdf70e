"""Every released command, option, spelling, default, exit code and JSON field is still there."""

import json
import os
import re
import shutil
import signal
import subprocess
import unittest
from typing import Any

from case import Case
from inputs import write_inputs
from rig import HERE, UNDER_WINE, each

# Options, with values that they take; a flag has none.
Options = dict[str, list[str]]

DEVICE: Options = {
    "--device": ["auto", "cpu"],
    "--memory": ["512M", "2g", "2 GB", "1.5GiB", "100000"],
    "--gpu-memory": ["2G"],
    "--threads": ["1", "1024"],
    "--quiet": [],
    "-q": [],
}
JOB: Options = DEVICE | {
    "--depth": ["8", "16", "32f"],
    "--unit-range": [],
    "--stretch": [],
    "--stretch-if-dark": [],
    "--quality": ["1", "100"],
    "--debayer": ["auto", "none", "RGGB", "BGGR", "GRBG", "GBRG"],
    "--skip-bad": [],
    "--overwrite": [],
    "--report": ["unused.json"],
    "--save-recipe": ["unused.cairn"],
    "--no-recipe": [],
}
STACK: Options = JOB | {
    "--auto": [],
    "--method": ["mean", "sum", "min", "max", "median", "stddev", "sigma", "winsor", "robust", "focus"],
    "--sigma": ["100", "0.1,2"],
    "--grow": ["0", "100"],
    "--rejection-map": ["map.tif"],
    "--normalize": ["none", "offset", "gain"],
    "--weight": ["none", "noise"],
    "--then": ["grey", "erode:0", "tophat:1000:square"],
    "--along": ["z", "t"],
    "--align": ["none", "auto", "shift", "stars", "features"],
    "--reference": ["absent.tif"],
    "--crop": ["none", "common"],
    "--keep-best": ["0.5", "100"],
    "--measure": [],
    "--save-aligned": ["aligned"],
    "--dark": ["darks"],
    "--flat": ["flats"],
    "--bias": ["biases"],
    "--flat-dark": ["flat-darks"],
    "--depth-map": ["map.tif"],
}
# Each is whole, but for a file that is not there.
COMMANDS: dict[str, Options] = {
    "stack absent.tif -o x.tif": STACK,
    "grey absent.tif -o x.tif": JOB,
    "morph erode absent.tif -o x.tif -r 1": JOB | {"--shape": ["disc", "square", "diamond"]},
    "replay absent.cairn -o x.tif": JOB | {"--search": ["rgb8"], "--print-command": []},
    "info absent.tif": {"--json": []},
}
# What an option is of no use without.
NEEDS = {"--rejection-map": ["--method", "robust"], "--depth-map": ["--method", "focus"]}

DEFAULTS = (
    "--method mean --normalize none --weight none --align none --crop none --keep-best 100 --debayer auto "
    "--device auto --depth 16"
)
# The jobs of a row give the same pixels.
SAME = [
    ["stack rgb8", f"stack rgb8 {DEFAULTS}", "stack rgb8 --method average", "stack rgb8 --method=MEAN"],
    ["stack rgb8 --method robust", "stack rgb8 --method robust --sigma 3,3 --grow 0"],
    ["stack axes.tif", "stack axes.tif --along z"],
    [f"stack rgb8 --depth {depth}" for depth in ("32f", "32", "float")],
    [f"stack bayer --debayer {pattern}" for pattern in ("BGGR", "bggr")],
    [f"stack drift --keep-best {share}" for share in ("80", "80%")],
    ["grey rgb8/0.tif", "gray rgb8/0.tif"],
    [f"stack rgb8 --then {step}" for step in ("grey", "gray")],
    [f"stack rgb8 --then open:2{shape}" for shape in ("", ":disc", ":disk")],
    [f"morph open rgb8/0.tif {size}" for size in ("-r 2", "--radius 2 --shape disc", "-r 2 --shape disk")],
]


class Interface(Case):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        write_inputs(cls.rig.folder)

    def code(self, line: str) -> int:
        return self.rig.attempt(*line.split()).returncode

    def report(self, line: str, code: int = 0) -> Any:
        self.assertEqual(self.code(f"{line} --overwrite --device cpu --report report.json"), code)
        return json.loads((self.rig.folder / "report.json").read_text())

    def assert_names(self, text: str, words: list[str]) -> None:
        self.assertEqual(set(words) - set(re.findall(r"[-\w]+", text)), set())

    def test_help_names_every_command_and_option(self) -> None:
        options = {line.split()[0]: list(taken) for line, taken in COMMANDS.items()}
        for job in ("stack", "grey", "morph", "replay"):
            options[job] += ["-o", "--output"]
        options["morph"] += ["-r", "--radius"]
        options |= {
            "devices": ["--json"],
            "selftest": list(DEVICE),
            "sample": ["--overwrite", "-q", "--quiet"],
        }
        for flag in ("-h", "--help"):
            self.assert_names(self.rig.run(flag), [*options, "--version"])
        for command, names in options.items():
            with self.subTest(command):
                self.assert_names(self.rig.run(command, "--help"), names)
        self.assertRegex(self.rig.run("--version"), r"^cairn \d+\.\d+\.\d+")

    def test_every_option_is_taken(self) -> None:
        """A line that is understood fails on its missing file, with 1. Any other ends with 2."""
        lines = []
        for line, options in COMMANDS.items():
            for name, values in options.items():
                # The commands share these options, so one of them tries every value.
                tried = values if options is STACK or name not in JOB else values[:1]
                words = [*line.split(), *NEEDS.get(name, []), name]
                lines += [[*words, value] for value in tried] or [words]
        for words, done in zip(lines, each(lambda words: self.rig.attempt(*words), lines)):
            with self.subTest(" ".join(words)):
                self.assertEqual(done.returncode, 1, done.stderr)
                self.assertIn("absent.", done.stderr)

    def test_spellings_and_defaults(self) -> None:
        for row, jobs in enumerate(SAME):
            with self.subTest(jobs[0]):
                names = {job: f"same-{row}-{number}.tif" for number, job in enumerate(jobs)}
                for job, name in names.items():
                    self.rig.run(*job.split(), "--output", name)
                self.assertEqual(len(set(self.rig.digests(list(names.values())))), 1)

    def test_extensions_pick_the_format(self) -> None:
        formats = {
            "TIFF": "tif tiff TIF",
            "FITS": "fits fit fts",
            "PNG": "png",
            "JPEG": "jpg jpeg",
            "BMP": "bmp",
        }
        for name, extensions in formats.items():
            for extension in extensions.split():
                self.rig.run("grey", "rgb8/0.tif", "-o", f"named.{extension}", "--overwrite")
                files = json.loads(self.rig.run("info", f"named.{extension}", "--json"))["files"]
                self.assert_holds(files, [{"format": name}], extension)

    def test_exit_codes(self) -> None:
        codes = {
            0: ["stack rgb8 -o twice.tif", "stack rgb8 -o twice.tif --overwrite", "devices", "info rgb8"],
            1: [
                "stack rgb8 -o twice.tif",
                "stack grey16 cut.fits -o x.tif",
                "stack grey16 odd.fits -o x.tif",
            ],
            2: ["", "unheard-of", "stack rgb8", "morph erode rgb8/0.tif -o x.tif", "stack rgb8 -o x.unheard"],
            3: ["stack rgb8 -o x.tif --device cuda:9999", "selftest --device cuda:9999"],
        }
        codes[0] += ["selftest --device cpu --memory 1G --gpu-memory 1G --threads 2 -q"]
        codes[2] += [
            f"stack rgb8 -o x.tif {wrong}" for wrong in ("--unheard-of", "--method x", "--quality 0")
        ]
        for code, lines in codes.items():
            for line in lines:
                with self.subTest(line):
                    self.assertEqual(self.code(line), code)

    def test_an_interrupt_ends_with_130(self) -> None:
        # The warning about --sigma shows that the job, of many seconds, has begun.
        words = ["stack", *["large"] * 1000, "--debayer", "RGGB", "--sigma", "2", "-o", "never.tif"]
        with subprocess.Popen([self.rig.cairn, *words], cwd=self.rig.folder, stderr=subprocess.PIPE) as job:
            assert job.stderr
            job.stderr.readline()
            job.send_signal(signal.SIGINT)
            job.communicate()
        self.assertEqual(job.returncode, 130)
        self.assertFalse((self.rig.folder / "never.tif").exists())

    def test_quiet_and_no_recipe(self) -> None:
        plain = self.rig.attempt("stack", "rgb8", "-o", "plain.tif")
        bare = self.rig.attempt("stack", "rgb8", "-o", "bare.tif", "--quiet", "--no-recipe")
        self.assertIn("plain.tif", plain.stderr)
        self.assertEqual((plain.stdout, bare.stdout, bare.stderr), ("", "", ""))
        files = json.loads(self.rig.run("info", "plain.tif", "bare.tif", "--json"))["files"]
        self.assertEqual([file.get("recipe", False) for file in files], [True, False])

    def test_replay_takes_other_inputs_and_finds_moved_ones(self) -> None:
        shutil.copytree(self.rig.folder / "rgb8", self.rig.folder / "here")
        self.rig.run(*["stack", "here", "--method", "max", "-o", "first.tif", "--save-recipe", "moved.cairn"])
        recipe = json.loads((self.rig.folder / "moved.cairn").read_text())
        self.assert_holds(recipe, {"format": "cairn-recipe", "version": int})
        (self.rig.folder / "here").rename(self.rig.folder / "there")
        self.assertEqual(self.code("replay moved.cairn -o lost.tif"), 1)
        self.rig.run(*["replay", "moved.cairn", "--search", "there", "-o", "found.tif"])
        self.rig.run(*["replay", "moved.cairn", "grey16", "-o", "other.tif"])
        self.rig.run(*["stack", "grey16", "--method", "max", "-o", "direct.tif"])
        digests = self.rig.digests(["first.tif", "direct.tif", "found.tif", "other.tif"])
        self.assertEqual(digests[:2], digests[2:])

    def test_sample(self) -> None:
        self.rig.run("sample", "sample", "--overwrite", "--quiet")
        self.assertGreater(len(json.loads(self.rig.run("info", "sample", "--json"))["files"]), 2)

    def test_report_of_a_plain_job(self) -> None:
        unset = dict.fromkeys(["page", "transform", "quality", "rejected", "weight"])
        frames = [
            unset | {"path": "grey16/0.fits", "used": True, "reason": None},
            unset | {"path": "cut.fits", "used": False, "reason": str},
        ]
        self.assert_holds(
            self.report("stack grey16/0.fits cut.fits --skip-bad -o r.tif"),
            {"device": "cpu", "warnings": [str], "frames": frames, "alignment": None}
            | {"saved": ["r.tif"], "error": None},
        )
        self.assert_holds(self.report("stack cut.fits -o r.tif", code=1), {"error": str, "saved": []})
        pages = [{"page": page, "quality": {"sharpness": float, "star_width": None}} for page in range(5)]
        self.assert_holds(self.report("stack pages.tif --measure -o r.tif")["frames"], pages)

    def test_report_of_an_automatic_job(self) -> None:
        quality = dict.fromkeys(["sharpness", "noise", "background", "star_width", "roundness"], float)
        frame = {"transform": [[float] * 3] * 3, "quality": quality | {"stars": int}}
        report = self.report("stack sky --auto --reference sky/1.fits --then open:1 -o r.tif")
        self.assert_holds(report["frames"], [frame | {"rejected": float, "weight": float}] * 5)
        self.assert_holds(report["alignment"], {"method": "stars", "reference": "sky/1.fits", "page": 0})
        stages = ["auto", "check", "read", "align", "stack", "edit", "save", "total"]
        self.assert_holds(report["seconds"], dict.fromkeys(stages, float))

    @unittest.skipIf(UNDER_WINE, "every name is Unicode on Windows")
    def test_names_that_are_not_utf8(self) -> None:
        name = os.fsdecode(b"caf\xe9.tif")
        shutil.copy(self.rig.folder / "rgb8/0.tif", self.rig.folder / name)
        wanted = [{"path": "caf\ufffd.tif", "path_escaped": "caf\\xE9.tif"}]
        self.assert_holds(self.report(f"stack {name} -o r.tif")["frames"], wanted)
        self.assert_holds(json.loads(self.rig.run("info", name, "--json"))["files"], wanted)

    def test_info(self) -> None:
        """The stored files show the fields that Cairn's own notes give."""
        done = self.rig.attempt("info", "axes.tif", "raw/0.dng", "absent.tif", "--json")
        axes = {"path": "axes.tif", "format": "ImageJ TIFF", "width": 37, "height": 29, "channels": 2}
        axes |= {"depth": "16-bit", "frames": 12, "slices": 4, "times": 3, "error": None}
        axes |= {"separate_channels": True, "pixel_width": 0.25, "pixel_height": 0.25, "slice_spacing": 1.5}
        axes |= {"unit": "micron", "frame_interval_seconds": 2.5}
        raw = {"mosaic": "RGGB", "white_balance": "2.000, 1.000, 1.500", "orientation": 6, "linear": True}
        self.assert_holds(
            json.loads(done.stdout), {"files": [axes, raw, {"path": "absent.tif", "error": str}]}
        )
        self.assertEqual(done.returncode, 1)

    def test_devices(self) -> None:
        listed = json.loads(self.rig.run("devices", "--json"))
        cpu, *gpus = listed["devices"]
        device = {"id": str, "name": str, "total_memory": int, "free_memory": int}
        self.assert_holds(cpu, device | {"id": "cpu", "threads": int, "simd": str})
        limits: dict[str, Any] = {"block_size": [int] * 3, "grid_size": [int] * 3, "watchdog": bool}
        limits |= dict.fromkeys(["threads_per_block", "shared_memory_per_block", "multiprocessors"], int)
        limits |= {"compute_capability": str, "driver": str}
        self.assert_holds(gpus, [device | limits] * len(gpus))
        words = None if gpus else str
        self.assert_holds(listed["cuda"], {"available": bool(gpus), "reason": words, "remedy": words})

    def test_run_keeps_its_commands(self) -> None:
        """They install and build, so they are looked for and not run."""
        script = HERE.parents[1] / "run"
        usage = self.rig.output_of(script, "--help")
        self.assert_names(usage, ["FILES", "CAIRN_CMAKE_ARGS", "address", "thread"])
        for command in ("build", "test", "sanitize", "fuzz", "lint", "bench", "package"):
            self.assertIn(f"./run {command} ", usage)
            self.assertRegex(script.read_text(), rf"(?m)^ *([-\w]+ \| )*{command}( \| [-\w]+)*\)")


if __name__ == "__main__":
    unittest.main()
