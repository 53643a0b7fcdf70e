"""Recognition of batches that it was not tuned on. CAIRN_HELD_OUT_SEEDS, such as "1 2 3", draws others."""

import os
import unittest
from collections.abc import Callable

from photographed import Camera
from scene_rig import Plane, SceneCase

# The scene, words of its settings, and its frames.
BATCHES: list[tuple[str, str, Callable[[Camera], list[Plane]]]] = [
    ("Handheld burst", "aligned on features", lambda camera: camera.burst(2)),
    ("Handheld burst", "aligned on features", lambda camera: camera.burst(6)),
    ("Fixed camera with moving subjects", "not aligned", lambda camera: camera.passers_by(7)),
    ("Focus bracket", "", lambda camera: camera.focus_bracket(2)),
    ("Focus bracket", "", lambda camera: camera.focus_bracket(3)),
    ("Focus bracket", "", lambda camera: camera.focus_bracket(8)),
    ("Exposure bracket", "", lambda camera: camera.exposure_bracket(3)),
    ("Night sky", "", lambda camera: camera.deep_sky(2, 0)),
    ("Night sky", "", lambda camera: camera.deep_sky(7, 4)),
    ("Nightscape", "", lambda camera: camera.over_roofs(6, 2.5)),
    ("Star trails", "", lambda camera: camera.over_roofs(14, 15)),
    ("Planet, Moon or Sun", "", lambda camera: camera.moon(3)),
    ("Planet, Moon or Sun", "", lambda camera: camera.moon(9)),
    ("Microscope stack", "brightest", lambda camera: camera.nuclei(12, 40, 0)),
    ("Microscope stack", "aligned by shifting", lambda camera: camera.nuclei(8, 0, 12 + 7j)),
]


class HeldOut(SceneCase):
    def test_each_batch_is_recognised(self) -> None:
        for seed in map(int, os.environ.get("CAIRN_HELD_OUT_SEEDS", "1").split()):
            for index, (scene, settings, take) in enumerate(BATCHES):
                with self.subTest(scene=scene, index=index, seed=seed):
                    frames = take(Camera(100 * seed + index))
                    self.write_tiffs(frames, 8 if frames[0].ndim == 3 else 16)
                    self.expect(scene, settings)


if __name__ == "__main__":
    unittest.main()
