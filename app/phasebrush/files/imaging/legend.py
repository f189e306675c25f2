"""Which class each value or colour of a label image stands for."""

import colorsys
import re
from collections.abc import Mapping

import numpy as np

from phasebrush.arrays import Array, Labels, Mask
from phasebrush.errors import InputError
from phasebrush.files.imaging.raster import LEGEND_CHUNK, Raster
from phasebrush.files.imaging.swatches import TOO_MANY_SHADES, TRANSPARENT, WHITE, Swatches, channels, packed

Legend = Mapping[int, int]  # class number to 0xRRGGBB

_FIRST_VISIBLE_GRAY = 32  # darker grays are class numbers, lighter ones were chosen to be seen
_MOST_NUMBERS = 32
_MOST_COLOURS = 16
_SAME_COLOUR_WITHIN = 12


def own_legend(raster: Raster) -> Legend | None:
    """The classes' colours in a file that we wrote; None for anyone else's."""
    if LEGEND_CHUNK in raster.tags:
        entries = re.findall(r"\b(\d{1,3})=([0-9a-fA-F]{6})", str(raster.tags[LEGEND_CHUNK]))
        return {int(number): int(colour, 16) for number, colour in entries if 0 < int(number) < 256}
    if raster.palette is not None and str(raster.tags.get("Software")).startswith("phasebrush"):
        return dict(enumerate(packed(raster.palette[1:256]).tolist(), 1))
    return None


def class_numbers(found: Swatches, own: Legend | None, known: Legend, is_truth: bool) -> Labels:
    """A class for each swatch. `own` is the legend that we wrote into the file, `known` the project's colours."""
    if own is not None:
        if found.is_indexed and [{0: 0, **own}.get(value) for value in found.values] == list(found.colours):
            return found.values.astype(np.uint8)
        if own and len(set(own.values())) == len(own):
            numbers = _matches(found.colours, own)
            if numbers[found.colours > 0].all():
                return numbers
    values = _palette_numbers(found, known, is_truth) if _has_own_palette(found) else _gray_numbers(found)
    if values is None:
        return _by_colour(found, {**known, **(own or {})}, is_truth)
    void = (values == 255) & (len(values) > 2)  # the usual mark for "not labelled" beside class numbers
    marked = values[(values > 0) & ~void]
    if is_truth and len(marked) == 1 and (values == 0).any():  # one phase, and all the rest
        values = np.where(values == 0, 1, max(2, marked[0]))
    return np.where(void, 0, values).astype(np.uint8)


def _has_own_palette(found: Swatches) -> bool:
    return found.is_indexed and bool((found.colours != found.values * 0x010101)[found.values >= 0].any())


def _gray_numbers(found: Swatches) -> Array | None:
    """The stored values, where those are class numbers rather than grays to look at."""
    values = np.maximum(found.values, 0)
    if values.max() > 255 or values[values > 0].min(initial=255) >= _FIRST_VISIBLE_GRAY:
        return None
    if len(values) > _MOST_NUMBERS:
        raise InputError(TOO_MANY_SHADES)
    return None if values.max() > 127 and found.blends()[values > 0].sum() > 1 else values


def _palette_numbers(found: Swatches, known: Legend, is_truth: bool) -> Array | None:
    """The palette indices, where those count classes. A paint program orders its palette as it likes."""
    values: Array = np.maximum(found.values, 0)
    colours = found.colours
    if set(values) == {0, 255}:  # ImageJ's mask, whatever table it is shown through
        return np.minimum(values, 2)
    by_sight = set(colours) == {0, WHITE} or _matches(colours[colours > 0], known).all() or len(values) > _MOST_NUMBERS
    if by_sight or values[colours <= 0].any() or found.blends().sum() > 1:
        return None
    zero = (values == 0) & (colours > 0) & (colours != WHITE)
    if zero.any() and (is_truth or found.areas[zero].sum() < 0.8 * found.lengths.sum()):
        return values + 1  # a coloured index 0 is a class: Weka counts from there
    return values


def _by_colour(found: Swatches, known: Legend, is_truth: bool) -> Labels:
    colours = found.colours
    is_gray = np.ptp(channels(colours), axis=1) == 0
    blank = _blank(found, known)
    if is_gray.sum() > 2 * _MOST_COLOURS and not is_gray.all() and not is_truth:  # painted over the micrograph
        blank |= is_gray
    elif found.blends()[~blank].any():
        raise InputError("its edges are smoothed (anti-aliased), so draw it with a hard pencil and do not resize it.")
    numbers = np.where(blank, 0, _matches(colours, known)).astype(np.uint8)
    groups = _like_colours(found, ~blank & (numbers == 0))

    lone = len(groups) + len(set(numbers[numbers > 0])) == 1
    paper = blank & (colours != TRANSPARENT)
    background = blank if lone and not paper.any() else paper
    fills_background = is_truth and background.any() and 1 not in numbers
    first = max(known) + 1 if numbers.any() else 2 if lone or fills_background else 1
    if first + len(groups) > 256:
        raise InputError("it has colours that belong to no class.")
    for number, group in enumerate(groups, first):
        numbers[group] = number
    if fills_background:
        numbers[background] = 1
    return numbers


def _like_colours(found: Swatches, left: Mask) -> list[Mask]:
    """These swatches in groups that look alike, since editors and colour profiles round colours."""
    rgb, areas, groups = channels(found.colours), found.areas, []
    for _ in range(_MOST_COLOURS):
        if left.any():
            commonest = rgb[np.where(left, areas, 0).argmax()]
            alike = np.abs(rgb - commonest).max(axis=1) <= (_SAME_COLOUR_WITHIN if np.ptp(commonest) else 0)
            groups.append(left & alike)
            left = left & ~alike
    if left.any():
        raise InputError(TOO_MANY_SHADES)
    return sorted(groups, key=lambda group: _rank(rgb[group][0]))


def _blank(found: Swatches, known: Legend) -> Mask:
    """The swatches that nobody painted: the transparent one, and the paper, which is black or white."""
    colours, share = found.colours, found.areas / found.lengths.sum()
    black, white = share[colours == 0].sum(), share[colours == WHITE].sum()
    is_gray = (np.ptp(channels(colours), axis=1) == 0).all()
    paper = WHITE if not is_gray and white > black and WHITE not in known.values() else 0
    return np.isin(colours, [TRANSPARENT] if share[colours == TRANSPARENT].sum() > 0.5 else [TRANSPARENT, paper])


def _matches(colours: Array, legend: Legend) -> Labels:
    """The class whose colour each one is, or 0."""
    distance = np.abs(channels(colours)[:, np.newaxis] - channels(np.array(list(legend.values())))).max(axis=2)
    nearest = np.array(list(legend), np.uint8)[distance.argmin(axis=1)]
    return np.where((distance.min(axis=1) <= _SAME_COLOUR_WITHIN) & (colours > 0), nearest, np.uint8(0))


def _rank(rgb: Array) -> tuple[bool, float, float]:
    """Grays from dark to light, then colours from red through green to blue: the same order in every file."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(rgb / 255))
    return saturation > 0, (hue + 1 / 24) % 1, lightness
