"""A synthetic light micrograph of etched superduplex weld metal, with its truth."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from phasebrush.arrays import Array, Floats, Labels, Shape
from phasebrush.synthetic.weld_phases import Grains, clouds, ferrite_grains, primary_austenite, secondary_austenite

FERRITE, GAMMA2, PRIMARY_AUSTENITE = 1, 2, 3

# Reflectance of ferrite in its darkest and its lightest grain, and of both austenites.
_PLAIN_ETCH = np.array([[0.46], [0.57], [0.78]], np.float32)
_TINT_ETCH = np.array([[0.33, 0.37, 0.52], [0.60, 0.44, 0.29], [0.80, 0.77, 0.68]], np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class WeldField:
    pixels: Array
    truth: Labels  # FERRITE, GAMMA2 or PRIMARY_AUSTENITE
    pixel_size_um: float = 0.2

    @property
    def two_class(self) -> Labels:
        """1 for the background and 2 for γ2."""
        return np.where(self.truth == GAMMA2, np.uint8(2), np.uint8(1))


def weld_field(
    shape: Shape = (768, 1024),
    seed: int = 0,
    gamma2: float = 1.0,
    exposure: float = 1.0,
    uneven: float = 0.12,
    tint: bool = False,
    bits: Literal[8, 16] = 8,
) -> WeldField:
    """The same `shape` and `seed` give the same specimen and noise, whatever the other settings.

    `gamma2` multiplies the usual 4.5 % of γ2, from 0 until the ferrite is full at 3 or 4. `exposure`
    multiplies the light, of which the darkest corner loses the share `uneven`. `tint` gives a colour etch.
    """
    structure, colonies, surface, camera = np.random.default_rng(seed).spawn(4)
    grains = ferrite_grains(shape, structure)
    primary = primary_austenite(grains, structure)
    secondary = secondary_austenite(grains, primary, gamma2, colonies)
    truth = np.full(shape, FERRITE, np.uint8)
    truth[secondary > 0.5], truth[primary > 0.5] = GAMMA2, PRIMARY_AUSTENITE

    planes = _etched(grains, np.maximum(primary, secondary), _TINT_ETCH if tint else _PLAIN_ETCH, surface)
    light = exposure * _lamp(shape, uneven, camera)
    pixels = np.dstack([_photographed(plane * light, bits, camera) for plane in planes])
    return WeldField(pixels if tint else pixels[..., 0], truth)


def _etched(grains: Grains, austenite: Floats, colours: Floats, rng: Generator) -> list[Floats]:
    """Reflectance in each channel. The etch attacks ferrite, so austenite stands proud with a dark groove round it."""
    shape = grains.index.shape
    tone = cv2.blur(rng.random(len(grains.habits), np.float32)[grains.index], (15, 15)) + 0.1 * clouds(shape, 55, rng)
    roughness = 0.03 * clouds(shape, 2.5, rng) + 0.014 * clouds(shape, 9, rng)
    height = cv2.GaussianBlur(austenite, (0, 0), 1.0)
    groove = np.square(4 * height * (1 - height)) * (1 - 0.6 * austenite) * (0.68 + 0.12 * clouds(shape, 24, rng))
    relief = cv2.Sobel(height, -1, 1, 0, scale=0.018) + cv2.Sobel(height, -1, 0, 1, scale=0.024)
    shading = (1 - groove + relief + roughness * (1 - 0.65 * austenite)) * _blemishes(shape, rng)
    planes = []
    for dark, pale, bright in colours.T:
        ferrite = dark + (pale - dark) * tone
        planes.append((ferrite + (bright - ferrite) * austenite) * shading)
    return planes


def _blemishes(shape: Shape, rng: Generator) -> Floats:
    """The share of light left by polishing scratches, and by etch pits and oxide inclusions with their stains."""
    marks = np.zeros(shape, np.uint8)
    corner = np.array(shape[::-1])
    for _ in range(rng.poisson(marks.size / 110_000)):
        start = rng.random(2) * corner
        end = start + rng.normal(0, 260, 2)
        cv2.line(marks, start.astype(int).tolist(), end.astype(int).tolist(), (rng.uniform(8, 24),), 1, cv2.LINE_AA)
    pits = np.zeros(shape, np.uint8)
    for _ in range(rng.poisson(marks.size / 11_000)):
        centre = (rng.random(2) * corner * 16).astype(int).tolist()
        cv2.circle(pits, centre, int(16 * rng.lognormal(0.2, 0.55)), (rng.uniform(130, 215),), -1, cv2.LINE_AA, 4)
    stains = cv2.GaussianBlur(pits, (0, 0), 3.5).astype(np.float32)
    left: Floats = (1 - np.maximum(marks, pits).astype(np.float32) / 255) * (1 - stains / 600)
    return left


def _lamp(shape: Shape, uneven: float, rng: Generator) -> Floats:
    rows, columns = (np.linspace(-1, 1, size, dtype=np.float32) - rng.uniform(-0.4, 0.4) for size in shape)
    squares = rows[:, None] ** 2 + columns**2
    light: Floats = 1 - uneven / squares.max() * squares
    return light


def _photographed(light: Floats, bits: int, rng: Generator) -> Array:
    sharp = np.maximum(cv2.GaussianBlur(light, (0, 0), 0.75), 0)
    noisy = sharp + 0.017 * np.sqrt(sharp + 0.05) * rng.standard_normal(light.shape, np.float32)
    levels: Array = (np.clip(noisy, 0, 1) * (2**bits - 1)).round().astype(f"uint{bits}")
    return levels
