"""Undo and redo, as a row of frozen projects that share all but what changed."""

from collections.abc import Hashable
from dataclasses import dataclass

from phasebrush.project.project import Project

MOST_STEPS = 2000
MOST_BYTES = 256 << 20


@dataclass(frozen=True, slots=True)
class _Step:
    name: str
    entries: Project  # as the step left them
    merge: Hashable = None
    cost: int = 0


class History:
    def __init__(self, entries: Project) -> None:
        self._steps = [_Step("", entries)]
        self._at = 0

    @property
    def entries(self) -> Project:
        return self._steps[self._at].entries

    @property
    def undo_name(self) -> str:
        return self._steps[self._at].name if self._at else ""

    @property
    def redo_name(self) -> str:
        return self._steps[self._at + 1].name if self._at + 1 < len(self._steps) else ""

    def record(self, name: str, entries: Project, merge: Hashable = None) -> None:
        """A step whose `merge` equals that of the step just before takes its place."""
        if merge is not None and self._at and not self.redo_name and self._steps[self._at].merge == merge:
            self._at -= 1
        self._steps[self._at + 1 :] = [_Step(name, entries, merge, _cost(self.entries, entries))]
        total = sum(step.cost for step in self._steps[1:])
        while len(self._steps) > 2 and (len(self._steps) > MOST_STEPS + 1 or total > MOST_BYTES):
            del self._steps[0]
            total -= self._steps[0].cost
        self._at = len(self._steps) - 1

    def move(self, steps: int) -> None:
        self._at = min(max(self._at + steps, 0), len(self._steps) - 1)


def _cost(before: Project, after: Project) -> int:
    """Bytes of the marks that are new in `after`."""
    if before.fields is after.fields:
        return 0
    old = {id(marks) for field in before.fields for marks in (field.strokes, field.exclusions)}
    new = {id(marks): marks for field in after.fields for marks in (field.strokes, field.exclusions)}
    return sum(new[key].starts.nbytes + new[key].values.nbytes for key in new.keys() - old)
