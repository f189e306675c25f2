"""Thumbnails, read in the background as they come into view."""

from collections.abc import Iterable
from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from phasebrush.errors import InputError
from phasebrush.gui.tasks import Tasks
from phasebrush.gui.thumbnail import thumbnail_image
from phasebrush.project.picture import Picture

_MOST_KEPT = 1000


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject, tasks: Tasks) -> None:
        super().__init__(parent)
        self._tasks = tasks
        self._images: dict[str, QImage | None] = {}
        self._wanted: list[Picture] = []
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._read_wanted)

    def get(self, picture: Picture) -> QImage | None:
        """None until it has `arrived`."""
        if picture.digest not in self._images:
            if len(self._images) >= _MOST_KEPT:
                del self._images[next(iter(self._images))]
            self._images[picture.digest] = None
            self._wanted.append(picture)
            self._timer.start()
        return self._images[picture.digest]

    def stop(self) -> None:
        self._timer.stop()

    def _read_wanted(self) -> None:
        wanted, self._wanted = self._wanted, []
        self._tasks.run("", lambda job: _read(wanted), self._store)

    def _store(self, images: dict[str, QImage]) -> None:
        self._images.update(images)
        self.arrived.emit()


def _read(pictures: Iterable[Picture]) -> dict[str, QImage]:
    images = {}
    for picture in pictures:
        with suppress(InputError):  # the check of the whole file reports it
            images[picture.digest] = thumbnail_image(picture)
    return images
