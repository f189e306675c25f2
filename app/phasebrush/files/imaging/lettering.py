"""Tell print from microstructure: letters are thin, stand close together and share a baseline."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from phasebrush.arrays import Array, Floats

_LEAST_HEIGHT = 3


@dataclass(frozen=True, slots=True)
class Line:
    top: int
    bottom: int  # the row below the baseline
    is_text: bool  # beyond doubt; otherwise a short label or a scale marker, which need other evidence too

    def placed(self, start: int, step: int) -> Line:
        return Line(start + self.top * step, start + self.bottom * step, self.is_text)


def printed_lines(contrast: Floats, least_contrast: float) -> list[Line]:
    """The lines of print in an image of each pixel's distance from the background."""
    strongest = float(contrast[len(contrast) // 2 :].max())
    if strongest < least_contrast:
        return []
    ink = (contrast > 0.42 * strongest).astype(np.uint8)
    _, owner, boxes, _ = cv2.connectedComponentsWithStats(ink, connectivity=8)
    left, top, width, height, area = boxes[1:].T
    bottom = top + height
    # A pore or a particle is about as thick as it is tall; a letter's strokes are much thinner.
    outline = ink > cv2.erode(ink, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    thickness = 2 * area / np.maximum(np.bincount(owner[outline], minlength=len(boxes))[1:], 1)
    fill = area / (width * height)
    stroked = (thickness < 0.3 * height) | (fill < 0.6) | ((height < 10) & (width > 2 * height))
    drawn = stroked | ((fill == 1) & (area >= 20))
    counted = (height >= _LEAST_HEIGHT) & (width < ink.shape[1] / 2)
    whole = counted & (left > 0) & (left + width < ink.shape[1]) & (bottom < len(ink))

    lines = []
    endings = np.bincount(bottom[whole], minlength=len(ink) + 2)
    for baseline in np.flatnonzero((endings[:-1] > 0) & (endings[:-1] + endings[1:] >= 2)):
        slack = np.maximum(1, height // 16)
        members = np.flatnonzero(whole & (bottom >= baseline) & (bottom <= baseline + slack))
        tall = int(np.quantile(height[members], 0.75, method="higher"))
        others = np.count_nonzero(counted & (top < baseline) & (bottom > baseline - tall)) - len(members)
        if len(members) < others or drawn[members].mean() < 0.5:
            continue
        letters = _in_words(members[np.argsort(left[members])], left, width, height)
        count = float(np.maximum(1, width[letters] / height[letters]).clip(max=4).sum())  # small letters run together
        if len(letters) >= 2 and count >= 3 and len(letters) >= 0.4 * len(members):
            varied = stroked[letters].mean() >= 0.5 and np.ptp(width[letters]) > tall / 4
            lines.append(Line(int(baseline) - tall, int(baseline), bool(len(letters) >= 10 and varied)))
    markers = np.flatnonzero(whole & (fill > 0.98) & (width >= np.maximum(6 * height, 24)))
    if not lines and 0 < len(markers) >= np.count_nonzero(counted) / 8:
        lines += [Line(max(0, int(bottom[k]) - max(int(height[k]), 12)), int(bottom[k]), False) for k in markers]
    return lines


def _in_words(row: Array, left: Array, width: Array, height: Array) -> Array:
    """Those of a row of shapes, in order from the left, that have a close neighbour of similar height."""
    first, second = row[:-1], row[1:]
    taller = np.maximum(height[first], height[second])
    close = left[second] - left[first] - width[first] <= 1.5 * taller
    paired = close & (np.minimum(height[first], height[second]) >= 0.6 * taller)
    return np.union1d(first[paired], second[paired])
