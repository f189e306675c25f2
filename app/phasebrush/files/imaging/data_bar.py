"""Find a data bar in the pixels: a plain strip along the bottom, with print on it.

Flatness alone proves nothing, since mount and saturated phases are flat too. The print is the evidence,
and the strip's upper edge is then sought above it.
"""

import cv2
import numpy as np

from phasebrush.arrays import Array, Floats, Mask
from phasebrush.files.imaging.lettering import RIM_ROWS, Line, printed_lines, text_lines
from phasebrush.micrograph import gray

# Gray levels here run from 0 to 255 over the range of the rows that are examined.
_PLAIN_WITHIN = 6  # of the background; leaves room for JPEG's ripples
_FOREIGN_FROM = 24  # this far from the background, a pixel is surely something else
_SAMPLED_COLUMNS = 640
_DEEPEST = 2048
_LETTERING_ROWS = 200  # print that needs more rows is sought in a shrunken copy
_SHARP_EDGE = 0.3
_WHITE_FROM = 235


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
        lines = _print(strip, start, low + background * span / 255, span / 5)
        if lines and (top := _upper_edge(levels, distance, lines, rows)) is not None:
            return depth - top
    return _overprint_height(strip, levels, low + span * _WHITE_FROM / 255, rows)


def is_plain(strip: Array) -> bool:
    """Whether one gray fills much of the strip, as in any data bar."""
    sample = _sampled(strip[:: max(1, len(strip) // 256)]).astype(float)
    return bool(np.mean(np.abs(sample - np.median(sample)) <= np.ptp(sample) * _PLAIN_WITHIN / 255) > 0.55)


def _overprint_height(strip: Array, levels: Floats, white: float, image_rows: int) -> int:
    """Some instruments print in white straight onto the picture. The rows of that print, and of the ticks above it."""
    rows = min(len(strip), image_rows // 6, 2 * _LETTERING_ROWS)
    share = (levels[-rows:] >= _WHITE_FROM).mean(axis=1)
    if rows < 16 or share.max() < 0.03 or share.min() > share.max() / 2:
        return 0
    lines = text_lines(gray(strip[-rows:]) >= white)
    if not lines:
        return 0
    letter = max(line.bottom - line.top for line in lines)
    is_at_bottom = rows - max(line.bottom for line in lines) <= 4 * letter
    return rows - min(line.top for line in lines) + letter if is_at_bottom else 0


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
    return max(0, int(plain[gaps[-1] + 1] if len(gaps) else plain[0]) - RIM_ROWS) if len(plain) else 0


def _print(strip: Array, start: int, background: float, least_contrast: float) -> list[Line]:
    lines: list[Line] = []
    for step in (1, 2, 4, 8):
        rows = min((len(strip) - start) // step, _LETTERING_ROWS)
        if rows < (8 if step == 1 else 24) or strip.shape[1] < 64 * step or any(line.is_text for line in lines):
            break
        top, columns = len(strip) - rows * step, strip.shape[1] // step
        shrunken = (
            np.concatenate(
                [
                    cv2.resize(
                        gray(strip[row : row + step, : columns * step]), (columns, 1), interpolation=cv2.INTER_AREA
                    )
                    for row in range(top, len(strip), step)
                ]
            )
            if step > 1
            else gray(strip[top:])
        )
        lines += [line.placed(top, step) for line in printed_lines(np.abs(shrunken - background), least_contrast)]
    return [line for line in lines if line.is_text] or lines


def _upper_edge(levels: Floats, distance: Floats, lines: list[Line], image_rows: int) -> int | None:
    """The bar's first row, or None where the print does not stand on a bar."""
    lowest = max(lines, key=lambda line: line.bottom)
    letter, margin = max(line.bottom - line.top for line in lines), len(levels) - lowest.bottom
    foreign = np.minimum(distance / _FOREIGN_FROM, 1).mean(axis=1)
    cleanest = foreign[max(0, lowest.top - 2 * letter) :].min()
    if margin > max(4 * letter, image_rows / 16) or cleanest > (0.5 if lowest.is_text else 0.15):
        return None
    blank, blur = foreign <= cleanest + 0.02, max(2, letter // 8)
    rises = _rises(foreign, blank, lowest.top + 1, letter, blur, longest_blank=max(3 * letter, 1.5 * margin))

    if sharp := next((row for row, rise in rises.items() if rise >= _SHARP_EDGE), None):
        first = max(0, sharp - 2 * blur - 5)
        steps = np.diff(np.minimum(distance[first : sharp + 1], 2 * _FOREIGN_FROM).mean(axis=1))
        edge = first + 1 + int(steps.argmin())
        above = foreign[:edge]
        is_straight = (
            edge > 2 * letter and above[-2:].max() - foreign[edge : edge + 2].min() > 0.75 * above[-letter:].mean()
        )
        return _above_frame(levels, edge, letter) if lowest.is_text or is_straight else None
    if not lowest.is_text:
        return None

    # The specimen beside the bar is largely as dark or as bright as the bar.
    print_top = min(line.top for line in lines if line.top >= min([*rises, lowest.top]))
    rises = {row: rise for row, rise in rises.items() if row <= print_top + 1}
    for row in rises:
        if foreign[row - 1] > 0.8 > foreign[row] and (top := _above_frame(levels, row, letter)) < row:
            return top
    if (greatest := max(rises.values(), default=0)) >= 0.02:
        return next(row for row, rise in rises.items() if rise >= 0.6 * greatest) - blur + 1
    return max(0, print_top - min(margin, letter // 2)) if blank[:print_top][-2 * letter :].mean() > 0.5 else None


def _rises(foreign: Floats, blank: Mask, start: int, letter: int, blur: int, longest_blank: float) -> dict[int, float]:
    """For each row from `start` upward that could be the bar's first: how much more foreign all rows above it are.

    Above a line of print or a rule the background comes back, and above the bar's edge it does not.
    """
    rises, blank_rows = {}, 0
    for row in range(start, max(blur, len(foreign) - 16 * letter), -1):
        blank_rows = blank_rows + 1 if blank[row] else 0
        if blank_rows > longest_blank or foreign[row : row + 2 * letter].min() > 0.8:
            break
        rises[row] = float(foreign[max(0, row - blur - 2 * letter) : row - blur + 1].min() - foreign[row])
    return rises


def _above_frame(levels: Floats, edge: int, letter: int) -> int:
    """The top of the thin rule that lies on the bar's edge, or the edge itself."""
    above = levels[:edge][::-1][: max(5, letter // 2 + 1)]
    middles = np.median(above, axis=1)
    spread = np.abs(above - middles[:, np.newaxis]).mean(axis=1)
    # A rule is much smoother than the specimen beyond it or, where that is smooth too, of another gray.
    smoother = spread < spread[-1] / 3
    stands_out = (spread < 2 * _PLAIN_WITHIN) & (np.abs(middles - middles[-1]) > _FOREIGN_FROM)
    rule = np.flatnonzero((smoother & (spread[-1] > _PLAIN_WITHIN)) | stands_out)
    return edge - int(rule[-1]) - 1 if len(rule) and rule[0] <= 1 else edge
