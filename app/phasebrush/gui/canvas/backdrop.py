"""A micrograph prepared for display at any zoom. Nothing here changes a result."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from phasebrush.arrays import Array, Shape
from phasebrush.gui.canvas.layers import sample
from phasebrush.gui.canvas.view import View
from phasebrush.marks import Marks
from phasebrush.micrograph import resizable

_SMALLEST_SIDE = 512
_LEVEL_SAMPLES = 40_000
_SHARP_FROM_ZOOM = 3  # closer in, users want to see the pixels that they paint


@dataclass(frozen=True, slots=True)
class Contrast:
    stretch: bool = False  # spread an 8-bit image over the whole gray range; deeper images always are
    brightness: float = 0.0  # -1 to 1
    gain: float = 0.0  # -1 to 1
    gray: bool = False  # a tint etch can have the overlay's own colours


class Backdrop:
    """Holds the image at full size, half size and so on."""

    def __init__(self, pixels: Array, excluded: Marks) -> None:
        self.shape: Shape = excluded.shape
        self._sizes = [resizable(pixels)]
        while min(self._sizes[-1].shape[:2]) > 1 and max(self._sizes[-1].shape[:2]) > _SMALLEST_SIDE:
            self._sizes.append(cv2.resize(self._sizes[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        step = math.ceil(math.sqrt(self.shape[0] * self.shape[1] / _LEVEL_SAMPLES))
        measured = sample(excluded, *(np.arange(0, side, step) for side in self.shape)) == 0
        samples = pixels[::step, ::step][measured].astype(np.float64)
        samples = samples[np.isfinite(samples)]
        low, high = np.percentile(samples, [0.1, 99.9]) if samples.size else (0, 1)
        self._range = (float(low), float(high)) if high > low else (float(low) - 1, float(low) + 1)

    def drawn(self, view: View, contrast: Contrast) -> Array:
        """The view's pixels as (height, width, 4) uint8 in Qt's RGB32 order."""
        halvings = min(len(self._sizes) - 1, max(0, math.floor(-math.log2(view.zoom) + 0.25)))
        source, shrink = self._sizes[halvings], 2**halvings
        view = View(view.top / shrink, view.left / shrink, view.zoom * shrink, view.height, view.width)
        rows, columns = (slice(max(0, part.start - 1), part.stop + 1) for part in view.visible(source.shape[:2]))
        step = 1 / view.zoom
        to_source = np.array(
            [
                [step, 0, view.left - columns.start + (step - 1) / 2],
                [0, step, view.top - rows.start + (step - 1) / 2],
            ]
        )
        blend = cv2.INTER_NEAREST if view.zoom >= _SHARP_FROM_ZOOM else cv2.INTER_LINEAR
        shown = cv2.warpAffine(
            source[rows, columns],
            to_source,
            (view.width, view.height),
            flags=blend | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        black, white = self._levels(contrast)
        if shown.dtype != np.uint8 or (black, white) != (0, 255):
            scale = 255 / (white - black)
            shown = cv2.addWeighted(shown, scale, shown, 0, -black * scale, dtype=cv2.CV_8U)
        if contrast.gray and shown.ndim == 3:
            shown = cv2.cvtColor(shown, cv2.COLOR_RGB2GRAY)
        return cv2.cvtColor(shown, cv2.COLOR_GRAY2BGRA if shown.ndim == 2 else cv2.COLOR_RGB2BGRA)

    def _levels(self, contrast: Contrast) -> tuple[float, float]:
        low, high = self._range if contrast.stretch or self._sizes[0].dtype != np.uint8 else (0, 255)
        middle = (low + high) / 2 - contrast.brightness * (high - low) / 2
        reach = (high - low) / 2 / 6**contrast.gain
        return middle - reach, middle + reach
