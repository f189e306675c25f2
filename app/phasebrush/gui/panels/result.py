"""The figures that are always on screen, and whether they can be trusted yet."""

from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QWidget

from phasebrush.gui.theme import icon, set_role, theme
from phasebrush.gui.widgets import STRETCH, ElidedLabel, column, label, row


@dataclass(frozen=True, slots=True)
class Note:
    text: str
    tone: str = "muted"  # a colour of the theme
    icon: str = "information-outline"  # the icon repeats what the colour says


@dataclass(frozen=True, slots=True)
class Readout:
    title: str
    state: Note
    percent: float | None = None
    islands: int | None = None
    denominator: str = ""
    current: bool = False
    trend: Note | None = None
    warning: Note | None = None


class NoteLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.note: Note | None = None
        self._icon, self._text = label(), label(wrap=True)
        self._icon.setFixedWidth(18)
        self._icon.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(row(self._icon, self._text))
        theme.changed.connect(self._draw_icon)
        self.hide()

    def set_note(self, note: Note | None) -> None:
        if note != self.note:
            self.note = note
            self.setVisible(note is not None)
            self._draw_icon()
            if note:
                self._text.setText(note.text)
                set_role(self._text, note.tone)

    def _draw_icon(self) -> None:
        if self.note:
            self._icon.setPixmap(icon(self.note.icon, self.note.tone).pixmap(QSize(16, 16), self.devicePixelRatioF()))


class ResultPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "block")
        self.title, self.denominator = ElidedLabel(role="heading"), label(role="muted", wrap=True)
        self.fraction, self.islands = label(role="figure"), label()
        self.islands.setAlignment(Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight)
        self.islands.setContentsMargins(0, 0, 0, 5)
        self.state, self.trend, self.warning = NoteLine(), NoteLine(), NoteLine()
        figures = column(self.title, row(self.fraction, STRETCH, self.islands), self.denominator, spacing=0)
        self.setLayout(column(figures, 4, self.state, self.trend, self.warning, spacing=3, margins=(14, 12, 14, 10)))

    def set_readout(self, readout: Readout) -> None:
        self.title.setText(readout.title)
        self.fraction.setText("– %" if readout.percent is None else f"{readout.percent:.2f} %")
        self.islands.setText("" if readout.islands is None else counted(readout.islands, "island"))
        self.denominator.setText(readout.denominator)
        set_role(self.fraction, "figure" if readout.current else "stale-figure")
        self.islands.setEnabled(readout.current)
        self.state.set_note(readout.state)
        self.trend.set_note(readout.trend)
        self.warning.set_note(readout.warning)


def grouped(number: int) -> str:
    """With spaces between the thousands, since a comma is a decimal mark in many labs."""
    return f"{number:,}".replace(",", "\N{NARROW NO-BREAK SPACE}")


def counted(number: int, thing: str) -> str:
    return f"{grouped(number)} {thing}{'' if number == 1 else 's'}"
