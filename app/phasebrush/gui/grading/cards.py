"""What the gallery shows of a project."""

from collections.abc import Sequence
from dataclasses import dataclass

from phasebrush.grade.summary import Finding
from phasebrush.project.grading import GradedImage
from phasebrush.project.project import Project

_COLOURS = ("#56b4e9", "#e3d320", "#e69f00", "#cc79a7", "#3dc79a", "#f2825a", "#b3a2f5", "#c9c9c9")  # colour-blind safe


@dataclass(frozen=True, slots=True)
class Card:
    image: GradedImage
    finding: Finding
    colour: str  # of its grade; empty without one
    provisional: bool  # the verdict is that of an earlier grader
    copy_of: str  # the name of another image of the same field
    similar: Sequence[GradedImage]

    @property
    def id(self) -> str:
        return self.image.field.id


def grade_colour(grades: Sequence[str], grade: str) -> str:
    return _COLOURS[grades.index(grade) % len(_COLOURS)] if grade in grades else ""


def cards_of(project: Project) -> list[Card]:
    """While the grader retrains, its earlier verdicts stay as provisional ones, so that the cards keep their places."""
    grading, results = project.grading, project.grading_results
    current = results.current_grader(grading) is not None
    verdicts = {} if grading.shortage else results.verdicts
    cards = []
    for image in grading.images:
        verdict = None if image.grade else verdicts.get(image.field.image_key)
        finding = Finding(image.field.name, image.specimen, image.grade, verdict)
        colour, provisional = grade_colour(grading.grades, finding.grade), bool(verdict) and not current
        pictured = current and not grading.loaded  # a grader's file holds no pixels
        similar = [grading.taught[index] for index in verdict.similar] if verdict and pictured else []
        original = grading.by_id.get(results.originals.get(image.field.id, ""))
        copy_of = original.field.name if original and original is not image else ""
        cards.append(Card(image, finding, colour, provisional, copy_of, similar))
    rank = {grade: index for index, grade in enumerate(grading.grades)}
    return sorted(cards, key=lambda card: (card.finding.certainty(), rank.get(card.finding.assigned, 0)))
