"""The open project, its selected field and its undo history. Any thread may edit, and no edit computes anything."""

import threading
from collections.abc import Callable, Hashable

from phasebrush.project.field import Field
from phasebrush.project.project import Project
from phasebrush.workspace.events import Change, Event
from phasebrush.workspace.history import History

Edit = Callable[[Project], Project]


class Editor:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.project = Project()
        self.field: Field | None = None  # the selected one; None only if there are no fields
        self.opened = 0  # counts the projects that have been open, so late work for an earlier one can be dropped
        self._history = History(self.project)
        self._listeners: list[Callable[[Event], None]] = []

    def listen(self, listener: Callable[[Event], None]) -> None:
        self._listeners.append(listener)

    def announce(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)

    @property
    def entries(self) -> Project:
        """The project without results: the same object until the next edit, and again after undoing it."""
        with self.lock:
            return self._history.entries

    @property
    def undo_name(self) -> str:
        """Empty if there is nothing to undo."""
        with self.lock:
            return self._history.undo_name

    @property
    def redo_name(self) -> str:
        with self.lock:
            return self._history.redo_name

    def edit(self, name: str, edit: Edit, *, merge: Hashable = None) -> None:
        """One undoable step, unless it changes nothing. Successive steps with equal `merge` are undone together."""
        with self.lock:
            entries = edit(self.project).entries()
            if entries == self._history.entries:
                return
            self._history.record(name, entries, merge)
            change = self._become(entries.with_computed(self.project))
        self.announce(change | Change.ENTRIES)

    def amend(self, edit: Edit) -> None:
        """Store something computed. It makes no undo step and outlasts undo."""
        with self.lock:
            self.project = self._history.entries.with_computed(edit(self.project))
        self.announce(Change.RESULTS | Change.STATUS)

    def undo(self) -> None:
        self._travel(-1)

    def redo(self) -> None:
        self._travel(1)

    def select(self, field_id: str) -> None:
        with self.lock:
            change = self._become(self.project, field_id)
        if Change.FIELD in change:
            self.announce(change)

    def step(self, by: int) -> None:
        """Select the next field, or with -1 the previous one. The ends stop it."""
        if neighbour := self.neighbour(by):
            self.select(neighbour.id)

    def neighbour(self, by: int) -> Field | None:
        with self.lock:
            index = self._index() + by
            return self.project.fields[index] if 0 <= index < len(self.project.fields) else None

    def _start(self, project: Project) -> Change:
        """Begin anew with this project. The caller holds the lock, and announces the change."""
        self.opened += 1
        self._history = History(project.entries())
        self.field = None
        self._become(project)
        return ~Change(0)

    def _travel(self, steps: int) -> None:
        with self.lock:
            before = self._history.entries
            self._history.move(steps)
            after = self._history.entries
            if after is before:
                return
            touched = [field.id for field in after.fields if before.by_id.get(field.id) is not field]
            unseen = touched and not (self.field and self.field.id in touched)  # the user should see what is undone
            change = self._become(after.with_computed(self.project), touched[0] if unseen else None)
        self.announce(change | Change.ENTRIES)

    def _become(self, project: Project, field_id: str | None = None) -> Change:
        before = self.field.id if self.field else ""
        field = project.by_id.get(field_id or before) or project.by_id.get(before)
        if field is None and project.fields:
            field = project.fields[min(self._index(), len(project.fields) - 1)]
        self.project, self.field = project, field
        if (field.id if field else "") == before:
            return Change.STATUS
        return Change.STATUS | Change.FIELD | Change.OVERLAY | Change.ISLANDS

    def _index(self) -> int:
        return list(self.project.by_id).index(self.field.id) if self.field else 0
