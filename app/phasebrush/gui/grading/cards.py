"""What the gallery shows of a project."""

from phasebrush.grade.summary import Finding
from phasebrush.gui.grading.gallery import Card, grade_colour
from phasebrush.project.project import Project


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
