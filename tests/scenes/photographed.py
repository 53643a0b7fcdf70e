"""Frames from a model of a camera, which shares nothing with painted.py. No threshold was set by them.

Views are overlapping discs ("dead leaves"), stars have Moffat's profile, blur is a disc or a streak, and light is
counted in photons. Every size and amount is drawn at random.
"""

import numpy as np
from scene_rig import Plane


class Camera:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.width = int(self.between(200, 280))
        self.height = int(self.width * self.between(0.62, 0.8))
        rows, columns = np.indices((self.height, self.width))
        # Complex, from the centre.
        self.grid = columns - self.width / 2 + 1j * (rows - self.height / 2)

    def between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def somewhere(self, reach: float) -> complex:
        return complex(self.between(-reach, reach), self.between(-reach, reach))

    def leaves(self) -> Plane:
        """Three channels of reflectance."""
        view = np.full((self.height, self.width, 3), 0.3)
        for radius in sorted(2 / self.random.uniform(0.03, 1, 700) ** 0.9, reverse=True):
            x, y = self.random.integers(self.width), self.random.integers(self.height)
            box = np.s_[
                max(0, y - int(radius)) : y + int(radius) + 1, max(0, x - int(radius)) : x + int(radius) + 1
            ]
            inside = abs(self.grid[box] - self.grid[y, x]) < radius
            view[box][inside] = self.between(0.15, 0.9) ** 2 * self.random.uniform(0.7, 1, 3)
        return self.defocused(view, 1)

    def moved(self, view: Plane, shift: complex, degrees: float = 0, zoom: float = 1) -> Plane:
        source = (self.grid - shift) / (zoom * np.exp(1j * np.radians(degrees))) - self.grid[0, 0]
        x, y = source.real.clip(0, self.width - 1.001), source.imag.clip(0, self.height - 1.001)
        left, top = x.astype(int), y.astype(int)
        across, down = (x - left)[..., None], (y - top)[..., None]
        upper = view[top, left] * (1 - across) + view[top, left + 1] * across
        return (
            upper * (1 - down)
            + (view[top + 1, left] * (1 - across) + view[top + 1, left + 1] * across) * down
        )

    def spread(self, view: Plane, kernel: Plane) -> Plane:
        centred = np.roll(
            kernel, np.negative(np.unravel_index(abs(self.grid).argmin(), kernel.shape)), (0, 1)
        )
        response = np.fft.rfft2(centred / centred.sum())[..., None]
        return np.fft.irfft2(np.fft.rfft2(view, axes=(0, 1)) * response, kernel.shape, axes=(0, 1))

    def defocused(self, view: Plane, radius: float) -> Plane:
        return self.spread(view, np.clip(radius + 0.8 - abs(self.grid), 0, 1))

    def streaked(self, view: Plane, length: float) -> Plane:
        along = self.grid * np.exp(1j * self.between(0, np.pi))
        return self.spread(view, np.clip(1 - abs(along.imag), 0, 1) * (abs(along.real) <= 0.8 + length / 2))

    def developed(self, light: Plane, photons: float) -> Plane:
        """For 8 bits."""
        return 255 * (self.random.poisson(light.clip(0) * photons) / photons) ** (1 / 2.2)

    def counted(self, light: Plane) -> Plane:
        """For 16 bits."""
        return 300 + self.random.poisson(light.clip(0)) + self.random.normal(0, 4, light.shape)

    def burst(self, count: int) -> list[Plane]:
        view, photons = self.leaves(), self.between(150, 3000)
        frames = [self.moved(view, self.somewhere(9), self.between(-1, 1)) for _ in range(count)]
        shaken = [self.streaked(frame, self.between(0, 2.5)) * self.between(0.9, 1.1) for frame in frames]
        return [self.developed(frame, photons) for frame in shaken]

    def passers_by(self, count: int) -> list[Plane]:
        view, clothes = self.leaves(), self.leaves()
        frames = []
        for _ in range(count):
            places = [self.grid - self.somewhere(self.height / 2) for _ in range(3)]
            covered = np.any([np.hypot(place.real / 10, place.imag / 28) < 1 for place in places], axis=0)
            frames.append(self.developed(np.where(covered[..., None], clothes, view), 1500))
        return frames

    def focus_bracket(self, count: int) -> list[Plane]:
        """A mound, whose picture grows a little with each step."""
        view, most = self.leaves(), self.between(3, 8)
        depth = abs(self.grid - self.somewhere(50))
        layers = [self.defocused(view, most * step / 5) for step in range(6)]
        frames = []
        for i, focus in enumerate(np.linspace(0.15, 0.8, count)):
            step = (5 * abs(depth / depth.max() - focus))[..., None]
            frame = np.sum([np.clip(1 - abs(step - k), 0, 1) * layers[k] for k in range(6)], axis=0)
            frames.append(self.developed(self.moved(frame, self.somewhere(1), 0, 1 + 0.004 * i), 4000))
        return frames

    def exposure_bracket(self, count: int) -> list[Plane]:
        view, stops = self.leaves(), np.linspace(-1, 1, count) * self.between(1.3, 2.5)
        return [self.developed(self.moved(view, self.somewhere(3)) * 2**stop, 2000) for stop in stops]

    def sky(self, turns: list[float], pole: complex, dither: float = 0) -> list[Plane]:
        places = np.array([self.somewhere(self.width) for _ in range(int(self.between(400, 1200)))])
        peaks = 120 / self.random.uniform(0.005, 1, places.size)
        core, glow = self.between(1.8, 3), self.between(200, 1500) * (1 + self.grid.imag / self.width / 2)
        frames = []
        for degrees in turns:
            light = glow.copy()
            now = pole + (places - pole) * np.exp(1j * np.radians(degrees)) + self.somewhere(dither)
            for place, peak in zip(now, peaks, strict=True):
                x, y = int(place.real + self.width / 2), int(place.imag + self.height / 2)
                if 0 <= x < self.width and 0 <= y < self.height:
                    box = np.s_[max(0, y - 10) : y + 11, max(0, x - 10) : x + 11]
                    light[box] += peak / (1 + abs(self.grid[box] - place) ** 2 / core**2) ** 3
            frames.append(light)
        return frames

    def deep_sky(self, count: int, degrees: float) -> list[Plane]:
        return [self.counted(light) for light in self.sky(list(np.linspace(0, degrees, count)), 0, 6)]

    def over_roofs(self, count: int, degrees: float) -> list[Plane]:
        roofs = (
            np.repeat(self.random.uniform(0.15, 0.4, self.width // 30 + 1), 30)[: self.width] * self.height
        )
        skies = self.sky(
            list(np.linspace(0, degrees, count)), self.width * complex(self.between(-1, 1), -0.6)
        )
        return [self.counted(np.where(self.grid.imag > roofs, 30, light)) for light in skies]

    def moon(self, count: int) -> list[Plane]:
        """Of any size and phase."""
        radius = self.between(12, self.height / 3)
        lit = (abs(self.grid) < radius) & (abs(self.grid - radius * self.between(0.7, 2.2)) > radius)
        view = lit[..., None] * (0.3 + 0.4 * self.leaves()) + 0.002
        frames = [self.moved(view, self.somewhere(self.height / 8)) for _ in range(count)]
        return [self.developed(self.defocused(frame, self.between(0.5, 2)), 800) for frame in frames]

    def nuclei(self, count: int, depth: float, drift: complex) -> list[Plane]:
        """Grainy balls, seen at `count` steps through `depth`, or at `count` times."""
        grain = 0.5 + self.leaves()[..., 0]
        balls = [
            (self.somewhere(self.width / 2), self.between(-20, 20), self.between(8, 16)) for _ in range(25)
        ]
        frames = []
        for step in np.linspace(-0.5, 0.5, count):
            cut = np.any(
                [np.hypot(abs(self.grid - at), z - step * depth) < size for at, z, size in balls], axis=0
            )
            light = self.defocused((20 + 600 * cut * grain)[..., None], 1.5) * (1 - 0.2 * step)
            frames.append(self.counted(self.moved(light, step * drift)[..., 0]))
        return frames
