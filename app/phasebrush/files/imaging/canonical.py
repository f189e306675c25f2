"""One form for each picture, however it was stored: the fewest channels and the narrowest type that lose nothing."""

from collections.abc import Callable
from functools import partial

import numpy as np

from phasebrush.arrays import Array, Mask
from phasebrush.files.imaging.raster import Raster, bands
from phasebrush.micrograph import gray


def colours(raster: Raster) -> Array:
    """The gray or RGB values that the samples stand for."""
    if raster.palette is None:
        return raster.samples
    used = np.zeros(len(raster.palette), bool)
    for rows in bands(raster.samples.shape):
        used[raster.samples[rows]] = True
    table = simplest(raster.palette[np.newaxis].copy(), ~used[np.newaxis])[0]
    return converted(raster.samples, lambda band: table.take(band, axis=0))


def blank_missing(pixels: Array, alpha: Array | None) -> Mask:
    """Set fully transparent and non-finite pixels to 0, in place, and return where they are."""
    missing = np.zeros(pixels.shape[:2], bool)
    if alpha is not None and not alpha.any():  # some writers leave an unused fourth channel at 0
        alpha = None
    if alpha is None and pixels.dtype.kind != "f":
        return missing
    for rows in bands(missing.shape):
        absent = np.zeros_like(missing[rows]) if alpha is None else alpha[rows] == 0
        if pixels.dtype.kind == "f":
            absent |= ~np.atleast_3d(np.abs(pixels[rows]) <= np.finfo(np.float32).max).all(axis=2)
        if absent.any():
            missing[rows] = absent
            pixels[rows][absent] = 0
    return missing


def simplest(pixels: Array, excluded: Mask) -> Array:
    """Excluded pixels have no say, so a green marker in the data bar does not make a colour image."""

    def holds(test: Callable[[Array], Array]) -> bool:
        for rows in bands(excluded.shape):
            passed = test(pixels[rows])
            if not passed.all() and not (np.atleast_3d(passed).all(axis=2) | excluded[rows]).all():
                return False
        return True

    if pixels.ndim == 3 and holds(lambda band: (band[..., 0] == band[..., 1]) & (band[..., 1] == band[..., 2])):
        pixels = converted(pixels, _luma)
    if pixels.dtype not in (np.uint8, np.uint16):
        pixels = _from_signed_or_float(pixels, holds)
    if pixels.dtype == np.uint16:
        if holds(lambda band: band < 256):
            return converted(pixels, lambda band: np.minimum(band, 255).astype(np.uint8))
        if holds(lambda band: band >> 8 == band & 255) or holds(lambda band: band & 255 == 0):
            return converted(pixels, lambda band: (band >> 8).astype(np.uint8))
    return pixels


def converted(pixels: Array, change: Callable[[Array], Array]) -> Array:
    """`change` applied band by band."""
    first = change(pixels[:1])
    result = np.empty((len(pixels), *first.shape[1:]), first.dtype)
    for rows in bands(pixels.shape):
        result[rows] = change(pixels[rows])
    return result


def _luma(band: Array) -> Array:
    green = band[..., 1]
    neutral = (band[..., 0] == green) & (band[..., 2] == green)
    return green if neutral.all() else np.where(neutral, green, gray(band).astype(band.dtype))


def _from_signed_or_float(pixels: Array, holds: Callable[[Callable[[Array], Array]], bool]) -> Array:
    """Whole numbers, and fractions of 255 or 65535, are integers in disguise."""
    low, high = float(pixels.min()), float(pixels.max())
    half = 2 ** (8 * pixels.itemsize - 1)
    if pixels.dtype.kind == "i" and pixels.itemsize <= 2 and low < -half / 8:  # zero is mid-gray, as ImageJ has it
        return converted(pixels, lambda band: (band.astype(np.int32) + half).astype(f"u{pixels.itemsize}"))
    for factor, kind, slack in ((1, np.uint16, 0.0), (255, np.uint8, 1e-4), (65535, np.uint16, 1e-2)):
        fits = low >= 0 and high * factor <= np.iinfo(kind).max and (factor == 1 or high > 0.01)
        if fits and holds(partial(_is_whole, factor=factor, slack=slack)):
            return converted(pixels, partial(_whole, factor=factor, kind=kind))
    return pixels.astype(np.float32, copy=False)


def _is_whole(band: Array, factor: int, slack: float) -> Mask:
    close: Mask = np.abs(band.astype(float) * factor - _whole(band, factor, float)) <= slack
    return close


def _whole(band: Array, factor: int, kind: type) -> Array:
    whole: Array = np.rint(band.astype(float) * factor).astype(kind)
    return whole
