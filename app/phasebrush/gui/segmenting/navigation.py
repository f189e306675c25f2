"""Zooming and panning, display contrast, and the readings in the status bar."""

import math

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeySequence

from phasebrush.gui.canvas.shapes import Point
from phasebrush.gui.canvas.tools import PanTool
from phasebrush.gui.main_window import MainWindow
from phasebrush.gui.panels.contrast import ContrastPanel
from phasebrush.gui.panels.scale import describe_scale
from phasebrush.gui.widgets import label, row


class Navigation(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._workspace, self._page, page, canvas = window.workspace, window.page, window.page, window.page.canvas
        self.pan = PanTool()
        page.add_tool("tools/paint", "&Pan", self.pan, "H", "hand-back-right-outline")
        keys = QKeySequence.StandardKey
        for text, zoom, shortcuts, icon in (
            (
                "Zoom &In",
                lambda: canvas.zoom_by(math.sqrt(2)),
                (keys.ZoomIn, "Ctrl+=", "+", "="),
                "magnify-plus-outline",
            ),
            ("Zoom &Out", lambda: canvas.zoom_by(math.sqrt(0.5)), (keys.ZoomOut, "-"), "magnify-minus-outline"),
            ("&Fit to Window", canvas.fit, ("F", "Ctrl+0"), "fit-to-screen-outline"),
            ("&Actual Size", lambda: canvas.zoom_by(1 / canvas.view.zoom), ("0",), ""),
        ):
            action = page.needs_field(page.add_action("view/zoom", text, zoom, shortcuts, icon))
            if icon:
                page.strip.addAction(action)

        self.contrast = ContrastPanel()
        self.contrast.changed.connect(canvas.set_contrast)
        for text, box, key in (
            ("Auto &Contrast", self.contrast.stretch, "C"),
            ("Show in &Gray", self.contrast.gray, "Shift+C"),
        ):
            box.toggled.connect(
                page.needs_field(page.add_action("view/zoom", text, box.toggle, key, checked=False)).setChecked
            )

        self.position, self.scale, self.zoom = (label(role="muted") for _ in range(3))
        for reading, widest in ((self.position, "x 00000  y 00000"), (self.zoom, "0000 %")):
            reading.setFixedWidth(reading.fontMetrics().horizontalAdvance(widest))
            reading.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        page.readings.setLayout(row(self.position, self.scale, self.zoom, spacing=20, margins=(0, 0, 10, 0)))
        canvas.pointer_moved.connect(self._show_position)
        canvas.view_changed.connect(self._refresh)
        window.bridge.changed.connect(self._refresh)

    def _refresh(self) -> None:
        field, canvas = self._workspace.field, self._page.canvas
        self.scale.setText(describe_scale(field.pixel_size_um) if field else "")
        self.zoom.setText(f"{100 * canvas.view.zoom:.0f} %" if canvas.backdrop else "")
        self._page.set_hint(canvas.tool.hint if field else "")

    def _show_position(self, point: Point | None) -> None:
        backdrop = self._page.canvas.backdrop
        if point and backdrop and all(0 <= at < size for at, size in zip(point, backdrop.shape, strict=True)):
            self.position.setText(f"x {int(point[1])}  y {int(point[0])}")
        else:
            self.position.clear()
