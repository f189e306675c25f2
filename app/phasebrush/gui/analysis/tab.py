"""What the drawer's tabs have in common: a caption over a row of parts, or the reason why there is nothing."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedLayout, QWidget

from phasebrush.gui.theme import set_role
from phasebrush.gui.widgets import ElidedLabel, column, framed, label, row

PROVISIONAL = "Provisional"


class Tab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption, self.state, self.empty = ElidedLabel(), label(), label(role="muted", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.header = row(self.caption, self.state, spacing=16, margins=(12, 4, 12, 4))
        self._parts = QSplitter(childrenCollapsible=False, handleWidth=1)
        body = column(framed(self.header, "block"), spacing=0)
        body.addWidget(self._parts, 1)
        self.pages = QStackedLayout(self)
        self.pages.addWidget(framed(body))
        self.pages.addWidget(self.empty)

    def set_parts(self, parts: Sequence[tuple[QWidget, int]]) -> None:
        """Side by side, each with its share of the width."""
        for part, _ in parts:
            self._parts.addWidget(part)
        self._parts.setSizes([width for _, width in parts])

    def set_empty(self, reason: str) -> None:
        self.empty.setText(reason)
        self.pages.setCurrentWidget(self.empty)

    def set_caption(self, text: str, *, final: bool = True) -> None:
        self.caption.setText(text)
        set_role(self.caption, "" if final else "muted")
        self.pages.setCurrentIndex(0)

    def set_state(self, text: str, *, final: bool) -> None:
        self.state.setText(text)
        set_role(self.state, "muted" if final else "warning")
