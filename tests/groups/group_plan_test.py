"""Which frames cairn plan puts together, which masters it gives them, and what it passes over."""

import json
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from files import write_dng, write_ser, write_tiff
from group_rig import CAIRN, Case, frame, noisy, photo, spot, stars, view


def lights(folder: str, field: int = 1, count: int = 3, **cards: str | float) -> list[str]:
    return [
        frame(f"{folder}/sub_{i}.fits", 500 + stars(field, i), IMAGETYP="LIGHT", **cards)
        for i in range(count)
    ]


def masters(folder: str, kind: str, **cards: str | float) -> list[str]:
    return [frame(f"{folder}/{i}.fits", 300, IMAGETYP=kind, **cards) for i in range(2)]


def sets_of(plan: Any) -> dict[str, Any]:
    """By the first light of each."""
    return {one["frames"][0]: one for group in plan["groups"] for one in group["calibration"]}


class Groups(Case):
    def test_targets_filters_cameras_and_binning_are_apart(self) -> None:
        usual: dict[str, str | float] = {"OBJECT": "M 31", "FILTER": "Ha", "INSTRUME": "A", "EXPTIME": 60}
        others: list[dict[str, str | float]] = [
            {"OBJECT": "M33"},
            {"FILTER": "Red"},
            {"INSTRUME": "B"},
            {"XBINNING": 2},
            {"RA": 200, "DEC": 5},
        ]
        together = lights("in/0", **usual, RA=10, DEC=41) + lights(
            "in/1", **usual | {"OBJECT": "m_31", "FILTER": "H-alpha 7nm", "EXPTIME": 300}
        )
        apart = [lights(f"in/{2 + i}", **usual | other) for i, other in enumerate(others)]
        plan = self.assert_groups([together, *apart], "in")
        self.assertEqual((plan["groups"][0]["filter"], plan["groups"][0]["exposure"]), ("Ha", 1080))
        self.assertEqual(len({group["name"].lower() for group in plan["groups"]}), 6)
        self.assertEqual(len(self.plan("in", "--split", "none")["groups"]), 1)
        self.assertEqual(len(self.plan("in/0", "--split", "file")["groups"]), 3)

    def test_an_observatory_names_its_filter_and_time_in_other_cards(self) -> None:
        first = lights("in/a", INSFLNAM="Johnson V", DATE_OBS="2020-03-01", TIME_OBS="22:10:05")
        second = lights("in/b", FILTER1="CLEAR1L", FILTER2="F814W")
        plan = self.assert_groups([first, second], "in")
        self.assertEqual([group["filter"] for group in plan["groups"]], ["Johnson V", "F814W"])
        self.assertIn("2020-03-01T22:10:05", subprocess.check_output([CAIRN, "info", first[0]], text=True))

    def test_star_fields_without_names_are_told_by_their_stars(self) -> None:
        self.assert_groups([lights("in/1") + lights("in/3"), lights("in/2", field=2)], "in")

    def test_a_cloud_or_a_blank_frame_splits_nothing(self) -> None:
        files = [frame(f"in/{i}.fits", 500 + stars(1, i) * [1, 1, 0.02, 1, 0, 1][i]) for i in range(6)]
        self.assert_groups([files], "in")

    def test_views_on_one_card_are_apart(self) -> None:
        lengths = [3, 9, 1, 4]
        subjects = [subject for subject, length in enumerate(lengths) for _ in range(length)]
        files = [photo(f"in/IMG_{i:04}.tif", view(subject, i % 3)) for i, subject in enumerate(subjects)]
        self.assert_groups([list(part) for part in np.split(np.array(files), np.cumsum(lengths)[:-1])], "in")

    def test_unrelated_fields_are_each_a_group(self) -> None:
        self.assert_groups([[photo(f"in/{i}.tif", view(i))] for i in range(12)], "in")

    def test_fields_of_cells_are_each_a_group_even_with_an_empty_one_between(self) -> None:
        random = np.random.default_rng(3)
        fields = [sum(9000 * spot(x, y, 5) for x, y in random.uniform(15, 145, (9, 2))) for _ in range(8)]
        files = [photo(f"in/{i}.tif", 500 + np.asarray(field) * (i != 3)) for i, field in enumerate(fields)]
        self.assert_groups([files[2:4], *([file] for file in files[:2] + files[4:])], "in")

    def test_a_pause_ends_a_burst_and_a_repeat_ends_a_bracket(self) -> None:
        bursts = [[photo(f"a/{j}{i}.tif", view(1, i), 600 * j + i) for i in range(4)] for j in (1, 2)]
        self.assert_groups(bursts, "a")
        times = [5, 20, 80]
        brackets = [
            [photo(f"b/{j}{i}.tif", view(1) * time / 60, 4 * j + i, time) for i, time in enumerate(times)]
            for j in (1, 2)
        ]
        self.assert_groups(brackets, "b")

    def test_channels_and_positions_in_names_are_apart(self) -> None:
        parts = [[photo(f"a/cell_z{z}_ch0{channel}.tif", view(1)) for z in range(3)] for channel in (0, 1)]
        plan = self.assert_groups(parts, "a")
        self.assertEqual([group["name"][-4:] for group in plan["groups"]], ["ch00", "ch01"])
        self.assert_groups([[photo(f"b/s{i}.tif", view(1)) for i in range(4)]], "b")

    def test_folders_with_short_names_tell_their_groups_apart(self) -> None:
        wells = ("A1", "B2", "C10")
        parts = [
            [photo(f"plate/{well}/{i}.tif", view(seed)) for i in range(3)] for seed, well in enumerate(wells)
        ]
        plan = self.assert_groups(parts, "plate")
        self.assertEqual([group["name"] for group in plan["groups"]], [f"plate {well}" for well in wells])

    def test_files_of_many_pages_are_apart_unless_they_show_one_thing(self) -> None:
        for name, subject in (("a", 1), ("b", 1), ("c", 2)):
            write_tiff(Path(f"in/{name}.tif"), [noisy(view(subject))[None]] * 3)
        for name in "de":
            write_ser(Path(f"in/{name}.ser"), [noisy(30000 * spot(90, 80, 9))[None]] * 3)
        self.assert_groups([["in/a.tif", "in/b.tif"], ["in/c.tif"], ["in/d.ser"], ["in/e.ser"]], "in")


class Trees(Case):
    def test_an_asiair_tree(self) -> None:
        subs = lights("Autorun/Light/M 42", OBJECT="M 42", EXPTIME=60)
        darks = masters("Autorun/Dark", "Dark", EXPTIME=60)
        for sub in subs + darks:
            self.cairn("grey", sub, "-o", sub.replace(".fits", "_thn.jpg"))
        Path(subs.pop()).unlink()
        plan = self.assert_groups([subs], "Autorun")
        self.assertEqual(sets_of(plan)[subs[0]]["darks"], darks)
        self.assertEqual(len(plan["passed_over"]), 5)

    def test_a_seestar_folder_with_a_sub_deleted(self) -> None:
        subs = lights("M 94_sub", OBJECT="M 94")
        for sub in subs:
            self.cairn("grey", sub, "-o", sub.replace(".fits", ".jpg"))
        Path(subs.pop()).unlink()
        frame("M 94/Stacked_3.fits", stars(1), OBJECT="M 94", STACKCNT=3)
        self.assert_groups([subs], "M 94_sub", "M 94")

    def test_a_siril_tree_is_sorted_by_its_folders(self) -> None:
        subs = [frame(f"in/lights/{i}.fits", 500 + stars(1, i)) for i in range(3)]
        kinds = {
            name: [frame(f"in/{name}/2024-10-03/{i}.fits", 300) for i in range(2)]
            for name in ("darks", "flats", "biases")
        }
        frame("in/process/r_pp_light_1.fits", stars(1))
        frame("in/lights/rejected/9.fits", stars(1))
        frame("in/result.fits", stars(1), STACKCNT=3)
        plan = self.assert_groups([subs], "in")
        self.assertEqual(sets_of(plan)[subs[0]], {"frames": subs, "flat_darks": [], **kinds})
        self.assertCountEqual(
            [one["path"] for one in plan["passed_over"]],
            ["in/process", "in/lights/rejected", "in/result.fits"],
        )

    def test_a_card_of_raw_files_and_their_twins(self) -> None:
        raws = [f"DCIM/100CAM/IMG_{i}.NEF" for i in range(3)]
        for i, raw in enumerate(raws):
            write_dng(Path(raw), noisy(500 + stars(1, i) / 4)[None])
            self.cairn("grey", raw, "-o", raw.replace("NEF", "JPG"))
        self.assert_groups([raws], "DCIM")

    def test_subfolders_beside_frames_need_asking_for(self) -> None:
        own, below = lights("in", OBJECT="A"), lights("in/more", OBJECT="A")
        darks = masters("in/darks", "DARK")
        Path("in/more/loop").symlink_to("..")
        self.assertEqual(sets_of(self.assert_groups([own], "in"))[own[0]]["darks"], darks)
        self.assert_groups([own + below], "in", "--recursive")

    def test_cairns_own_results_and_damaged_files_are_passed_over(self) -> None:
        subs = lights("in", count=4)
        self.cairn(
            "stack",
            "in",
            "-o",
            "in/stack.fits",
            "--method",
            "sigma",
            "--rejection-map",
            "in/stack-rejected.tif",
        )
        Path("in/sub_9.fits").write_text("not yet copied")
        self.assertEqual(len(self.assert_groups([subs], "in")["passed_over"]), 3)
        shutil.copy("in/stack.fits", "again.fits")
        self.assert_groups([["in/stack.fits", "again.fits"]], "in/stack.fits", "again.fits")
        before = sorted(Path().rglob("*"))
        self.assertIn("2 earlier results", self.cairn("plan", "in").stderr)
        self.assertEqual(sorted(Path().rglob("*")), before)


class Matching(Case):
    def test_each_light_gets_the_dark_of_its_settings(self) -> None:
        usual: dict[str, str | float] = {"EXPTIME": 60, "GAIN": 100, "OFFSET": 30, "CCD_TEMP": -10}
        changes: list[dict[str, str | float]] = [
            {},
            {"EXPTIME": 300},
            {"GAIN": 0},
            {"OFFSET": 50},
            {"CCD_TEMP": 5},
        ]
        wanted = {
            lights(f"in/L{i}", count=1, OBJECT="A", **usual | change)[0]: masters(
                f"in/D{4 - i}", "DARK", **usual | change
            )
            for i, change in enumerate(changes)
        }
        self.assertEqual({light: one["darks"] for light, one in sets_of(self.plan("in")).items()}, wanted)

    def test_a_night_keeps_the_flats_of_the_morning_after(self) -> None:
        wanted = {}
        for day in (1, 2):
            for name in ("R", "Ha"):
                early = lights(
                    f"in/{day}{name}a", count=1, OBJECT="A", FILTER=name, DATE_OBS=f"2024-01-0{day}T19:00:00"
                )
                lights(
                    f"in/{day}{name}b",
                    count=1,
                    OBJECT="A",
                    FILTER=name,
                    DATE_OBS=f"2024-01-0{day + 1}T02:50:00",
                )
                wanted[early[0]] = masters(
                    f"in/F{day}{name}",
                    "FLAT",
                    FILTER=name,
                    EXPTIME=2,
                    DATE_OBS=f"2024-01-0{day + 1}T09:00:00",
                )
        flat_darks = masters("in/short", "DARK", EXPTIME=2)
        sets = sets_of(self.plan("in"))
        self.assertEqual({light: one["flats"] for light, one in sets.items()}, wanted)
        self.assertTrue(
            all(one["flat_darks"] == flat_darks and len(one["frames"]) == 2 for one in sets.values())
        )

    def test_what_does_not_suit_is_said_and_not_used_unless_it_is_named(self) -> None:
        subs = lights("in/L", OBJECT="A", FILTER="R", EXPTIME=60)
        darks = masters("in/D", "DARK", EXPTIME=300)
        masters("in/F", "FLAT", FILTER="Ha")
        plan = self.plan("in")
        self.assertEqual(sets_of(plan), {})
        self.assertEqual([warning[:7] for warning in plan["warnings"]], ["No dark", "No flat"])
        self.assertEqual(sets_of(self.plan("in/L", "--dark", "in/D"))[subs[0]]["darks"], darks)
        masters("in/B", "BIAS")
        plan = self.plan("in")
        self.assertEqual(sets_of(plan)[subs[0]]["darks"], darks)
        self.assertIn("scaled", json.dumps(plan["warnings"]))


if __name__ == "__main__":
    unittest.main()
