"""Find a data bar in the pixels: a plain strip along the bottom, with print on it.

Flatness alone proves nothing, since mount and saturated phases are flat too. The print is the evidence,
and the strip's upper edge is then sought above it.
"""

import numpy as np

from phasebrush.arrays import Array, Floats
from phasebrush.files.imaging.lettering import Line, printed_lines
from phasebrush.micrograph import gray

# Gray levels here run from 0 to 255 over the range of the rows that are examined.
_PLAIN_WITHIN = 6  # of the background; leaves room for JPEG's ripples
_FOREIGN_FROM = 24  # this far from the background, a pixel is surely something else
_SAMPLED_COLUMNS = 640
_DEEPEST = 2048
_LETTERING_ROWS = 320  # a taller strip is thinned out before its print is sought
_SHARP_EDGE = 0.3


def bar_height(pixels: Array) -> int:
    """How many rows at the bottom belong to a data bar; 0 if there is none."""
    rows, columns = pixels.shape[:2]
    depth = min(rows // 2, max(columns // 3, 64), _DEEPEST)
    if depth < 8 or columns < 64:
        return 0
    strip = pixels[-depth:]
    sample = _sampled(strip)
    low, span = float(sample.min()), float(sample.max()) - float(sample.min())
    if not 1e-30 < span < 1e30:
        return 0
    levels = (sample - low) * (255 / span)
    for background in _backgrounds(levels):
        distance = np.abs(levels - background)
        start = _plain_from((distance <= _PLAIN_WITHIN).mean(axis=1))
        step = -(-(depth - start) // _LETTERING_ROWS)
        ink = np.abs(gray(strip[start::step, ::step]) - np.float32(low + background * span / 255))
        lines = [line.placed(start, step) for line in printed_lines(ink, least_contrast=span / 5)]
        if lines and (top := _upper_edge(levels, distance, lines, rows)) is not None:
            return depth - top
    return 0


def is_plain(strip: Array) -> bool:
    """Whether one gray fills much of the strip, as in any data bar."""
    sample = _sampled(strip[:: max(1, len(strip) // 256)]).astype(float)
    return bool(np.mean(np.abs(sample - np.median(sample)) <= np.ptp(sample) * _PLAIN_WITHIN / 255) > 0.55)


def _sampled(strip: Array) -> Floats:
    return gray(strip[:, :: -(-strip.shape[1] // _SAMPLED_COLUMNS)])


def _backgrounds(levels: Floats) -> list[float]:
    """The grays that fill most of several rows near the bottom: the bar's, and perhaps its frame's or a phase's."""
    lowest = levels[-max(len(levels) // 3, min(len(levels), 24)) :]
    lowest = np.concatenate([lowest[: -64 : max(1, len(lowest) // 64)], lowest[-64:]])
    middles = np.median(lowest, axis=1)
    middles = middles[(np.abs(lowest - middles[:, np.newaxis]) <= _PLAIN_WITHIN).mean(axis=1) > 0.55]
    found: list[float] = []
    while len(middles) >= 2 and len(found) < 3:
        alike = np.abs(middles - middles[:, np.newaxis]) <= _PLAIN_WITHIN
        group = alike[alike.sum(axis=1).argmax()]
        found.append(float(np.median(middles[group])))
        middles = middles[~group]
    return found


def _plain_from(share: Floats) -> int:
    """The row from which the background prevails down to the bottom, across rules and rows of dense print."""
    plain = np.flatnonzero(share > 0.5)
    gaps = np.flatnonzero(np.diff(plain) > 24 + (len(share) - plain[1:]))
    return max(0, int(plain[gaps[-1] + 1] if len(gaps) else plain[0]) - 8) if len(plain) else 0


def _upper_edge(levels: Floats, distance: Floats, lines: list[Line], image_rows: int) -> int | None:
    depth = len(levels)
    lowest = max(lines, key=lambda line: line.bottom)
    letter, margin = max(line.bottom - line.top for line in lines), depth - lowest.bottom
    if margin > max(4 * letter, image_rows / 16):
        return None
    is_text = any(line.is_text for line in lines)
    foreign = np.minimum(distance / _FOREIGN_FROM, 1).mean(axis=1)
    blur = max(2, letter // 8)
    blank = foreign <= foreign[max(0, lowest.top - 2 * letter) :].min() + 0.02
    if foreign[max(0, lowest.top - letter) :].min() > (0.5 if is_text else 0.15):
        return None

    # An edge is where the background ends and, unlike above a line of print or a rule, does not come back.
    drops: dict[int, float] = {}
    empty = 0
    for row in range(lowest.top + 1, max(blur, depth - 16 * letter), -1):
        empty = empty + 1 if blank[row] else 0
        if empty > max(3 * letter, 1.5 * margin):
            break
        drops[row] = float(foreign[max(0, row - blur - 2 * letter) : row - blur + 1].min() - foreign[row])
        if foreign[row : row + 2 * letter].min() > 0.8:
            break
    if not drops:
        return None
    sharp = next((row for row, drop in drops.items() if drop >= _SHARP_EDGE), None)
    if sharp is not None:
        near = np.arange(max(1, sharp - 2 * blur - 4), sharp + 1)
        closeness = np.minimum(distance[near[0] - 1 : sharp + 1] / (2 * _FOREIGN_FROM), 1).mean(axis=1)
        edge = int(near[np.argmax(-np.diff(closeness))])
        if (
            is_text
            or foreign[edge - 2 : edge].max() - foreign[edge : edge + 2].min() > 0.75 * foreign[:edge][-letter:].mean()
        ):
            return _above_frame(levels, edge, letter)
    if not is_text:
        return None

    # The specimen beside the bar is largely as dark or as bright as the bar.
    print_top = min(line.top for line in lines if line.top >= min(drops)) if lowest.top >= min(drops) else lowest.top
    for row, drop in drops.items():
        if row <= print_top:
            if (top := _above_frame(levels, row, letter)) < row and foreign[row - 1] > 0.8:
                return top
            if drop >= 0.02 and blank[row]:
                return row - blur + 1
    return (
        max(0, print_top - min(margin, letter // 2))
        if blank[max(0, print_top - 2 * letter) : print_top].mean() > 0.5
        else None
    )


def _above_frame(levels: Floats, edge: int, letter: int) -> int:
    """The top of the thin rule that lies on the bar's edge, or the edge itself."""
    thickest = max(4, letter // 2)
    above = levels[max(0, edge - thickest - 1) : edge][::-1]
    middles = np.median(above, axis=1)
    even = (np.abs(above - middles[:, np.newaxis]) <= 2 * _PLAIN_WITHIN).mean(axis=1) > 0.9
    if not even.all():
        return edge - int(even.argmin())
    changes = np.flatnonzero(np.abs(np.diff(middles)) > _FOREIGN_FROM)  # the specimen is flat too
    return edge - int(changes[-1] + 1) if len(changes) else edge
