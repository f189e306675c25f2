"""A label image as runs of its few distinct values."""

from dataclasses import dataclass

import numpy as np

from phasebrush.arrays import Array, Labels, Mask, Shape
from phasebrush.errors import InputError
from phasebrush.files.imaging.canonical import blank_missing, simplest
from phasebrush.files.imaging.raster import Raster, bands

TRANSPARENT = -1
WHITE = 0xFFFFFF
TOO_MANY_SHADES = "it has too many shades, as a photograph or a drawing with smoothed (anti-aliased) edges does."
_MOST_SWATCHES = 1024


@dataclass(frozen=True, slots=True, eq=False)
class Swatches:
    shape: Shape
    values: Array  # per swatch: the stored gray or palette index; -1 where it is transparent or RGB
    colours: Array  # per swatch: 0xRRGGBB or TRANSPARENT
    is_indexed: bool
    runs: Array  # the swatch of each run, in reading order
    lengths: Array

    @property
    def areas(self) -> Array:
        return np.bincount(self.runs, self.lengths)

    def painted(self, numbers: Labels) -> Labels:
        return np.repeat(numbers[self.runs], self.lengths).reshape(self.shape)

    def blends(self) -> Mask:
        """The swatches that mostly lie thinly between two others and mix their colours, as a smoothed edge does."""
        shown = channels(self.colours)
        before, here, after = self.runs[:-2], self.runs[1:-1], self.runs[2:]
        mixed = ((shown[here] - shown[before]) * (shown[after] - shown[here]) >= 0).all(axis=1)
        thin = np.bincount(here[mixed & (self.lengths[1:-1] <= 3)], minlength=len(shown))
        blended: Mask = (thin > 0.6 * np.bincount(self.runs)) & (self.colours != TRANSPARENT)
        return blended


def channels(colours: Array) -> Array:
    return np.stack([colours >> shift & 255 for shift in (16, 8, 0)], axis=1)


def swatches(raster: Raster) -> Swatches:
    samples, alpha = raster.samples, raster.alpha
    if raster.palette is None:
        samples = simplest(samples, blank_missing(samples, None))
        if raster.inverted and raster.tags.get("ImageJ"):  # its masks are 255 inside, and often shown inverted
            samples = 255 - samples
    if samples.dtype.kind == "f":
        raise InputError("its values are not whole numbers.")
    opaque = float(alpha.max()) if alpha is not None else 0
    keys, lengths, distinct = [], [], np.empty(0, np.int32)
    for rows in bands(samples.shape):
        band = packed(samples[rows]) if samples.ndim == 3 else samples[rows].astype(np.int32)
        if alpha is not None:
            band[alpha[rows] <= opaque / 2] = TRANSPARENT  # this also settles a brush's soft edge
        band = band.ravel()
        starts = np.flatnonzero(np.append(True, band[1:] != band[:-1]))
        keys.append(band[starts])
        lengths.append(np.diff(starts, append=len(band)).astype(np.int32))
        distinct = np.union1d(distinct, keys[-1])
        if len(distinct) > _MOST_SWATCHES:
            raise InputError(TOO_MANY_SHADES)
    if raster.palette is not None:
        colours = packed(raster.palette)[distinct]
    elif samples.ndim == 2:
        colours = (distinct * 255 // max(255, int(distinct.max()))) * 0x010101
    else:
        colours = distinct
    return Swatches(
        shape=(samples.shape[0], samples.shape[1]),
        values=distinct if samples.ndim == 2 else np.full_like(distinct, -1),
        colours=np.where(distinct == TRANSPARENT, TRANSPARENT, colours),
        is_indexed=raster.palette is not None,
        runs=np.concatenate([np.searchsorted(distinct, each).astype(np.int16) for each in keys]),
        lengths=np.concatenate(lengths),
    )


def packed(rgb: Array) -> Array:
    wide = rgb.astype(np.int32) >> (8 if rgb.max() > 255 else 0)
    return wide[..., 0] << 16 | wide[..., 1] << 8 | wide[..., 2]
