"""A blind point count under way: the crosshair, the keys and the answers. Answers are stored, and never train."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPainterPath

from phasebrush.gui.canvas.shapes import Point
from phasebrush.gui.canvas.tools import POINTER_COLOUR, PanTool, Tool, draw_line
from phasebrush.gui.dialogs import guarded
from phasebrush.gui.main_window import MainWindow
from phasebrush.measure.point_count import BOUNDARY, OFF, ON, grid
from phasebrush.measure.results import PointCount
from phasebrush.measure.rules import Position
from phasebrush.project import edits
from phasebrush.project.field import Field

TAB = "Point Count"
_Key = Qt.Key
_ANSWERS = {
    _Key.Key_Y: ON,
    _Key.Key_1: ON,
    _Key.Key_B: BOUNDARY,
    _Key.Key_5: BOUNDARY,
    _Key.Key_N: OFF,
    _Key.Key_0: OFF,
}
_VIEWING = {_Key.Key_C, _Key.Key_F}  # any other letter or digit would choose a tool, and so show the overlay
_COMMANDS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
_REPEAT_MS = 2
_LEAST_ZOOM = 4
_GAP, _ARM = 5, 26  # screen pixels


class Crosshair(PanTool):
    hint = "Y or 1 on it  ·  B or 5 boundary  ·  N or 0 off it  ·  Backspace goes back  ·  Esc stops  ·  wheel zooms"
    point: Position | None = None

    def paint(self, painter: QPainter, pointer: Point | None) -> None:
        if self.point:
            centre, arms = self.view.to_screen((self.point[0] + 0.5, self.point[1] + 0.5)), QPainterPath()
            for way in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
                arms.moveTo(centre + way * _GAP)
                arms.lineTo(centre + way * _ARM)
            draw_line(painter, arms, POINTER_COLOUR)

    def reach(self) -> float:
        return 0


class Counting(QObject):
    changed = Signal()

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._workspace, self._page, page = window, window.workspace, window.page, window.page
        self.count: PointCount | None = None  # None unless the user is counting
        self.crosshair = Crosshair()
        self._tool_before: Tool = page.canvas.tool
        self._field_id, self._size, self._opened = "", 0, 0
        self._stored: PointCount | None = None  # the field's count, as this left it or found it
        self._sitting = object()  # one field's answers in one sitting are one undo step
        self._centred_on: object = None
        self._released = 0, 0  # the last key to be let go, and when
        page.tool_chosen.connect(self._note_tool)
        page.drawer.switched.connect(self._note_tab)
        page.left_behind.connect(self.stop)
        page.canvas.view_changed.connect(self._centre_when_loaded)
        window.bridge.changed.connect(self._refresh)

    @property
    def next_field(self) -> Field | None:
        """The next one that has no finished count."""
        fields, field = self._workspace.project.fields, self._workspace.field
        at = next((place for place, other in enumerate(fields) if field and other.id == field.id), 0)
        others = fields[at + 1 :] + fields[:at]
        return next((other for other in others if not (other.point_count and other.point_count.finished)), None)

    def start(self, class_number: int, size: int, *, afresh: bool = False) -> None:
        """Count the shown field, from where its count stopped unless `afresh`."""
        if field := self._workspace.field:
            self._size, self._opened = size, self._workspace.opened
            self._take_up(field, class_number, afresh)
            if not self._page.blind:
                self._tool_before = self._page.canvas.tool
                self._page.set_blind(True)
                self._page.canvas.installEventFilter(self)
            self._page.choose_tool(self.crosshair)
            self._show()

    def stop(self) -> None:
        if self.count is None:
            return
        self.count = None
        self._page.canvas.removeEventFilter(self)
        if self._page.canvas.tool is self.crosshair:
            self._page.choose_tool(self._tool_before)
        self._page.set_blind(False)
        self._page.canvas.fit()
        self.changed.emit()

    def answer(self, value: float) -> None:
        if self.count and not self.count.finished and self._page.field_id == self._field_id:
            self._store((*self.count.answers, value))

    def go_back(self) -> None:
        if self.count and self.count.answers:
            self._store(self.count.answers[:-1])

    def go_to_next_field(self) -> None:
        """Without a glimpse of its overlay."""
        if field := self.next_field:
            self._workspace.select(field.id)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Takes the keys ahead of the shortcuts. A tool could not, for Esc and Undo, nor tell a held key."""
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.KeyRelease:
            self._released = event.key(), event.timestamp()
            return False
        key, plain = event.key(), not event.modifiers() & _COMMANDS
        back = event.matches(QKeySequence.StandardKey.Undo) or (plain and key in (_Key.Key_Backspace, _Key.Key_Left))
        ends = key in (_Key.Key_Escape, _Key.Key_Return, _Key.Key_Enter)
        if not (back or (plain and (ends or (event.text().isalnum() and key not in _VIEWING) or key in _ANSWERS))):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress and not self._is_held(event):
            if back:
                self.go_back()
            elif key in _ANSWERS:
                self.answer(_ANSWERS[_Key(key)])
            elif key == _Key.Key_Escape or (ends and self.count and self.count.finished):
                self.stop()
        return True

    def _is_held(self, event: QKeyEvent) -> bool:
        """X11 repeats a key as a release and a press at one moment, and Qt does not always see through that."""
        key, moment = self._released
        return event.isAutoRepeat() or (event.key() == key and moment > 0 and event.timestamp() - moment <= _REPEAT_MS)

    def _take_up(self, field: Field, class_number: int, afresh: bool = False) -> None:
        earlier = field.point_count
        if earlier and earlier.answers and not afresh:
            self.count = earlier
        else:
            self.count = PointCount(class_number, grid(field.excluded, self._size))
        self._field_id, self._stored, self._sitting = field.id, earlier, object()

    def _store(self, answers: tuple[float, ...]) -> None:
        field = self._workspace.field
        if self.count and field and field.id == self._field_id:
            self.count = replace(self.count, answers=answers)
            stored = self._stored = self.count if answers else None
            self._workspace.edit(
                "Point count",
                lambda project: edits.change_fields(project, [field.id], point_count=stored),
                merge=self._sitting,
            )
            self._show()

    def _refresh(self) -> None:
        field, count = self._workspace.field, self.count
        if count is None:
            return
        gone = count.class_number not in self._workspace.project.names or self._opened != self._workspace.opened
        if field is None or gone or (field.id == self._field_id and field.point_count != self._stored):
            self.stop()
        elif field.id != self._field_id:
            guarded(lambda: self._take_up(field, count.class_number), self._window)()
            if field.id == self._field_id:
                self._show()
            else:  # it has no grid
                self.stop()

    def _show(self) -> None:
        count, canvas = self.count, self._page.canvas
        point = self.crosshair.point = count.points[len(count.answers)] if count and not count.finished else None
        self._centred_on = canvas.backdrop
        if point:
            canvas.centre_on((point[0] + 0.5, point[1] + 0.5), max(canvas.view.zoom, _LEAST_ZOOM))
        canvas.setFocus()
        canvas.refresh()
        self.changed.emit()

    def _centre_when_loaded(self) -> None:
        field = self._workspace.field
        if self.count and field and field.id == self._field_id and self._page.canvas.backdrop is not self._centred_on:
            self._show()

    def _note_tool(self, tool: Tool) -> None:
        if tool is not self.crosshair:
            self.stop()

    def _note_tab(self, title: str) -> None:
        if title != TAB:
            self.stop()
