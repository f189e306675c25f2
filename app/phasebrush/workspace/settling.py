"""How the selected field's fraction has moved over the last strokes."""

from collections.abc import Hashable

from phasebrush.project.field import Field
from phasebrush.project.project import Project

_MOST_KEPT = 50


class Trail:
    """It compares fractions that differ in nothing but the strokes. Undoing a stroke takes its fraction off."""

    def __init__(self) -> None:
        self._trail: tuple[Hashable, tuple[tuple[str, float], ...]] = None, ()

    def note(self, project: Project, field: Field) -> None:
        result = project.current_result(field.id)
        if result and result.figures.islands and not project.loaded_model:
            steps = self._steps(project, field)
            keys = [key for key, _ in steps]
            kept = steps[: keys.index(project.training_key)] if project.training_key in keys else steps[-_MOST_KEPT:]
            self._trail = _setting(project, field), (*kept, (project.training_key, result.figures.islands.percent))

    def percentages(self, project: Project, field: Field) -> list[float]:
        return [percent for _, percent in self._steps(project, field)]

    def _steps(self, project: Project, field: Field) -> tuple[tuple[str, float], ...]:
        setting, steps = self._trail
        return steps if setting == _setting(project, field) else ()


def _setting(project: Project, field: Field) -> Hashable:
    return field.id, field.image_key, field.rejected, project.method, project.rules, project.loaded_model
