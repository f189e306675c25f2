"""Split graded images for validation, so that a grader is tested on specimens that it has not seen."""

from collections.abc import Sequence

import numpy as np

from phasebrush.arrays import Array, Mask


def kin_groups(specimens: Sequence[str], first_copies: Sequence[int]) -> Array:
    """A group number for each image. Images of one specimen share a group, and so do copies of one field."""
    first_of_specimen: dict[str, int] = {}
    groups = np.array(
        [first_of_specimen.setdefault(name, index) if name else index for index, name in enumerate(specimens)]
    )
    for copy, original in enumerate(first_copies):
        if groups[copy] != groups[original]:
            groups[groups == groups[copy]] = groups[original]
    return groups


def lone_labels(labels: Array, groups: Array) -> list[int]:
    """The grades that lie in one group only, and so cannot be both trained and tested."""
    return [label for label in range(labels.max() + 1) if len(np.unique(groups[labels == label])) < 2]


def held_out_sets(labels: Array, groups: Array, count: int) -> list[Mask]:
    """About `count` test sets of whole groups, balanced by grade. Each leaves every grade to train on.

    Every image is in exactly one, unless its group is the only one with some grade.
    """
    _, group_of = np.unique(groups, return_inverse=True)
    members = np.zeros((group_of.max() + 1, labels.max() + 1), int)
    np.add.at(members, (group_of, labels), 1)
    totals = members.sum(axis=0)
    held = np.zeros((count, len(totals)), int)
    fold_of = np.full(len(members), -1)
    for group in np.argsort(-(members / totals).max(axis=1), kind="stable"):
        if (members[group] == totals).any():
            continue
        if (held + members[group] == totals).any(axis=1).all():
            held = np.vstack([held, np.zeros_like(totals)])
        crowding = (held / totals) @ (members[group] / totals) + 1e-9 * held.sum(axis=1)
        fold_of[group] = np.argmin(np.where((held + members[group] == totals).any(axis=1), np.inf, crowding))
        held[fold_of[group]] += members[group]
    return [fold_of[group_of] == fold for fold in range(len(held)) if held[fold].any()]
