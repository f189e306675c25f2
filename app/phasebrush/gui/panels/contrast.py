"""Display contrast, which never changes a result."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from phasebrush.gui.canvas.backdrop import Contrast
from phasebrush.gui.widgets import STRETCH, button, column, form, label, row, slider


class ContrastPanel(QWidget):
    changed = Signal(object)  # a Contrast

    def __init__(self) -> None:
        super().__init__()
        self.brightness, self.gain = slider(-100, 100, 0, "Brightness"), slider(-100, 100, 0, "Contrast")
        self.stretch = QCheckBox("Auto contrast")
        self.gray = QCheckBox("Show in gray")
        self.gray.setToolTip("Makes the overlay stand out on a tint etch. The classifier still sees the colours.")
        for box in (self.stretch, self.gray):
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.stretch.setToolTip("Spread the image over all grays. Images of more than 8 bits always are.")
        for signal in (self.brightness.valueChanged, self.gain.valueChanged, self.stretch.toggled, self.gray.toggled):
            signal.connect(self._emit)
        self.setLayout(
            column(
                form(("Brightness", self.brightness), ("Contrast", self.gain)),
                row(self.stretch, STRETCH, button("Reset", self.reset, "link")),
                self.gray,
                label("For the eye only: no result changes.", "muted", wrap=True),
            )
        )

    def reset(self) -> None:
        self.brightness.setValue(0)
        self.gain.setValue(0)
        self.stretch.setChecked(False)
        self.gray.setChecked(False)

    def _emit(self) -> None:
        brightness, gain = self.brightness.value() / 100, self.gain.value() / 100
        self.changed.emit(Contrast(self.stretch.isChecked(), brightness, gain, self.gray.isChecked()))
