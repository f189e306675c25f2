"""Takes the user to the spots where a stroke would teach the most."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QPainter, QPainterPath

from phasebrush.gui.canvas.tools import POINTER_COLOUR, draw_line
from phasebrush.gui.canvas.view import View
from phasebrush.gui.main_window import MainWindow
from phasebrush.segment.guidance import doubtful_spots
from phasebrush.workspace.events import Change

_LEAST_ZOOM = 3
_RING_RADIUS = 44  # screen pixels


class Guidance(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._workspace, self._canvas = window, window.workspace, window.page.canvas
        self.spot: tuple[int, int] | None = None
        self._spots: list[tuple[int, int]] = []
        self._found_for: object = None
        self.action = window.page.add_action(
            "segment/guidance", "&Next Doubtful Spot", self._next, "N", "crosshairs-question", tip="Where to brush next"
        )
        self._canvas.marks.append(self._draw)
        window.bridge.changed.connect(self._refresh)

    def _result_key(self) -> object:
        overlay = self._workspace.overlay
        return overlay and (overlay.field_id, overlay.model_id, overlay.field_key)

    def _refresh(self, change: Change) -> None:
        overlay = self._workspace.overlay
        self.action.setEnabled(overlay is not None and overlay.doubt is not None)
        if self.spot and change & (Change.ENTRIES | Change.FIELD):
            self.spot = None
            self._canvas.refresh()

    def _next(self) -> None:
        overlay, field, key = self._workspace.overlay, self._workspace.field, self._result_key()
        if key == self._found_for:
            self._visit(key, self._spots[1:] + self._spots[:1])
        elif field and overlay and (doubt := overlay.doubt) is not None:
            self._window.tasks.run(
                "", lambda job: doubtful_spots(doubt, field.strokes), lambda found: self._visit(key, found)
            )

    def _visit(self, key: object, spots: list[tuple[int, int]]) -> None:
        if key != self._result_key():
            return
        self._found_for, self._spots = key, spots
        if not spots:
            self._window.say("No doubtful spot is left on this field.")
            return
        self.spot = spots[0]
        self._canvas.centre_on((self.spot[0] + 0.5, self.spot[1] + 0.5), max(self._canvas.view.zoom, _LEAST_ZOOM))
        self._canvas.refresh()
        self._window.say("Brush what you see inside the ring, or press N for another spot. F shows the whole field.")

    def _draw(self, painter: QPainter, view: View) -> None:
        if self.spot:
            ring = QPainterPath()
            ring.addEllipse(view.to_screen((self.spot[0] + 0.5, self.spot[1] + 0.5)), _RING_RADIUS, _RING_RADIUS)
            draw_line(painter, ring, POINTER_COLOUR, 2)
