"""From the grades of fields to the grade of a specimen."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from phasebrush.grade.method import UNSURE, Verdict


@dataclass(frozen=True, slots=True)
class Finding:
    """What is known of one image: the user's grade, which always counts first, or the grader's verdict."""

    name: str
    specimen: str = ""
    assigned: str = ""
    verdict: Verdict | None = None
    unreadable: bool = False

    @property
    def grade(self) -> str:
        return self.assigned or (self.verdict.grade if self.verdict else UNSURE)

    def certainty(self) -> float:
        """For sorting: below 0 for no grade, above 1 for the user's own."""
        if self.assigned:
            return 2
        return -2 if self.verdict is None else self.verdict.confidence - bool(self.verdict.doubt)


@dataclass(frozen=True, slots=True)
class SpecimenSummary:
    specimen: str
    worst: Finding | None  # None where no field has a grade, or the grades have no order
    counts: dict[str, int]  # fields per grade, then the unsure ones

    @property
    def fields(self) -> int:
        return sum(self.counts.values())

    @property
    def headline(self) -> str:
        """The worst grade. A field without a grade could be worse still, so it is never passed over.

        Where no grade is the worst, all that occur.
        """
        if self.worst is None:
            return " + ".join(grade for grade, count in self.counts.items() if count)
        could_be_worse = self.counts[UNSURE] and self.worst.grade != list(self.counts)[-2]
        return f"{self.worst.grade} or worse" if could_be_worse else self.worst.grade


def summarise(findings: Sequence[Finding], grades: Sequence[str], ordered: bool) -> list[SpecimenSummary]:
    """One summary per named specimen, the worst first. `grades` runs from best to worst if `ordered`."""
    rank = {grade: index for index, grade in enumerate(grades)} if ordered else {}
    fields = defaultdict(list)
    for finding in findings:
        if finding.specimen:
            fields[finding.specimen].append(finding)
    summaries = []
    for specimen, own in fields.items():
        graded = [finding for finding in own if finding.grade in rank]
        worst = max(graded, key=lambda finding: (rank[finding.grade], finding.certainty()), default=None)
        counts = Counter(finding.grade for finding in own)
        summaries.append(SpecimenSummary(specimen, worst, {grade: counts[grade] for grade in (*grades, UNSURE)}))
    summaries.sort(key=lambda each: (len(each.specimen), each.specimen))  # 2 before 10
    return sorted(summaries, key=lambda each: (-rank[each.worst.grade] if each.worst else 1, -each.counts[UNSURE]))
