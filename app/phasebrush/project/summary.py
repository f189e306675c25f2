"""A project's figures across fields. Results that are out of date take no part."""

from collections.abc import Iterable
from dataclasses import replace

from phasebrush.measure.point_count import Comparison, CountedField, compare, counted_field
from phasebrush.measure.rules import class_name
from phasebrush.measure.zones import FieldRecord
from phasebrush.project.field import Field
from phasebrush.project.project import Project, StoredResult


def known_classes(project: Project) -> list[int]:
    """The classes that a result can hold. One that was never taught is unknown, which is not the same as 0 %."""
    return sorted({*project.painted, *(project.model.classes if project.model else ())})


def record_of(project: Project, field: Field, result: StoredResult) -> FieldRecord:
    figures, rules = result.figures, project.rules
    if untaught := {rules.measured_class, *rules.denominator}.difference(known_classes(project)):
        name = class_name(project.names, min(untaught))
        figures = replace(figures, islands=None, problem=f"The rules use {name}, which has not been painted.")
    reviewed = field.review_holds(result.figures)
    return FieldRecord(field.id, field.name, field.zone, figures, result.unfamiliar, reviewed, field.image_key)


def count_of(field: Field, result: StoredResult | None) -> CountedField | None:
    """Unpacks the labels of a counted field, so keep it off the window's thread."""
    if result and field.point_count and field.point_count.finished:
        return counted_field(field.name, field.point_count, result.labels.unpack())
    return None


def comparisons(counts: Iterable[tuple[str, CountedField | None]]) -> dict[tuple[str, int], Comparison]:
    """From each field's zone and count, one comparison for each zone and class."""
    grouped: dict[tuple[str, int], list[CountedField]] = {}
    for zone, count in counts:
        if count:
            grouped.setdefault((zone, count.class_number), []).append(count)
    return {group: compare(fields) for group, fields in grouped.items()}
