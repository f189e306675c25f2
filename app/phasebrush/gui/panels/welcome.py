"""What the empty window shows."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QWidget

from phasebrush.gui.widgets import STRETCH, button, column, framed, label, row

_TITLE = "Measure γ2 from a few brush strokes"
_STEPS = (
    ("Open a micrograph", "Drop TIFF, PNG, JPEG or BMP files, a folder or a project anywhere on this window."),
    ("Brush a little of each class", "A few short strokes on γ2 and on the background. The overlay follows at once."),
    ("Correct, then export", "Brush where the overlay is wrong until the fraction settles."),
)


class Welcome(QWidget):
    open_asked = Signal()
    sample_asked = Signal()

    def __init__(self, title: str = _TITLE, steps: Sequence[tuple[str, str]] = _STEPS) -> None:
        super().__init__()
        self.open_button = button("Open images…", self.open_asked.emit, "primary", "folder-open-outline")
        self.sample_button = button("Try the synthetic sample", self.sample_asked.emit)
        self.box = column(
            label(title, "title"),
            *(_step(number, *texts) for number, texts in enumerate(steps, 1)),
            row(self.open_button, self.sample_button, STRETCH, spacing=10, margins=(0, 8, 0, 0)),
            spacing=18,
            margins=(36, 32, 36, 32),
        )
        self.setLayout(column(STRETCH, row(STRETCH, framed(self.box, "card"), STRETCH), STRETCH, 40))


def _step(number: int, heading: str, text: str) -> QLayout:
    badge = label(str(number), "step")
    badge.setFixedSize(24, 24)
    badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return row(badge, column(label(heading, "heading"), label(text, "muted"), spacing=2), STRETCH, spacing=14)
