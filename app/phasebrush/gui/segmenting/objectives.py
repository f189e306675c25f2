"""Saved objectives: a name for a pixel size, kept with the user's settings."""

import json
from dataclasses import astuple, dataclass

from phasebrush.gui.settings import recall, remember


@dataclass(frozen=True, slots=True)
class Objective:
    name: str
    pixel_size_um: float
    columns: int  # of the image it was measured on; a camera set to another resolution has other pixels


def saved_objectives() -> list[Objective]:
    try:
        entries = json.loads(recall("objectives", "[]"))
        return [Objective(str(name), float(size), int(columns)) for name, size, columns in entries]
    except (ValueError, TypeError):  # the file was edited by hand
        return []


def save_objective(objective: Objective) -> None:
    _store([*_without(objective.name), objective])


def forget_objective(name: str) -> None:
    _store(_without(name))


def _without(name: str) -> list[Objective]:
    return [objective for objective in saved_objectives() if objective.name != name]


def _store(objectives: list[Objective]) -> None:
    remember("objectives", json.dumps([astuple(objective) for objective in objectives]))
