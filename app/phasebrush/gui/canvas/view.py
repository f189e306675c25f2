"""Which part of the image is on screen, and how large."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF

from phasebrush.arrays import Shape, Window
from phasebrush.gui.canvas.shapes import Point


@dataclass(frozen=True, slots=True)
class View:
    top: float  # the image position at the screen's top left corner
    left: float
    zoom: float  # screen pixels per image pixel
    height: int  # in screen pixels
    width: int

    def to_screen(self, point: Point) -> QPointF:
        return QPointF((point[1] - self.left) * self.zoom, (point[0] - self.top) * self.zoom)

    def to_image(self, position: QPointF) -> Point:
        return self.top + position.y() / self.zoom, self.left + position.x() / self.zoom

    def rectangle(self, window: Window) -> QRectF:
        rows, columns = window
        return QRectF(self.to_screen((rows.start, columns.start)), self.to_screen((rows.stop, columns.stop)))

    def visible(self, shape: Shape) -> Window:
        def span(start: float, length: int, most: int) -> slice:
            first = min(max(0, math.floor(start)), most - 1)
            return slice(first, max(first + 1, min(most, math.ceil(start + length / self.zoom))))

        return span(self.top, self.height, shape[0]), span(self.left, self.width, shape[1])

    def finer(self, ratio: float) -> "View":
        """The same view on a screen with `ratio` times as many pixels along each side."""
        return View(
            self.top, self.left, self.zoom * ratio, math.ceil(self.height * ratio), math.ceil(self.width * ratio)
        )
