"""The planes of the context feature set, each kept at the coarsest step that still holds it.

Saved models weigh these planes by position, so a change to any of them needs a new feature set name.
"""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from phasebrush.arrays import Array, Floats
from phasebrush.features.context_layout import HALO, MARGIN
from phasebrush.features.filters import (
    compressed,
    energies,
    every_second,
    halved,
    local_shape,
    smoothed,
    softened,
    store,
    texture,
)

BASE_PLANES = 28  # five energies at each of four scales, five bands of gray, the gray itself and two of colour
_GRAY_BANDS = np.linspace(-2, 2, 5, dtype=np.float32)[:, None, None]
_OCTAGON = [cv2.getStructuringElement(shape, (3, 3)) for shape in (cv2.MORPH_CROSS, cv2.MORPH_RECT)]  # used in turn
_REGROWTH = 16  # samples at step 2; as far as the halo allows
_COARSE_HALO = 8  # samples at step 8


def fine_planes(even: Floats, chroma: Floats) -> tuple[list[Array], Floats]:
    """The tiers at steps 2 and 4 of a tile, and its share of the base at step 8 that `coarse_planes` builds on.

    `even` is the tile's evened gray with `HALO` pixels all round, and `chroma` two colour planes at half that size.
    """
    blurred = smoothed(even[None])
    half = every_second(blurred)
    soft = smoothed(half)
    quarter = every_second(soft)
    wide = smoothed(quarter)
    finest = halved(energies(local_shape(softened(even, blurred[0]))))
    shapes = [local_shape(blur[0]) for blur in (half, soft, wide)]
    colour = halved(chroma)

    at_2 = [texture(finest), half, compressed(shapes[0][:3]), soft, compressed(shapes[1][:3])]
    at_2 += [*_sizes(half[0], (1, 2, 4)), *_apart(half[0], (2, 4)), chroma]
    pooled = [smoothed(halved(stack)) for stack in (finest, energies(shapes[0]), energies(shapes[1]))]
    at_4 = [*map(texture, pooled), wide, compressed(shapes[2][:3]), *_sizes(quarter[0], (3,)), smoothed(colour)]

    bands = np.maximum(1 - np.abs(np.clip(every_second(half), -2, 2) - _GRAY_BANDS), 0)
    rest = [halved(stack) for stack in (energies(shapes[2]), bands, quarter, colour)]
    base = np.concatenate([*(stack[:, ::2, ::2] for stack in pooled), *rest])
    edge = HALO // 8
    return [_tier(at_2, HALO // 2), _tier(at_4, HALO // 4)], base[:, edge:-edge, edge:-edge]


def coarse_planes(base: Floats) -> list[Array]:
    """The tiers at steps 8 and 16 of a whole field."""

    def framed(first: int, last: int) -> Floats:
        return np.pad(base[first:last], ((0, 0), (_COARSE_HALO,) * 2, (_COARSE_HALO,) * 2), "reflect")

    level = framed(25, 26)
    at_8 = _tier([*_octave(smoothed(level)), *_sizes(level[0], (3, 6))], _COARSE_HALO)
    pooled = [smoothed(halved(framed(first, first + 5))) for first in range(0, 20, 5)]
    level = smoothed(halved(level))
    at_16 = [*map(texture, pooled), *(texture(smoothed(stack, 3)) for stack in pooled), *_octave(level)]
    at_16 += [smoothed(level, 5), smoothed(halved(framed(20, 25))), smoothed(halved(framed(26, 28)))]
    return [at_8, _tier(at_16, _COARSE_HALO // 2)]


def _octave(blur: Floats) -> list[Floats]:
    return [blur, compressed(local_shape(blur[0])[:3])]


def _sizes(plane: Floats, radii: tuple[int, ...]) -> Iterator[Floats]:
    """Per radius: the least and greatest gray in reach, the opening and closing, and what those two took away.

    An opening removes bright things thinner than its disc, which is how an island differs from a plate of its gray.
    """
    low = high = plane
    for done, radius in zip((0, *radii), radii, strict=False):
        low, high = _repeat(cv2.erode, low, done, radius), _repeat(cv2.dilate, high, done, radius)
        opened, closed = _repeat(cv2.dilate, low, 0, radius), _repeat(cv2.erode, high, 0, radius)
        for result in (low, high, opened, closed, compressed(plane - opened), compressed(closed - plane)):
            yield result[None]


def _apart(plane: Floats, radii: tuple[int, ...]) -> Iterator[Floats]:
    """Per radius: what an opening and a closing took away, less what grows back from the parts that stayed.

    The thin tip of a plate grows back from the plate. An island has nothing to grow back from.
    """
    for radius in radii:
        for signed in (plane, -plane):
            regrown: Array = _repeat(cv2.erode, signed, 0, radius)
            for turn in range(_REGROWTH):
                regrown = cv2.min(cv2.dilate(regrown, _OCTAGON[turn % 2]), signed)
            yield compressed(signed - regrown)[None]


def _repeat(operation: Callable[[Array, Array], Array], plane: Floats, start: int, stop: int) -> Floats:
    for turn in range(start, stop):
        plane = operation(plane, _OCTAGON[turn % 2])
    return plane


def _tier(stacks: list[Floats], halo: int) -> Array:
    rows, columns = (length - 2 * halo + 2 * MARGIN + 1 for length in stacks[0].shape[1:])
    tier = np.empty((sum(map(len, stacks)), rows, columns), np.int16)
    first = 0
    for stack in stacks:
        store(stack, halo - MARGIN, tier[first : first + len(stack)])
        first += len(stack)
    return tier
