"""The status bar: the page's hint or a passing message, work in progress, and the page's own readings."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar

from phasebrush.gui.page import Page
from phasebrush.gui.tasks import Tasks
from phasebrush.gui.theme import set_role
from phasebrush.gui.widgets import ElidedLabel

_MESSAGE_MS = 8000


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self.tasks, self.text = Tasks(), ElidedLabel(role="muted")
        self.text.setContentsMargins(8, 3, 8, 3)
        self.addPermanentWidget(self.text, 1)
        self.addPermanentWidget(self.tasks)
        self.tasks.hide()
        self._page: Page | None = None
        self._timer = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._timer.timeout.connect(self._show_hint)

    def say(self, message: str) -> None:
        """Report something that needs no answer."""
        set_role(self.text, "")
        self.text.setText(message)
        self._timer.start()

    def show_page(self, page: Page) -> None:
        if self._page is not None:
            self._page.hint_changed.disconnect(self._show_hint)
            self.removeWidget(self._page.readings)
        self._page = page
        page.hint_changed.connect(self._show_hint)
        self.addPermanentWidget(page.readings)
        page.readings.show()
        self._show_hint()

    def _show_hint(self) -> None:
        set_role(self.text, "muted")
        self.text.setText(self._page.hint if self._page else "")
