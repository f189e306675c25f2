"""A sentence with an icon, in a tone of the theme."""

from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QWidget

from phasebrush.gui.theme import icon, set_role, theme
from phasebrush.gui.widgets import label, row


@dataclass(frozen=True, slots=True)
class Note:
    text: str
    tone: str = "muted"  # a colour of the theme
    icon: str = "information-outline"  # the icon repeats what the colour says

    @classmethod
    def warning(cls, text: str) -> "Note":
        return cls(text, "warning", "alert-outline")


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
